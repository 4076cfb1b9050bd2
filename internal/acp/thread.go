package acp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A thread is what the client calls a session. It keeps its id when /new,
// /clear, /resume or /rewind moves it on to another session of ours.
type thread struct {
	id      sdk.SessionId
	server  *server
	client  *command.Client
	servers map[string]settings.MCPServer
	ctx     context.Context
	stop    context.CancelFunc
	// agents lists the sessions that it has shown. Lines go to the last.
	agents atomic.Pointer[[]*workspace.Agent]

	// line lets one prompt run at a time, and guards offered and prompted.
	line     sync.Mutex
	offered  []event.Candidate
	prompted bool
	// cancelling guards abandon, which cancels the newest prompt. A cancel holds it
	// throughout, or it could outlast that prompt and stop the next.
	cancelling sync.Mutex
	abandon    context.CancelFunc
	// stirred tells the prompt that it may have ended.
	stirred chan struct{}
	// typed is the question that the next message answers.
	typed atomic.Pointer[question]

	// The rest belongs to relay. Others reach it through do.
	chores chan func()
	view   *view
	asking map[string]*question
}

func (s *server) newThread(agent *workspace.Agent, servers map[string]settings.MCPServer) *thread {
	t := &thread{
		id: sdk.SessionId(agent.ID()), server: s, servers: servers,
		client:  &command.Client{Workspace: agent.Folder.Workspace, Feed: event.NewFeed()},
		stirred: make(chan struct{}, 1), chores: make(chan func(), 1), asking: map[string]*question{},
	}
	t.ctx, t.stop = context.WithCancel(s.ctx)
	t.view = newView(func(update sdk.SessionUpdate) {
		_ = s.conn.SessionUpdate(t.ctx, sdk.SessionNotification{SessionId: t.id, Update: update})
	})
	t.agents.Store(new([]*workspace.Agent))
	t.moveTo(agent)
	return t
}

func (t *thread) shown() []*workspace.Agent { return *t.agents.Load() }

func (t *thread) agent() *workspace.Agent {
	shown := t.shown()
	return shown[len(shown)-1]
}

func (t *thread) moveTo(agent *workspace.Agent) {
	t.agents.Store(new(append(slices.Clip(t.shown()), agent)))
	agent.Watch(t.client.Feed)
	agent.Refresh() // its state counts only from now on
	if len(t.servers) > 0 {
		agent.SetServers(t.servers)
	}
}

// relay passes the events on. Only it waits for a slow client.
func (t *thread) relay() {
	for feed := t.client.Feed; t.ctx.Err() == nil; {
		t.show(feed.Next(t.ctx))
		select {
		case chore := <-t.chores:
			t.show(feed.Take())
			chore()
		default:
		}
	}
}

// do has relay run a chore behind every event so far, and waits for that.
func (t *thread) do(chore func()) {
	done := make(chan struct{})
	select {
	case t.chores <- func() { chore(); close(done) }:
	case <-t.ctx.Done():
		return
	}
	t.client.Feed.Push(event.Event{}) // wakes relay
	select {
	case <-done:
	case <-t.ctx.Done():
	}
}

func (t *thread) show(events []event.Event) {
	for _, e := range events {
		switch {
		case e.Ask != nil:
			t.ask(e.Session, *e.Ask)
		case e.Withdrawn != "":
			t.withdraw(key(e.Session, e.Withdrawn))
		case e.State != nil && e.State.Stale:
			t.catchUp(e.Session)
		case e.State == nil || e.Session == t.agent().ID():
			t.view.event(e)
		}
		if e.State != nil {
			t.stir()
		}
	}
}

// catchUp has the open questions asked again, after events were dropped.
func (t *thread) catchUp(session string) {
	if agent := t.client.Workspace.Agent(session); agent != nil {
		t.view.notice("The editor fell behind, and missed some output. Load the session again to see it.")
		agent.Unwatch(t.client.Feed)
		agent.Watch(t.client.Feed)
	}
}

func (t *thread) stir() {
	select {
	case t.stirred <- struct{}{}:
	default:
	}
}

// offerCommands tells the client what completes a slash, if that has changed.
func (t *thread) offerCommands() {
	if t.ctx.Err() != nil {
		return
	}
	completion, err := t.client.Complete(t.ctx, command.Request{Session: t.agent().ID()}, "/")
	if err != nil || slices.Equal(completion.Items, t.offered) {
		return
	}
	t.offered = completion.Items
	commands := make([]sdk.AvailableCommand, len(t.offered))
	for i, candidate := range t.offered {
		commands[i] = sdk.AvailableCommand{Name: strings.TrimPrefix(candidate.Insert, "/"), Description: candidate.Detail}
		if entry := command.Find(command.Parse(candidate.Insert).Name); entry != nil && entry.Syntax != "" {
			commands[i].Input = &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: entry.Syntax}}
		}
	}
	t.do(func() {
		t.view.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	})
}
