package plain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// lull is how long the typing must have stopped before a dialog may open. A
// dialog takes the keystrokes that were meant for the file, as an answer too.
const lull = time.Second

// A question is open until it is answered in any of three ways: in the editor's
// dialog, by a code action, or by a typed line. A chat poses one at a time, so
// that a number always means the question that the user sees.
type question struct {
	event.Ask
	// withdraw closes the dialog.
	withdraw context.CancelFunc
	// given says how the user answered.
	given string
	// early is the draft as it stood when an approval came, until that is sent.
	early string
}

func (c *chat) ask(ask event.Ask) {
	if slices.ContainsFunc(c.questions, func(q *question) bool { return q.ID == ask.ID }) {
		return
	}
	if c.questions = append(c.questions, &question{Ask: ask, withdraw: func() {}}); len(c.questions) == 1 {
		c.pose()
	}
}

func (c *chat) withdraw(id string) {
	i := slices.IndexFunc(c.questions, func(q *question) bool { return q.ID == id })
	if i < 0 {
		return
	}
	q := c.questions[i]
	q.withdraw()
	if c.questions = slices.Delete(c.questions, i, i+1); i > 0 {
		return
	}
	if c.shown() {
		c.say("→", cmp.Or(q.given, "Not answered."))
	}
	if len(c.questions) > 0 {
		c.pose()
	}
}

// posed is the question that the user sees, or nil.
func (c *chat) posed() *question {
	if len(c.questions) == 0 || c.questions[0].given != "" {
		return nil
	}
	return c.questions[0]
}

func (c *chat) pose() {
	q := c.questions[0]
	if c.shown() {
		if c.writeQuestion(); q.Kind == event.Approval {
			q.early = c.pad.draft()
		}
	}
	var ctx context.Context
	ctx, q.withdraw = context.WithCancel(c.f.ctx)
	go func(inChat bool) {
		if answer, picked := c.f.dialog(ctx, q.Ask, inChat); picked {
			_ = c.f.answer(c.session, q.ID, answer) // it may have been answered in another way
		} else if ctx.Err() == nil {
			c.f.tell("Answer with a code action, or in the chat: " + q.summary())
		}
	}(c.shown())
}

func (q *question) summary() string { return brief(q.Prompt + " " + q.Command) }

func (c *chat) writeQuestion() {
	q, t := c.questions[0], c.transcript
	t.block(remark(askMark, q.Prompt))
	if q.Command != "" {
		t.block(command.Fence("sh", q.Command))
	}
	if q.Diff != "" && !t.diffs[q.Item] {
		t.block(command.Fence("diff", q.Diff))
	}
	var options []string
	for i, option := range q.Options {
		options = append(options, fmt.Sprintf("%d. %s", i+1, oneLine(option.Label, option.Detail)))
	}
	hint := "Type its number below and send it, or pick a code action."
	switch {
	case len(options) == 0:
		t.block("Type the answer below and send it, or send `skip`.")
		return
	case q.Multiple:
		hint = "Type numbers such as `1,3` or your own answer below, and send that."
	case q.Kind == event.Question:
		hint = "Type a number or your own answer below and send it, or pick a code action."
	}
	t.block(strings.Join(options, "\n") + "\n\n" + hint)
}

// oneLine is a label with its detail.
func oneLine(label, detail string) string {
	if detail != "" {
		label += " — " + detail
	}
	return strings.Join(strings.Fields(inert(label)), " ")
}

// choices are the answers that can be picked, with a harmless one first. Skipping has no id.
func choices(ask event.Ask) []event.Option {
	// The model's own options come in any order.
	if ask.Kind == event.Question && ask.Item != "" || len(ask.Options) == 0 {
		return append([]event.Option{{Label: "Skip"}}, ask.Options...)
	}
	return ask.Options
}

func picking(id string) *event.Answer {
	if id == "" {
		return nil
	}
	return &event.Answer{Selected: []string{id}}
}

// dialog asks by window/showMessageRequest. An editor that has no dialog, or a user
// who closes it to have a look first, picks nothing, and the question stays open.
func (f *Front) dialog(ctx context.Context, ask event.Ask, inChat bool) (answer *event.Answer, picked bool) {
	if len(ask.Options) == 0 {
		return nil, false
	}
	for last := f.typed.Load(); last != nil && time.Since(*last) < lull; last = f.typed.Load() {
		if !sleep(ctx, lull-time.Since(*last)) {
			return nil, false
		}
	}
	params := protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: ask.Prompt + "\n" + ask.Command}
	if !inChat {
		params.Message += head(ask.Diff, mostDiffLines)
	}
	params.Message = strings.TrimSpace(inert(params.Message))
	options := choices(ask)
	for _, option := range options {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: oneLine(option.Label, "")})
	}
	var reply *protocol.MessageActionItem
	if protocol.Call(ctx, f.Conn, protocol.MethodWindowShowMessageRequest, &params, &reply) != nil || reply == nil {
		return nil, false
	}
	if i := slices.IndexFunc(params.Actions, func(item protocol.MessageActionItem) bool { return item.Title == reply.Title }); i >= 0 {
		return picking(options[i].ID), true
	}
	return nil, false
}

// answer answers a question, if it is still the one that is posed.
func (f *Front) answer(session, id string, answer *event.Answer) error {
	open := false
	f.with(session, func(c *chat) {
		if q, agent := c.posed(), c.agent(); q != nil && q.ID == id && agent != nil {
			if open = agent.Answer(id, answer); open {
				q.given = retell(q.Ask, answer)
			}
		}
	})
	if !open {
		return event.Errorf(event.CodeConflict, "that question is no longer open")
	}
	return nil
}

func retell(ask event.Ask, answer *event.Answer) string {
	if answer == nil {
		return "Skipped."
	}
	var said []string
	for _, option := range ask.Options {
		if answer.Chose(option.ID) {
			said = append(said, option.Label)
		}
	}
	if answer.Text != "" && ask.Kind != event.Secret {
		said = append(said, answer.Text)
	}
	return cmp.Or(strings.Join(said, "; "), "Answered.")
}

// reads returns the answer that a line gives, if it is one. Other words during an
// approval are a message: the user may have been typing them when it came. So is
// a number that was typed before it, which may be meant for a list of the model's.
func (q *question) reads(line string) (answer *event.Answer, answers bool) {
	if q == nil || line == q.early || command.Parse(line).Kind != command.MessageLine {
		return nil, false
	}
	answer = q.Typed(command.Parse(line).Text)
	return answer, answer == nil || answer.Text == "" || q.Kind == event.Question || q.Kind == event.Secret
}
