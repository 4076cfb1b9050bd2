package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/session"
)

// shown is what the room has seen of the current session.
type shown struct {
	// asked is the open question, and askedAt the seq of its card.
	asked   *event.Ask
	askedAt int
	plan    event.Item
}

func (a *Agent) show(ctx context.Context, events []event.Event) (err error) {
	for _, e := range events {
		switch {
		case e.Session != a.session.ID():
		case e.State != nil:
			// A state may predate the message that was just sent, so the session is asked.
			a.Membership.Working, err = a.session.Busy(), a.count()
		case e.Item != nil && e.Item.Parent == "" && e.Item.Status != event.Running:
			err = a.showItem(ctx, *e.Item)
		case e.Ask != nil && e.Ask.Item == "":
			// Only the model's own questions are the room's to answer. The offer to
			// leave plan mode is not one: a yes would widen what the agent may do.
			a.session.Answer(e.Ask.ID, nil)
		case e.Ask != nil:
			a.asked, err = e.Ask, a.post(ctx, room.Question, a.questionCard(*e.Ask))
		case a.asked != nil && e.Withdrawn == a.asked.ID:
			a.asked, err = nil, a.post(ctx, room.Closed, a.say(timedOut))
		case e.Returned != nil:
			if err = a.post(ctx, room.Notice, a.say(notRead, e.Returned.Text)); err == nil {
				err = a.session.SetDraft("") // or the next run would name them again
			}
		}
		if err != nil {
			a.Membership.Working = true // the turn may be over, but the room has not seen its end
			return err
		}
	}
	return nil
}

func (a *Agent) showItem(ctx context.Context, it event.Item) error {
	switch failed, done := it.Status == event.Failed, it.Status == event.Done; {
	case it.Kind == event.KindAssistant && done:
		return a.post(ctx, "", strings.TrimSpace(it.Text))
	case it.Kind == event.KindPlan && len(it.Plan) > 0 && moved(a.plan, it):
		a.plan = it
		return a.post(ctx, room.Plan, a.planCard(it))
	case it.Kind == event.KindCompaction && done:
		a.briefed = false
		return a.post(ctx, room.Notice, a.say(compacted, session.Count(a.session.State().Tokens)))
	case it.Kind == event.KindCompaction && failed:
		return a.post(ctx, room.Notice, a.say(notCompacted, it.Text))
	case it.Kind == event.KindNotice && failed:
		a.seat.Tell(it.Text)
		return a.post(ctx, room.Notice, a.say(stopped, it.Text))
	case it.Kind == event.KindNotice:
		a.seat.Tell(it.Text) // warnings speak of the owner's files and settings
	}
	return nil
}

// moved reports whether a step has come, gone or changed its status. A step is
// known by its text or, if that was reworded, by its place.
func moved(before, now event.Item) bool {
	if len(before.Plan) != len(now.Plan) {
		return true
	}
	// A later turn's plan that shares no step is another plan.
	related := before.ID == now.ID
	for i, step := range now.Plan {
		was := before.Plan[i]
		if j := slices.IndexFunc(before.Plan, func(s event.Step) bool { return s.Text == step.Text }); j >= 0 && was.Text != step.Text {
			was = before.Plan[j]
		}
		if was.Status != step.Status {
			return true
		}
		related = related || was.Text == step.Text
	}
	return !related
}

func (a *Agent) planCard(it event.Item) string {
	done := 0
	for _, step := range it.Plan {
		if step.Status == event.StepDone {
			done++
		}
	}
	return a.say(planTitle, done, len(it.Plan)) + "\n" + it.Text
}

func (a *Agent) questionCard(ask event.Ask) string {
	lines := []string{"❓ " + ask.Prompt}
	for i, option := range ask.Options {
		line := fmt.Sprintf("%d. %s", i+1, option.Label)
		if option.Detail != "" {
			line += " — " + option.Detail
		}
		lines = append(lines, line)
	}
	hint := pickOne
	if len(ask.Options) == 0 {
		hint = typeAnswer
	} else if ask.Multiple {
		hint = pickSome
	}
	return a.Folder.Mask().Hide(strings.Join(append(lines, a.say(hint)), "\n"))
}

// describe draws a command's result for a narrow screen, in the room's language.
func (a *Agent) describe(entry *command.Command, result event.Result) (string, error) {
	switch {
	case result.Data != nil && result.Data.Context != nil:
		return a.contextCard(*result.Data.Context), nil
	case entry.Name == "usage":
		return a.usageCard()
	case entry.Name == "help":
		return a.helpCard(), nil
	case entry.Name == "compact" && result.Text != "":
		return a.say(compactLater), nil
	}
	return result.Text, nil
}

func (a *Agent) contextCard(size event.Context) string {
	if size.Window == 0 {
		return a.say(notSetUp) // only a model has a window
	}
	return a.say(contextSize, size.Total, size.Window, 100*size.Total/size.Window, size.Messages, size.Compactions)
}

func (a *Agent) usageCard() (string, error) {
	budget, err := a.budget.Read()
	meter, limits := a.session.Usage()
	budget.Total = meter.Lifetime
	var lines []string
	for _, limit := range limits {
		lines = append(lines, a.say(rateWindow, limit.Provider, limit.Name, limit.Remaining))
	}
	spent := budget.Spent()
	lines = append(lines, a.say(lifetime, budget.Tokens(), spent.Input, spent.Cached, spent.Output))
	if spent.Cost > 0 {
		lines = append(lines, a.say(cost, spent.Cost))
	}
	if budget.Cap > 0 {
		lines = append(lines, a.say(capped, budget.Cap))
	}
	return strings.Join(append(lines, a.say(agentID, a.ID)), "\n"), err
}

func (a *Agent) helpCard() string {
	var lines []string
	for _, entry := range command.Table() {
		if !entry.Room {
			continue
		}
		summary := entry.Summary
		if phrase, known := summaries[entry.Name]; known {
			summary = a.say(phrase)
		}
		lines = append(lines, "/"+strings.Join(entry.Names(), ", /")+" — "+summary)
	}
	return strings.Join(append(lines, a.say(helpEnd)), "\n")
}
