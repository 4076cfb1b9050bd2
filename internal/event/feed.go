package event

import (
	"context"
	"strings"
	"sync"
	"time"
)

const (
	// pace is how long a stream's text gathers after a piece has gone out. It is
	// under one frame, and saves a client thousands of redraws.
	pace = 12 * time.Millisecond
	// backlog is how many bytes of events may wait for one client.
	backlog = 32 << 20
	// overhead stands for the size of an event's fixed fields.
	overhead = 256
)

// A Feed carries the events of any number of sessions to one client, in order.
// Pushing never blocks: while the client is behind, text joins the delta before
// it, and past a backlog the client is told to open its sessions again.
type Feed struct {
	mu     sync.Mutex
	seq    uint64
	events []Event
	size   int
	// tail is the text of the last event while that is a delta that may grow.
	tail *strings.Builder
	// states holds each session's newest state, to report an overflow with.
	states map[string]*State
	// pacing is true if the last event taken was a delta.
	pacing bool
	wake   chan struct{}
}

// NewFeed returns an empty feed.
func NewFeed() *Feed {
	return &Feed{states: map[string]*State{}, wake: make(chan struct{}, 1)}
}

// Push gives the event its seq and queues it.
func (f *Feed) Push(e Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size > backlog {
		f.overflow()
	}
	if e.State != nil {
		f.states[e.Session] = e.State
	}
	if f.tail != nil && e.Delta != nil {
		if last := f.events[len(f.events)-1]; last.Session == e.Session && last.Delta.Item == e.Delta.Item {
			f.tail.WriteString(e.Delta.Text)
			f.size += len(e.Delta.Text)
			return
		}
	}
	f.add(e)
	if e.Delta != nil {
		f.tail = &strings.Builder{}
		f.tail.WriteString(e.Delta.Text)
	}
	if e.Delta == nil || !f.pacing {
		select {
		case f.wake <- struct{}{}:
		default:
		}
	}
}

func (f *Feed) add(e Event) {
	f.seal()
	f.seq++
	e.Seq = f.seq
	f.events = append(f.events, e)
	f.size += e.size()
}

// seal stops the last delta from growing.
func (f *Feed) seal() {
	if f.tail != nil {
		last := &f.events[len(f.events)-1]
		last.Delta = &Delta{Item: last.Delta.Item, Text: f.tail.String()}
		f.tail = nil
	}
}

// overflow drops what opening a session again restores.
func (f *Feed) overflow() {
	dropped := f.events
	f.events, f.size, f.tail = nil, 0, nil
	for _, e := range dropped {
		if e.Withdrawn != "" || e.Btw != nil {
			f.add(e)
		}
	}
	for session, state := range f.states {
		stale := *state
		stale.Stale = true
		f.add(Event{Session: session, State: &stale})
	}
}

func (e Event) size() int {
	switch {
	case e.Item != nil && e.Item.Tool != nil:
		return overhead + len(e.Item.Text) + len(e.Item.Tool.Input) + len(e.Item.Tool.Diff)
	case e.Item != nil:
		return overhead + len(e.Item.Text)
	case e.Delta != nil:
		return overhead + len(e.Delta.Text)
	}
	return overhead
}

// Join notes that the client now has a session as it stands, and returns a seq
// that every earlier event is at or below and every later one is above.
func (f *Feed) Join(session string, state State) uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seal()
	f.states[session] = &state
	return f.seq
}

// Leave forgets a session.
func (f *Feed) Leave(session string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.states, session)
}

// Take returns the events that wait, without blocking.
func (f *Feed) Take() []Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seal()
	events := f.events
	f.events, f.size = nil, 0
	f.pacing = len(events) > 0 && events[len(events)-1].Delta != nil
	return events
}

// Next waits for events, and returns none once ctx has ended. One goroutine
// reads a feed.
func (f *Feed) Next(ctx context.Context) []Event {
	for {
		var paced <-chan time.Time
		if f.pacing {
			paced = time.After(pace)
		}
		select {
		case <-f.wake:
		case <-paced:
		case <-ctx.Done():
			return nil
		}
		if events := f.Take(); len(events) > 0 {
			return events
		}
	}
}
