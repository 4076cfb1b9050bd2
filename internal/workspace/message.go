package workspace

import (
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/session"
)

// MaxMessage is the size limit of a message's text.
const MaxMessage = 8 << 20

// Submit is Say for a message of the user's. If a hook is to see it, Submit calls
// waiting, which lets the client's later inputs go ahead.
func (a *Agent) Submit(ctx context.Context, m session.Message, queue bool, waiting func()) error {
	if err := a.Ready(); err != nil {
		return err
	}
	if !a.Screens() && !a.Holding() {
		return a.say(ctx, m, queue)
	}
	ctx, leave, err := a.Follow(ctx, "", waiting)
	defer leave()
	if err == nil {
		err = a.trustToScreen(ctx)
	}
	if ctx.Err() != nil {
		return errUnsaid
	} else if err != nil {
		return err
	}
	return a.Say(ctx, m, queue)
}

// Say sends a message, or queues it for a turn of its own. It refuses one that
// could not be answered, so that the user still has it.
func (a *Agent) Say(ctx context.Context, m session.Message, queue bool) error {
	if err := a.Ready(); err != nil {
		return err
	}
	return a.say(ctx, m, queue)
}

func (a *Agent) say(ctx context.Context, m session.Message, queue bool) error {
	if len(m.Text) > MaxMessage {
		return event.Errorf(event.CodeTooLarge, "the message is larger than the limit of %d MiB; save it as a file and name that", MaxMessage>>20)
	}
	if err := a.Fits(ctx, m); err != nil {
		return err
	}
	extra, err := a.screen(ctx, m.Text)
	if ctx.Err() != nil {
		return errUnsaid
	}
	if err != nil {
		return err
	}
	if strings.TrimSpace(extra) != "" {
		m.Attached = append(m.Attached, model.Part{Kind: model.TextPart, Text: extra})
	}
	if queue {
		return a.Queue(m)
	}
	return a.Send(m)
}

// Ready reports why no turn could run: broken settings, or no model.
func (a *Agent) Ready() error {
	c := a.Folder.reload()
	if c.err != nil || c.model != "" || a.Choices().Model != "" {
		return c.err
	}
	if !a.Folder.Workspace.Headless && a.Folder.trustInEffect().Source == Undecided && stampOf(a.Folder.configPath()) != (stamp{}) {
		return nil // once trusted, the folder's settings may name a model
	}
	_, err := a.Folder.Workspace.Models.Open(context.Background(), c.Models, "")
	return err
}
