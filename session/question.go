package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A question waits for its answer.
type question struct {
	ask    event.Ask
	answer chan *event.Answer
	// waived is set before answer is sent to.
	waived bool
}

// Ask waits for a person. The answer is nil if they decline or the question
// times out; the error is [event.ErrNobody] where there is none to ask.
func (s *Session) Ask(ctx context.Context, ask event.Ask) (*event.Answer, error) {
	if s.parent != nil {
		s.do(func() {}) // the call's item goes out first
		return s.parent.session.Ask(ctx, ask)
	}
	patience := s.host.Patience(ask.Kind)
	if patience <= 0 {
		return nil, event.ErrNobody
	}
	timeout := s.clock.NewTimer(patience)
	defer timeout.Stop()
	ask.Prompt, ask.Command, ask.Diff = s.clean(ask.Prompt), s.clean(ask.Command), s.clean(ask.Diff)
	q := &question{ask: ask, answer: make(chan *event.Answer, 1)}
	s.do(func() {
		s.asked++
		q.ask.ID = "q" + strconv.Itoa(s.asked)
		s.questions, s.dirty = append(s.questions, q), true
		s.publish()
		s.emit(event.Event{Ask: &q.ask})
		s.waive() // /auto may have come since the call was judged
	})
	defer s.Answer(q.ask.ID, nil)
	select {
	case answer := <-q.answer:
		if q.waived {
			return nil, event.ErrWaived
		}
		return answer, nil
	case <-timeout.Chan():
		s.Notice(fmt.Sprintf("No answer came in %s, which counts as no: %s", patience, Headline(ask.Prompt)))
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.ctx.Done():
		return nil, ErrClosed
	}
}

// Answer answers an open question, and reports whether it was still open.
func (s *Session) Answer(id string, answer *event.Answer) (open bool) {
	s.do(func() {
		i := slices.IndexFunc(s.questions, func(q *question) bool { return q.ask.ID == id })
		if open = i >= 0; open {
			s.settleQuestion(i, answer)
		}
	})
	return open
}

func (s *Session) settleQuestion(i int, answer *event.Answer) {
	q := s.questions[i]
	q.answer <- offered(q.ask, answer)
	s.questions, s.dirty = slices.Delete(s.questions, i, i+1), true
	s.emit(event.Event{Withdrawn: q.ask.ID})
}

// waive withdraws the open questions that /auto answers, if it is on.
func (s *Session) waive() {
	for i, q := range slices.Backward(s.questions) {
		if s.mode.Auto && q.ask.Waivable {
			q.waived = true
			s.settleQuestion(i, nil)
		}
	}
}

// offered keeps the options that the question has, in its order. Of several
// where one is wanted it keeps the first, which is the most cautious.
func offered(ask event.Ask, answer *event.Answer) *event.Answer {
	if answer == nil {
		return nil
	}
	kept := &event.Answer{Text: answer.Text}
	for _, option := range ask.Options {
		if answer.Chose(option.ID) && (ask.Multiple || len(kept.Selected) == 0) {
			kept.Selected = append(kept.Selected, option.ID)
		}
	}
	return kept
}

// AskTool lets the model put a question to the user.
var AskTool = tool.Tool{
	Name:        "ask",
	Description: "Ask the user for a decision that you cannot make from the code. They may also type an answer, or skip.",
	Schema: []byte(`{"type":"object","properties":{"question":{"type":"string"},"options":{"type":"array","items":` +
		`{"type":"object","properties":{"label":{"type":"string"},"description":{"type":"string"}},"required":["label"]}},` +
		`"multiple":{"type":"boolean"}},"required":["question"]}`),
	Prepare: func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		var in struct {
			Question string `json:"question"`
			Options  []struct {
				Label       string `json:"label"`
				Description string `json:"description"`
			} `json:"options"`
			Multiple bool `json:"multiple"`
		}
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		if strings.TrimSpace(in.Question) == "" {
			return nil, errors.New("invalid arguments for ask: question is empty")
		}
		ask := event.Ask{Kind: event.Question, Prompt: in.Question, Multiple: in.Multiple, Item: call.Item}
		for i, option := range in.Options {
			ask.Options = append(ask.Options, event.Option{ID: strconv.Itoa(i + 1), Label: option.Label, Detail: option.Description})
		}
		return &tool.Action{Title: "ask " + Headline(in.Question), Run: func(ctx context.Context) (tool.Result, error) {
			answer, err := call.Session.Ask(ctx, ask)
			if event.CodeOf(err) == event.CodeUnattended {
				return tool.Result{Text: "Nobody is here to answer. Decide for yourself, and say what you assumed."}, nil
			}
			return tool.Result{Text: retellAnswer(ask, answer)}, err
		}}, nil
	},
}

func retellAnswer(ask event.Ask, answer *event.Answer) string {
	if said := ask.Said(answer); said != "" {
		return "The user answered: " + said
	}
	return "The user skipped the question, or it timed out. Decide for yourself, and say what you assumed."
}
