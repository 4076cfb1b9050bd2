// Package agent seats a session in a room: it turns the messages that are for
// it into input, and its events into answers and cards. It knows nothing of how
// messages travel, and grants nothing: its flags alone say what it may do.
package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/store"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/session"
)

// A Line joins an agent to its room, in this process or another.
type Line interface {
	Post(ctx context.Context, d room.Draft) (seq int, err error)
	Follow(ctx context.Context, after int, visit func(room.Message) error) error
}

// A Seat is an agent's place in a room.
type Seat struct {
	Line
	Name     string
	Language room.Language
	// Ack is true if each task from a human is acknowledged.
	Ack bool
	// Tell takes what is for the agent's owner, and not for the room.
	Tell func(string)
}

// A Membership is what an agent remembers of its room from one run to the next.
type Membership struct {
	// Invitation is the digest of the one that it joined with, and Token what it got. A host has neither.
	Invitation string `json:"invitation,omitzero"`
	Token      string `json:"token,omitzero"`
	Session    string `json:"session,omitzero"`
	// Cursor is the seq of the last message that it acted on, or has no more use for.
	Cursor int `json:"cursor"`
	// Offered is the seq of the last message that it set out to give the session. If
	// that is past Cursor, only the journal knows whether the session got it.
	Offered int `json:"offered,omitzero"`
	// Working is true while a turn runs, so that the next run can say that it was cut off.
	Working bool `json:"working,omitzero"`
}

// An Agent belongs to the goroutine that calls [Agent.Run].
type Agent struct {
	// ID is what `radian-room budget` takes.
	ID     string
	Folder *workspace.Folder
	// Membership may be replaced before [Agent.Sit].
	Membership Membership

	seat    Seat
	lock    *flock.Flock
	file    store.File[Membership]
	saved   Membership
	budget  store.File[Budget]
	counted model.Usage
	client  *command.Client
	session *workspace.Agent

	inbox
	shown
}

// Open takes the folder's agent that joins under this name or, with none, the one that hosts.
func Open(options workspace.Options, dir, name string) (*Agent, error) {
	a := &Agent{}
	options.Room, options.Afford = true, a.afford
	w, err := workspace.New(options)
	if err != nil {
		return nil, err
	}
	if a.Folder, err = w.AddFolder(dir); err != nil {
		return nil, err
	}
	if home, err := os.UserHomeDir(); err == nil && sandbox.Resolve(home) == a.Folder.Path {
		return nil, event.Errorf(event.CodeUsage, "members can read all of the agent's folder, and this is your home directory; run it in a project")
	}
	if _, err := a.Folder.Settings(); err != nil {
		return nil, err
	}
	a.ID = room.Digest(a.Folder.Path, strings.ToLower(name))[:8]
	a.client, a.budget = &command.Client{Workspace: w, Feed: event.NewFeed()}, BudgetFile(w.Home, a.ID)
	state := filepath.Dir(a.budget.Path)
	a.file = store.File[Membership]{Path: filepath.Join(state, "membership.json"), Version: 1}
	taken := event.Errorf(event.CodeLocked, "agent %s already runs in %s; stop it, or join its room under another --name", a.ID, a.Folder.Path)
	if a.lock, err = room.Hold(state, taken); err != nil {
		return nil, err
	}
	if a.saved, err = a.file.Read(); err != nil {
		return nil, errors.Join(err, a.lock.Close())
	}
	a.Membership = a.saved
	return a, nil
}

// Sit opens the agent's session, which goes on from its last run.
func (a *Agent) Sit(seat Seat) error {
	a.seat = seat
	err := a.budget.Update(func(b *Budget) error {
		b.Name, b.Folder, a.counted = seat.Name, a.Folder.Path, b.Total
		return nil
	})
	if err != nil {
		return err
	}
	// A session that never got a message has no journal.
	opened, err := a.Folder.Workspace.Resume(a.Membership.Session)
	if event.CodeOf(err) == event.CodeNotFound {
		opened, err = a.Folder.Fresh()
	}
	if err != nil {
		return err
	}
	if meter, _ := opened.Usage(); tokens(meter.Lifetime) < tokens(a.counted) {
		if err := opened.SetLifetime(a.counted); err != nil {
			return err
		}
	}
	// The journal keeps plan mode, which nobody in a room can end, so this run's flag decides.
	if plan := a.Folder.Workspace.Plan; opened.Choices().Planning != plan {
		if err := opened.Choose(func(c *session.Choices) { c.Planning = plan }); err != nil {
			return err
		}
	}
	a.use(opened)
	if err := opened.Ready(); err != nil {
		seat.Tell(err.Error())
	}
	if !sandbox.Probe().Confines() {
		seat.Tell("This system has no sandbox, so the agent runs no command or hook here.")
	}
	return a.save()
}

