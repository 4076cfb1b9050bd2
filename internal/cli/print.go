package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A printer shows what one run does.
type printer interface {
	event(event.Event)
	// result is told whether the line set a turn going, whose answer is yet to come.
	result(result event.Result, opening bool)
	// failure is told of the error that ends the run.
	failure(error)
}

// runLine is `-p`: it runs one line, and all that the line sets going, to its end.
func runLine(ctx context.Context, f flags) (err error) {
	var out printer = newTextPrinter()
	if f.asJSON {
		out = jsonPrinter{}
	}
	defer func() { out.failure(err) }()
	if f.line == "-" {
		if f.line, err = readStdin(); err != nil {
			return err
		}
	}
	client, folder, err := connect(f.Options, f.folder)
	if err != nil {
		return err
	}
	client.Feed = event.NewFeed()
	watch := watcher{out: out}
	defer func() {
		err = errors.Join(err, client.Workspace.Close())
		watch.see(client.Feed.Take())
	}()
	if f.newest {
		if f.resume, err = folder.Newest(); err != nil {
			return err
		}
	}
	result, err := client.Input(ctx, command.Request{Session: f.resume}, f.line)
	if err != nil {
		return err
	}
	watch.see(client.Feed.Take())
	out.result(result, watch.opened)
	if agent := client.Workspace.Agent(result.Session); agent != nil {
		watch.follow(ctx, agent, client.Feed)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted")
	case watch.behind:
		return errors.New("the output was read too slowly and has gaps; /export has the whole session")
	case watch.failed:
		return errReported
	}
	return nil
}

func readStdin() (string, error) {
	// One byte more than a message may have lets the session refuse it.
	decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, workspace.MaxMessage+1))
	return string(text), err
}

// A watcher prints events, and keeps track of whether the run has failed.
type watcher struct {
	out    printer
	failed bool
	// behind is true if events were dropped because standard output was not read.
	behind bool
	// turn is the one that runs, and opened is true once any has.
	turn   string
	opened bool
	// pursuing is true once a goal has been active. The run then fails unless it is met.
	pursuing bool
}

func (w *watcher) follow(ctx context.Context, agent *workspace.Agent, feed *event.Feed) {
	for state := agent.State(); !state.Settled() && ctx.Err() == nil; {
		events := feed.Next(ctx)
		w.see(events)
		for _, e := range events {
			if e.State != nil && e.State.Settled() {
				state = agent.State()
			}
		}
	}
	w.see(feed.Take())
}

func (w *watcher) see(events []event.Event) {
	for _, e := range events {
		w.out.event(e)
		switch {
		case e.State != nil && e.State.Stale:
			w.behind = true
		case e.State != nil:
			goal := e.State.Goal
			if w.turn != "" && e.State.Turn != w.turn {
				w.failed = e.State.Outcome != event.Done || (w.pursuing && goal != nil && goal.Status != "done")
			}
			w.turn, w.opened = e.State.Turn, w.opened || e.State.Turn != ""
			w.pursuing = w.pursuing || (goal != nil && goal.Kind == "goal" && goal.Status == "active")
		case e.Btw != nil:
			w.failed = e.Btw.Status == event.Failed
		case e.Item != nil && (e.Item.Kind == event.KindShell || e.Item.Kind == event.KindCompaction):
			w.failed = e.Item.Status == event.Failed
		}
	}
}
