package server

import (
	"context"
	"sync"
	"time"
)

// A line admits inputs in the order sent, though each has its own goroutine.
// Only the reader joins it.
type line struct{ last <-chan struct{} }

// A ticket is a place in the line.
type ticket struct {
	// ahead is closed when all before it have left.
	ahead <-chan struct{}
	// leave gives the place up. It may be called early, and many times.
	leave func()
}

func (l *line) join() *ticket {
	ahead, left := l.last, make(chan struct{})
	l.last = left
	return &ticket{ahead, sync.OnceFunc(func() {
		select {
		case <-ahead:
			close(left)
		default:
			go func() {
				<-ahead
				close(left)
			}()
		}
	})}
}

func newLine() line {
	open := make(chan struct{})
	close(open)
	return line{open}
}

func (t *ticket) wait(ctx context.Context) error {
	select {
	case <-t.ahead:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// grace is how long an urgent input lets those before it be admitted, so that a
// cancel sent right behind a message finds that message's turn.
const grace = 250 * time.Millisecond

// waitBriefly is wait for an input that jumps a line which does not move.
func (t *ticket) waitBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	_ = t.wait(ctx)
}
