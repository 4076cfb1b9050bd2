package session

import (
	"cmp"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A Message is something that the user says.
type Message struct {
	Text string
	// Shown, if set, stands for Text in the transcript.
	Shown string
	// Line, if set, is what must be typed to say this again.
	Line string
	// Attached follows Text in the model's copy alone.
	Attached []model.Part
	// Touched lists the directories of the attached files.
	Touched []string
}

// A lane says when a pending message reaches the model.
type lane string

const (
	// steerLane: at the next request, or else it opens a turn.
	steerLane lane = "steer"
	// queueLane: in a turn of its own.
	queueLane lane = "queue"
	// newsLane: like a steer, but not from the user.
	newsLane lane = "news"
	// asideLane: with the next request, whenever that comes.
	asideLane lane = "aside"
)

// pending is a message that is acknowledged, but not yet in the conversation.
type pending struct {
	Lane    lane           `json:"lane"`
	Message *model.Message `json:"message"`
	Shown   string         `json:"shown,omitzero"`
	Line    string         `json:"line,omitzero"`
}

func (p pending) fromUser() bool { return p.Lane == steerLane || p.Lane == queueLane }

func (p pending) shown() string { return cmp.Or(p.Shown, ownWords(p.Message)) }

// ownWords is a user's message without what was attached to it.
func ownWords(message *model.Message) string {
	if len(message.Parts) == 0 {
		return ""
	}
	return message.Parts[0].Text
}

// Send opens a turn with the message, or steers the one that runs. The message
// is in the journal when Send returns.
func (s *Session) Send(m Message) error { return s.admit(m, steerLane) }

// Queue is like Send, but the message waits for a turn of its own.
func (s *Session) Queue(m Message) error { return s.admit(m, queueLane) }

func (s *Session) admit(m Message, lane lane) error {
	return s.try(func() error {
		p := s.pend(m, lane)
		r := record{Wait: &p}
		if !s.busy() {
			r = s.opening(p)
		}
		r.Touched = s.untouched(m.Touched)
		if err := s.commit(r); err != nil {
			return err
		}
		s.dropReturned(cmp.Or(m.Line, m.Text))
		s.driveHears(m.Text)
		if r.Begin != "" {
			s.launch(nil)
		}
		return nil
	})
}

func (s *Session) pend(m Message, lane lane) pending {
	message := model.Say(model.User, s.clean(m.Text))
	for _, part := range m.Attached {
		part.Text = s.clean(part.Text)
		message.Parts = append(message.Parts, part)
	}
	return pending{Lane: lane, Message: message, Shown: s.clean(m.Shown), Line: s.clean(m.Line)}
}

func (s *Session) untouched(dirs []string) (fresh []string) {
	for _, dir := range dirs {
		if !slices.Contains(s.state.Touched, dir) && !slices.Contains(fresh, dir) {
			fresh = append(fresh, dir)
		}
	}
	return fresh
}

// entering returns the record that puts a message in the conversation.
func (s *Session) entering(p pending) record {
	r := record{Entry: &entry{Message: p.Message, Request: p.fromUser(), Typed: p.fromUser() && p.Shown == "", Line: p.Line}}
	if p.Lane != asideLane {
		kind := event.KindNotice
		if p.fromUser() {
			kind = event.KindUser
		}
		r.Items = []item{{Item: event.Item{ID: s.newID(), Kind: kind, Status: event.Done, Text: p.Shown}}}
	}
	return r
}

// opening is entering for the message that opens a turn.
func (s *Session) opening(p pending) record {
	r := s.entering(p)
	r.Begin = r.Items[0].ID
	return r
}

// deliver moves the pending messages of these lanes into the conversation. No
// call may be open.
func (s *Session) deliver(lanes ...lane) {
	for i := 0; i < len(s.Pending); {
		if !slices.Contains(lanes, s.Pending[i].Lane) {
			i++
			continue
		}
		r := s.entering(s.Pending[i])
		r.Took = i + 1
		s.keep(r)
	}
}

// busy reports whether a turn or a compaction has the conversation.
func (s *Session) busy() bool { return s.running != nil || s.compaction != nil }

// Busy reports whether a turn or a compaction runs.
func (s *Session) Busy() bool { return read(s, s.busy) }

// advance starts whatever comes next, if the conversation is free.
func (s *Session) advance() {
	if s.running != nil || s.ctx.Err() != nil {
		return
	}
	if s.compaction != nil {
		s.startCompaction()
		return
	}
	s.deliver(asideLane)
	if len(s.Pending) == 0 {
		s.driveOn()
		return
	}
	// Steers and news go before the queue.
	next := max(0, slices.IndexFunc(s.Pending, func(p pending) bool { return p.Lane != queueLane }))
	r := s.opening(s.Pending[next])
	r.Took = next + 1
	s.keep(r)
	s.launch(nil)
}

// Tell gives the model news: at its next request, or in a new turn if idle. It
// does not wait.
func (s *Session) Tell(text string) {
	if s.parent != nil {
		s.parent.session.Tell(text)
		return
	}
	s.post(func() {
		text = s.clean(text)
		s.keep(record{Wait: &pending{Lane: newsLane, Message: model.Say(model.User, asNews(text)), Shown: text}})
		s.wakeDrive()
		s.advance()
	})
}

// Touched lists the directories that tools have read or written in.
func (s *Session) Touched() []string {
	return read(s, func() []string { return slices.Clone(s.state.Touched) })
}

// Mention gives the model news with its next request, and opens no turn for it.
// It does not wait.
func (s *Session) Mention(text string) { s.post(func() { s.mention(s.clean(text)) }) }

func (s *Session) mention(text string, items ...item) {
	s.keep(record{Wait: &pending{Lane: asideLane, Message: model.Say(model.User, asNews(text))}, Items: items})
	if !s.busy() {
		s.deliver(asideLane)
		s.syncSoon()
	}
}
