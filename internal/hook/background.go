package hook

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// maxBackground is how many async hooks of a session run at once. Further ones wait for room.
const maxBackground = 16

// A Background holds a session's async hooks. It outlasts the [Runner], which is
// replaced when the settings change.
type Background struct {
	mention, tell func(text string)

	ctx     context.Context
	cancel  context.CancelFunc
	room    chan struct{}
	running sync.WaitGroup
	// wakes counts the times that a hook has woken the model since the user last spoke.
	wakes atomic.Int32
}

// NewBackground takes two ways to reach the model: mention leaves text for its
// next request, and tell opens a turn for it if none runs.
func NewBackground(mention, tell func(text string)) *Background {
	b := &Background{mention: mention, tell: tell, room: make(chan struct{}, maxBackground)}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	return b
}

// Heard notes a message of the user's, after which hooks may wake the model anew.
func (b *Background) Heard() { b.wakes.Store(0) }

// End stops the hooks that still run. They get a moment first, or one that
// follows the last turn of a headless run could never do its work.
func (b *Background) End() {
	defer time.AfterFunc(endTimeout, b.cancel).Stop()
	b.running.Wait()
	b.cancel()
}

// detach starts a hook for which nothing waits, not even while it has no room.
func (r *Runner) detach(entry Entry, in input) {
	b := r.Background
	b.running.Go(func() {
		select {
		case b.room <- struct{}{}:
		case <-b.ctx.Done():
			return
		}
		defer func() { <-b.room }()
		if result, err := r.run(b.ctx, entry, in); b.ctx.Err() == nil {
			r.deliver(entry, result, err)
		}
	})
}

func (r *Runner) deliver(entry Entry, result outcome, err error) {
	b, from := r.Background, fmt.Sprintf("From %s, which ran in the background:\n", entry)
	switch {
	case err != nil:
		r.Notice(fmt.Sprintf("Ignored %s: %v", entry, err))
	case result.context != "":
		b.mention(from + result.context)
	case result.block == "":
	case !entry.wakes:
		r.Notice(fmt.Sprintf("Ignored %s, which is async and so blocks nothing. It says: %s", entry, result.block))
	case b.wakes.Add(1) > maxStops:
		r.Notice(fmt.Sprintf("Hooks have woken the model %d times since your last message, which is the limit. One still says: %s", maxStops, result.block))
	default:
		b.tell(from + result.block)
	}
}
