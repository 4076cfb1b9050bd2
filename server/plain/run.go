package plain

import (
	"context"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Run runs a line that did not come from a chat file, and shows what comes of it.
func (f *Front) Run(ctx context.Context, to command.Request, line string) (event.Result, error) {
	if to.Session == "" {
		if agent, err := f.Client.Session(to); err == nil { // else submit reports it
			to.Session = agent.ID()
		}
	}
	result, err := f.submit(ctx, to, line)
	if err != nil {
		// Some editors only log the error of a command.
		f.complain(err.Error())
		return result, err
	}
	follow := false
	f.with(to.Session, func(c *chat) { follow = c.shown() && result.Session != c.session })
	f.with(result.Session, func(c *chat) {
		if !c.deliver(result.Data, follow) {
			c.announce(result)
		}
		if command.Parse(line).Kind != command.CommandLine && f.can.edit && f.can.showDocument && !c.shown() {
			c.reveal(chatFile, false)
		}
	})
	return result, nil
}

// submit gives a line to the question that it answers, or else to the session.
func (f *Front) submit(ctx context.Context, to command.Request, line string) (event.Result, error) {
	parsed := command.Parse(line)
	if parsed.Kind == command.MessageLine && len(to.Attachments) == 0 && strings.TrimSpace(line) != "" {
		agent, err := f.Client.Session(to)
		if err != nil {
			return event.Result{}, err
		}
		var q *question
		var answer *event.Answer
		answers := false
		f.with(agent.ID(), func(c *chat) {
			if q = c.posed(); q != nil {
				answer, answers = q.reads(line)
				q.early = ""
			}
		})
		if answers {
			return event.Result{Session: agent.ID()}, f.answer(agent.ID(), q.ID, answer)
		}
	}
	if parsed.Kind == command.CommandLine {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer f.startTask(brief("/"+parsed.Name), cancel).end()
	}
	result, err := f.Client.Input(ctx, to, line)
	if err != nil && ctx.Err() != nil {
		err = event.Errorf(event.CodeDeclined, "Cancelled.")
	}
	return result, err
}

// untilAdmitted runs work until it ends or starts to wait. An editor may block
// on a code action, and then could not answer the question that the work asks.
func untilAdmitted(work func(admitted func())) {
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	go func() {
		defer release()
		work(release)
	}()
	<-released
}

// send sends the draft of a chat file. A draft that is refused stays where it is.
func (f *Front) send(ctx context.Context, p *pad, place Place) error {
	c, err := p.bound(ctx)
	if err != nil {
		return err
	}
	draft := p.claim()
	if draft.text == "" {
		return event.Errorf(event.CodeUsage, "there is nothing to send; type below the last heading of the chat file")
	}
	if err := place(ctx, draft.text); err != nil {
		p.release(draft)
		return err
	}
	line := strings.ReplaceAll(draft.text, "\r\n", "\n")
	untilAdmitted(func(admitted func()) {
		waited := false
		spend := sync.OnceFunc(func() {
			waited = true
			p.spend(draft)
			c.echo(line)
			admitted()
		})
		result, err := f.submit(f.ctx, command.Request{Session: c.session, Admitted: spend}, line)
		switch {
		case err == nil:
			spend()
		case !waited:
			p.release(draft)
		case command.Parse(line).Kind != command.CommandLine:
			p.fill(line) // it had left the composer, and is in no transcript
		}
		f.conclude(c, result, err)
	})
	return nil
}

// echo shows a command's line, which is in no item.
func (c *chat) echo(line string) {
	if parsed := command.Parse(line); parsed.Kind == command.CommandLine && parsed.Name != "btw" {
		c.f.with(c.session, func(c *chat) {
			if agent := c.agent(); agent != nil {
				line = agent.Folder.Mask().Hide(line)
			}
			c.transcript.speak("You")
			c.transcript.block(span(strings.TrimSpace(line)))
		})
	}
}

// conclude shows in a chat file what came of a line that was sent from it.
func (f *Front) conclude(from *chat, result event.Result, err error) {
	delivered, switched := false, result.Session != from.session
	if err == nil {
		// Code actions in source files go to the chat that was used last.
		if agent := f.Client.Workspace.Agent(result.Session); agent != nil {
			agent.MakeCurrent()
		}
		f.with(result.Session, func(c *chat) { delivered = c.deliver(result.Data, switched) })
	}
	f.with(from.session, func(c *chat) {
		switch {
		case err != nil && c.shown():
			c.say(failedMark, err.Error())
		case err != nil:
			f.complain(err.Error())
		case delivered:
		case switched:
			f.tell(result.Text)
		case !c.shown():
			c.announce(result)
		case result.Text != "" || len(rowsOf(result)) > 0:
			c.transcript.block(c.render(result))
		}
	})
}
