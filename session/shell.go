package session

import (
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A Runner runs a command that the user typed, showing its output as it comes.
type Runner func(ctx context.Context, output func(text string)) (tool.Result, error)

// RunShell starts a command that the user typed. Unless it is excluded, its
// output joins the conversation.
func (s *Session) RunShell(command string, excluded bool, run Runner) error {
	return s.try(func() error {
		if s.shell != nil {
			return event.Errorf(event.CodeBusy, "a shell command is still running; wait for it or cancel it")
		}
		if s.ctx.Err() != nil {
			return ErrClosed
		}
		it := event.Item{ID: s.newID(), Kind: event.KindShell, Status: event.Running, Title: s.clean(command), Excluded: excluded}
		s.show(it)
		s.dirty = true
		s.shell = s.spawn(func(ctx context.Context) {
			var result tool.Result
			err := event.Survive(func() (err error) {
				result, err = run(ctx, func(text string) { s.post(func() { s.grow(it.ID, s.clean(text)) }) })
				return err
			})
			s.do(func() { s.endShell(it, result, err, ctx.Err() != nil) })
		})
		return nil
	})
}

func (s *Session) endShell(it event.Item, result tool.Result, err error, cancelled bool) {
	s.shell, s.dirty = nil, true
	it.Status, it.Text = conclude(result, err, cancelled)
	it.Text = s.clean(it.Text)
	if it.Excluded {
		s.show(it)
		return
	}
	s.mention("The user ran a shell command:\n$ "+it.Title+"\n"+strings.TrimRight(it.Text, "\n"), item{Item: it})
}
