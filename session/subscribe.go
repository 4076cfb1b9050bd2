package session

import (
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func (s *Session) emit(e event.Event) {
	e.Session = s.id
	for _, feed := range s.feeds {
		feed.Push(e)
	}
}

func (s *Session) publish() {
	if s.dirty && len(s.feeds) > 0 {
		s.emit(event.Event{State: new(s.describe())})
	}
	s.dirty = false
}

// Refresh reports the state again, because the host's part of it has changed.
// It does not wait.
func (s *Session) Refresh() { s.post(func() { s.dirty = true }) }

// State is the session as a footer shows it.
func (s *Session) State() event.State { return read(s, s.describe) }

func (s *Session) describe() event.State {
	state := event.State{
		Status: event.Idle, Turns: s.Turns, Outcome: s.Outcome, Turn: s.Turn, Folder: s.folder, Title: s.title,
		Model: s.Chosen.Model, Planning: s.Chosen.Planning,
		Auto: s.mode.Auto, Access: string(s.mode.Access), Tokens: s.Size.Tokens, Window: s.Size.Window,
		Cost: s.Spent.Session.Cost, Goal: s.describeDrive(),
	}
	switch {
	case len(s.questions) > 0:
		state.Status = event.Waiting
	case s.busy():
		state.Status = event.Busy
	}
	for _, p := range s.Pending {
		if p.fromUser() {
			state.Pending = append(state.Pending, Headline(p.shown()))
		}
		if p.Lane == queueLane {
			state.Queued++
		}
	}
	for _, side := range []Activity{Btw, Shell, Compact} {
		if s.workerOf(side) != nil || (side == Compact && s.compaction != nil) {
			state.Side = append(state.Side, string(side))
		}
	}
	s.host.Describe(&state)
	state.Thinking, state.Usage = s.Chosen.Level(state.Thinking), shortUsage(s.Spent.Session, s.limitsOf(state.Model))
	return state
}

// Watch sends the session's events to a feed from now on, starting with its
// state, unless it does already.
func (s *Session) Watch(feed *event.Feed) {
	s.post(func() {
		if !slices.Contains(s.feeds, feed) {
			s.subscribe(feed, s.describe())
			s.dirty = true
		}
	})
}

// Unwatch undoes Watch and Open.
func (s *Session) Unwatch(feed *event.Feed) {
	s.do(func() {
		s.feeds = slices.DeleteFunc(s.feeds, func(f *event.Feed) bool { return f == feed })
		feed.Leave(s.id)
	})
}

func (s *Session) subscribe(feed *event.Feed, state event.State) (seq uint64) {
	if !slices.Contains(s.feeds, feed) {
		s.feeds = append(s.feeds, feed)
	}
	seq = feed.Join(s.id, state)
	for _, q := range s.questions {
		feed.Push(event.Event{Session: s.id, Ask: &q.ask})
	}
	return seq
}

// Open returns the session as it stands, and sends the feed all that follows,
// starting with the open questions. It takes the draft, which comes back once.
func (s *Session) Open(feed *event.Feed) (opened event.Opened, err error) {
	err = s.try(func() error {
		opened = event.Opened{State: s.describe(), History: s.page(chapter{s.Transcript, s.Since}, s.segment()), Inputs: slices.Clone(s.Inputs)}
		for _, live := range s.live {
			it := live.Item
			it.Text = live.text.String()
			opened.Items = append(opened.Items, it)
		}
		slices.SortFunc(opened.Items, byID)
		opened.Stamp = event.Stamp{Session: s.id, Seq: s.subscribe(feed, opened.State)}
		opened.Draft = s.takeDraft()
		return nil
	})
	return opened, err
}
