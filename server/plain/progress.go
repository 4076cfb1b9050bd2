package plain

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

// brisk is how long work may take without showing as progress.
const brisk = 200 * time.Millisecond

// A task is work that shows as $/progress.
type task struct {
	// cancel stops the work, and end stops showing it.
	cancel, end func()
	message     atomic.Pointer[string]
	wake        chan struct{}
}

func (f *Front) startTask(message string, cancel func()) *task {
	ctx, end := context.WithCancel(f.ctx)
	t := &task{cancel: cancel, end: end, wake: make(chan struct{}, 1)}
	if t.message.Store(&message); f.can.progress {
		go f.showTask(ctx, t)
	}
	return t
}

func (t *task) report(message string) {
	if t != nil && *t.message.Swap(&message) != message {
		signal(t.wake)
	}
}

func (f *Front) showTask(ctx context.Context, t *task) {
	if !sleep(ctx, brisk) {
		return
	}
	token := protocol.String("radian-" + strconv.FormatInt(f.taskCount.Add(1), 10))
	if protocol.Call(f.ctx, f.Conn, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil) != nil {
		return
	}
	f.tasks.Store(string(token), t)
	defer f.tasks.Delete(string(token))
	send := func(value any) {
		encoded, _ := json.Marshal(value) // inert has left only UTF-8
		_ = f.Conn.Notify(f.ctx, protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: encoded})
	}
	send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "Radian", Cancellable: new(true), Message: t.message.Load()})
	defer send(protocol.WorkDoneProgressEnd{Kind: "end"})
	for sleep(ctx, pace) {
		select {
		case <-t.wake:
			send(protocol.WorkDoneProgressReport{Kind: "report", Cancellable: new(true), Message: t.message.Load()})
		case <-ctx.Done():
		}
	}
}

func (f *Front) cancelTask(token string) {
	if t, found := f.tasks.Load(token); found {
		go t.(*task).cancel()
	}
}

// An activity is something that a session does, and that can be stopped.
type activity struct{ cancelLine, doing, stop string }

var sideActivities = map[session.Activity]activity{
	session.Btw:     {"/cancel btw", "answering a side question", "Stop the side answer"},
	session.Shell:   {"/cancel shell", "running a command", "Stop the command"},
	session.Compact: {"/cancel compact", "compacting", "Stop compacting"},
}

// turnActivity names its turn, so that a late cancel cannot hit the next.
func turnActivity(id string) activity {
	return activity{"/cancel turn " + id, "working", "Stop the turn"}
}

func activities(state event.State) (all []activity) {
	// A message that a hook holds runs, but has no turn yet.
	if state.Turn != "" || state.Status == event.Busy && !slices.Contains(state.Side, string(session.Compact)) {
		all = append(all, turnActivity(state.Turn))
	}
	for _, side := range state.Side {
		all = append(all, sideActivities[session.Activity(side)])
	}
	return all
}

// track keeps one task for each thing that the session does.
func (c *chat) track(state event.State) {
	now := activities(state)
	for line, t := range c.tasks {
		if !slices.ContainsFunc(now, func(a activity) bool { return a.cancelLine == line }) {
			t.end()
			delete(c.tasks, line)
		}
	}
	for _, a := range now {
		if c.tasks[a.cancelLine] == nil {
			c.tasks[a.cancelLine] = c.f.startTask(a.doing, func() {
				_, _ = c.f.Run(c.f.ctx, command.Request{Session: c.session}, a.cancelLine)
			})
		}
	}
	was := c.state
	if c.state = state; state.Status == event.Waiting {
		c.turnTask().report("waiting for your answer")
	} else if was.Status == event.Waiting {
		c.turnTask().report("working")
	}
	// No item tells of these.
	switch {
	case !c.shown() || was.Turn == "":
	case state.Turns > was.Turns && state.Outcome == event.Cancelled:
		c.say(failedMark, "The turn was cancelled.")
	case len(state.Pending) > len(was.Pending) && state.Queued == was.Queued:
		c.say(noticeMark, "Your message waits for the model's next step.")
	}
}

func (c *chat) turnTask() *task { return c.tasks[turnActivity(c.state.Turn).cancelLine] }

// report names what the turn is at.
func (c *chat) report(it event.Item) {
	switch {
	case it.Status != event.Running:
	case it.Kind == event.KindTool:
		c.turnTask().report(brief(it.Title))
	case it.Kind == event.KindReasoning:
		c.turnTask().report("thinking")
	case it.Kind == event.KindAssistant:
		c.turnTask().report("answering")
	}
}
