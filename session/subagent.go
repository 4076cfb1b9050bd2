package session

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A delegation ties a subagent to the call that it works for. The subagent is a
// session of one turn, whose items, questions and costs go to its parent.
type delegation struct {
	session    *Session
	item, turn string
	readOnly   bool
	ended      chan error
	// items counts the subagent's items. It belongs to the subagent's owner.
	items int
}

func (d *delegation) newID() string {
	d.items++
	return d.item + "." + strconv.Itoa(d.items)
}

func (d *delegation) post(op func(parent *Session)) { d.session.post(func() { op(d.session) }) }

// A Task is work for a subagent.
type Task struct {
	Prompt string `json:"task"`
	// Agent names the subagent, or is empty for a general one.
	Agent string `json:"name,omitzero"`
}

func (t Task) title() string { return cmp.Or(t.Agent, "agent") + ": " + Headline(t.Prompt) }

// AgentTool runs a task in a fresh context.
var AgentTool = tool.Tool{
	Name: "agent",
	Description: "Give a self-contained task to a subagent, which sees nothing of this conversation and returns a report. " +
		"Several calls in one reply run in parallel. name picks a named agent.",
	Schema:   []byte(`{"type":"object","properties":{"task":{"type":"string"},"name":{"type":"string"}},"required":["task"]}`),
	Parallel: true,
	Prepare: func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		var task Task
		if err := call.Decode(&task); err != nil {
			return nil, err
		}
		if strings.TrimSpace(task.Prompt) == "" {
			return nil, errors.New("invalid arguments for agent: task is empty")
		}
		return &tool.Action{Title: task.title(), Run: func(ctx context.Context) (tool.Result, error) {
			report, err := call.Session.(*Session).delegate(ctx, task, call.Item, call.Turn)
			return tool.Result{Text: report}, err
		}}, nil
	},
}

// delegate runs a subagent to its end, and returns its last message.
func (s *Session) delegate(ctx context.Context, task Task, item, turn string) (string, error) {
	host, readOnly, err := s.host.Delegate(ctx, task.Agent)
	if err != nil {
		return "", err
	}
	child := New(Options{Dir: s.dir + "." + item, Folder: s.folder, Clock: s.clock})
	child.parent = &delegation{session: s, item: item, turn: turn, readOnly: readOnly, ended: make(chan error, 1)}
	child.Start(host)
	defer child.Close()
	if err := child.Send(Message{Text: task.Prompt}); err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { child.Cancel(Turn, "") })()
	if err := cmp.Or(<-child.parent.ended, ctx.Err()); err != nil {
		return "", err
	}
	return child.LastAnswer(), nil
}

// Delegate opens a turn that a subagent answers, with no request of the
// session's own. Its report is the turn's answer.
func (s *Session) Delegate(request string, task Task) error {
	return s.try(func() error {
		if s.busy() {
			return event.Errorf(event.CodeBusy, "a turn is running; wait for it or cancel it")
		}
		r := s.opening(s.pend(Message{Text: request, Shown: request}, steerLane))
		r.Entry.Request = false // it is the subagent's, and /retry must not give it to another
		if err := s.commit(r); err != nil {
			return err
		}
		id := s.newID()
		s.launch(func(t *turn, ctx context.Context) error { return t.runTask(ctx, task, id) })
		return nil
	})
}

func (t *turn) runTask(ctx context.Context, task Task, id string) error {
	s := t.s
	if err := s.host.Prepare(ctx); err != nil {
		return err
	}
	it := event.Item{ID: id, Kind: event.KindTool, Status: event.Running, Title: task.title(), Tool: &event.Tool{Name: AgentTool.Name, Input: noInput}}
	s.do(func() { s.show(it) })
	report, err := s.delegate(ctx, task, id, t.id)
	s.do(func() {
		ended, result := it, tool.Result{}
		if err == nil {
			result.Text = "Finished."
		}
		ended.Status, ended.Text = conclude(result, err, ctx.Err() != nil)
		ended.Text = s.clean(ended.Text)
		s.keep(record{Items: []item{{Item: ended}}})
		if report != "" {
			answer := event.Item{ID: s.newID(), Kind: event.KindAssistant, Status: event.Done}
			s.keep(record{Entry: &entry{Message: model.Say(model.Assistant, report)}, Items: []item{{Item: answer}}})
		}
	})
	return err
}
