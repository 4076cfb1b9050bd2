package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// Retry asks the model again after a turn that failed.
func (s *Session) Retry() error {
	return s.try(func() error {
		p, at, err := s.unanswered()
		if err != nil {
			return err
		}
		r := s.opening(p)
		// A message that got no answer at all is still the last word, and is not said twice.
		if !slices.ContainsFunc(s.Conversation.Entries[at:], func(e entry) bool { return e.is(model.Assistant) }) {
			r.Entry = nil
		}
		if err := s.commit(r); err != nil {
			return err
		}
		s.launch(nil)
		return nil
	})
}

// unanswered returns what the failed turn was to answer, and its place among
// the entries: its last request, or else the news that opened it.
func (s *Session) unanswered() (p pending, at int, err error) {
	entries, start := s.Conversation.Entries, s.Conversation.turnStart()
	nothing := event.Errorf(event.CodeUsage, "nothing to retry")
	if s.busy() || s.Outcome != event.Failed || len(entries) == 0 {
		return p, 0, nothing
	}
	for at = len(entries) - 1; at >= start; at-- {
		if entries[at].Request {
			text := ownWords(entries[at].Message)
			return pending{Lane: steerLane, Message: model.Say(model.User, text), Shown: cmp.Or(s.lastShown(), text)}, at, nil
		}
	}
	switch opener := entries[start]; {
	case !opener.Opens:
		return p, 0, nothing
	case strings.HasPrefix(ownWords(opener.Message), newsOpening):
		return pending{Lane: newsLane, Message: model.Say(model.User, ownWords(opener.Message)), Shown: "Asking again."}, start, nil
	}
	return p, 0, event.Errorf(event.CodeUsage, "nothing to retry: a subagent had that turn; run /review again")
}

// lastShown is the newest request as the transcript has it, which for a goal or
// /init is shorter than what the model got.
func (s *Session) lastShown() string {
	for _, it := range slices.Backward(s.Transcript) {
		if it.Kind == event.KindUser && it.Parent == "" {
			return it.Text
		}
	}
	return ""
}