func (a *Agent) use(s *workspace.Agent) {
	a.session, a.Membership.Session = s, s.ID()
	a.shown, a.overheard, a.briefed = shown{}, nil, false
	s.Watch(a.client.Feed)
}

// Close ends the session, and counts what it spent last.
func (a *Agent) Close() error {
	return errors.Join(a.Folder.Workspace.Close(), a.count(), a.lock.Close())
}

func (a *Agent) save() error {
	if a.Membership == a.saved {
		return nil
	}
	a.saved = a.Membership
	return a.file.Write(a.saved)
}

// count brings the stored meter up to the session's.
func (a *Agent) count() error {
	if a.session == nil {
		return nil
	}
	meter, _ := a.session.Usage()
	if tokens(meter.Lifetime) <= tokens(a.counted) {
		return nil
	}
	a.counted = meter.Lifetime
	return a.budget.Update(func(b *Budget) error {
		b.Total = a.counted
		return nil
	})
}

// afford reads the budget anew for each request, so a new cap holds at once.
// The session's owner calls it, so it uses only what never changes.
func (a *Agent) afford(meter session.Meter) error {
	b, err := a.budget.Read()
	b.Total = meter.Lifetime
	// Broken settings are reported where a turn starts.
	switch settings, _ := a.Folder.Settings(); {
	case b.Cap > 0 && b.Tokens() >= b.Cap:
		return errors.New(a.say(overBudget, b.Tokens(), b.Cap, a.ID))
	case settings.MaxCost > 0 && b.Spent().Cost >= settings.MaxCost:
		// Were it per session, as it is elsewhere, /clear would lift it.
		return errors.New(a.say(overCost, b.Spent().Cost, settings.MaxCost, a.ID))
	}
	return err
}

// Run takes part in the room until ctx ends.
func (a *Agent) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	incoming, after := make(chan room.Message), a.Membership.Cursor
	group.Go(func() error {
		return a.seat.Follow(ctx, after, func(m room.Message) error {
			select {
			case incoming <- m:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() error {
		err := a.catchUp(ctx)
		for err == nil {
			err = a.step(ctx, incoming)
		}
		return err
	})
	err := group.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	if a.show(ctx, a.client.Feed.Take()) == nil {
		_ = a.ownUp(ctx) // if the room is gone, the next run does it
	}
	return err
}

// farewell is how long an agent that is stopping tries to reach its room.
const farewell = 2 * time.Second

// catchUp tells the room what the last run left undone. The session keeps the
// messages that never reached the model as its draft.
func (a *Agent) catchUp(ctx context.Context) error {
	if err := a.ownUp(ctx); err != nil {
		return err
	}
	opened, err := a.session.Open(a.client.Feed)
	if err != nil || opened.Draft == "" {
		return err
	}
	return a.post(ctx, room.Notice, a.say(notRead, opened.Draft))
}

// ownUp tells the room of a turn that was cut off, so that nobody waits for it.
func (a *Agent) ownUp(ctx context.Context) error {
	if a.Membership.Working {
		if err := a.post(ctx, room.Closed, a.say(interrupted)); err != nil {
			return err
		}
	}
	a.Membership.Working = false
	return a.save()
}

// step waits for the session or the room, and deals with what came.
func (a *Agent) step(ctx context.Context, incoming <-chan room.Message) error {
	if len(a.held) >= maxHeld {
		incoming = nil // the rest waits in the room's log
	}
	waiting, stop := context.WithCancel(ctx)
	heard := make(chan room.Message, 1)
	go func() {
		defer close(heard)
		select {
		case m := <-incoming:
			heard <- m
			stop()
		case <-waiting.Done():
		}
	}()
	events := a.client.Feed.Next(waiting)
	stop()
	m, came := <-heard
	if err := cmp.Or(a.show(ctx, events), ctx.Err()); err != nil {
		return err
	}
	if came {
		a.hear(m)
	}
	if err := a.work(ctx); err != nil {
		return err
	}
	return a.save()
}

func (a *Agent) say(p room.Phrase, args ...any) string { return a.seat.Language.Say(p, args...) }

// post sends text in as many messages as it takes.
func (a *Agent) post(ctx context.Context, card room.Card, text string) error {
	for _, part := range room.Split(text, room.MaxText) {
		if strings.TrimSpace(part) == "" {
			continue
		}
		seq, err := a.seat.Post(ctx, room.Draft{Text: part, Card: card})
		if err != nil {
			return err
		}
		if card == room.Question {
			a.askedAt = seq
		}
	}
	return nil
}
