package command

import (
	"context"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// except is a Follows that is true of all arguments but these.
func except(passing ...string) func(string) bool {
	return func(args string) bool { return !slices.Contains(passing, args) }
}

// follows reports whether a command takes a place among the session's held inputs. A use that need not
// wait still does so behind an earlier use of its command, or `/loop off` could miss the loop that it is meant for.
func (c *Call) follows() bool {
	switch command := c.Command; {
	case command.Follows == nil:
		return false
	case command.Follows(c.Args):
		return c.Session.Holding() || command.Prompts && c.Session.Screens()
	default:
		return c.Session.Holds(command.Name)
	}
}

// follow runs work behind the session's held inputs, and keeps its place until
// the work ends or is released. A cancel waits for the place, so it ends the work too.
func (c *Call) follow(ctx context.Context, command string, work func(context.Context) error) error {
	place, leave, err := c.Session.Follow(ctx, command, c.Release)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	unlink := context.AfterFunc(place, cancel)
	c.Admitted = func() { unlink(); leave() }
	defer c.Release()
	if err == nil {
		if err = work(ctx); err == nil || ctx.Err() == nil {
			return err
		}
	}
	return event.Errorf(event.CodeFailed, "Cancelled; the line was not run.")
}
