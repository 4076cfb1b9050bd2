package workspace

import (
	"context"
	"slices"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// held lists a session's inputs that a hook or the question of trust holds up,
// and those that wait behind them. They have left their client's line, so that
// reads and other sessions go on, and keep their order here.
type held struct {
	mu     sync.Mutex
	places []*place
}

type place struct {
	// command is empty for a message or a shell line.
	command string
	cancel  context.CancelFunc
	left    chan struct{}
}

// A client drops the text of a line that was declined, and this one must return to its draft.
var errUnsaid = event.Errorf(event.CodeFailed, "Cancelled; the message was not sent.")

func (h *held) list() []*place {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.places)
}

// Holding reports whether a message has yet to reach the session.
func (a *Agent) Holding() bool { return len(a.held.list()) > 0 }

// Holds reports whether a use of this command waits behind such a message.
func (a *Agent) Holds(command string) bool {
	return slices.ContainsFunc(a.held.list(), func(p *place) bool { return p.command == command })
}

// Follow takes the last place among the held inputs, calls waiting, and returns
// once those before it have gone. Until leave is called, which it must be even
// after an error, later ones wait and [Agent.Unsay] ends the context.
func (a *Agent) Follow(ctx context.Context, command string, waiting func()) (_ context.Context, leave func(), _ error) {
	h, mine := &a.held, &place{command: command, left: make(chan struct{})}
	ctx, mine.cancel = context.WithCancel(ctx)
	h.mu.Lock()
	ahead := slices.Clone(h.places)
	h.places = append(h.places, mine)
	h.mu.Unlock()
	leave = sync.OnceFunc(func() {
		h.drop(mine)
		mine.cancel()
		a.Refresh()
	})
	a.Refresh()
	waiting()
	for _, other := range ahead {
		select {
		case <-other.left:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return ctx, leave, errUnsaid
	}
	return ctx, leave, nil
}

func (h *held) drop(gone *place) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.places = slices.DeleteFunc(h.places, func(p *place) bool { return p == gone })
	close(gone.left)
}

// Unsay refuses every held input, and reports whether there was one. When it
// returns they have gone, and the hook that held them has ended.
func (a *Agent) Unsay() bool {
	places := a.held.list()
	// The last goes first, or it might take its turn as the one before it leaves.
	for _, p := range slices.Backward(places) {
		p.cancel()
	}
	for _, p := range places {
		<-p.left
	}
	return len(places) > 0
}
