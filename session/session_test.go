package session_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// These tests need a clock or a tool that the real binary cannot be given.
// All else is tested through it, in internal/e2e.

type rig struct {
	session.Host
	t      *testing.T
	s      *session.Session
	clock  *clockwork.FakeClock
	server *scripted.Server
	feed   *event.Feed
	tools  []tool.Tool
}

func start(t *testing.T, tools ...tool.Tool) *rig {
	r := &rig{t: t, clock: clockwork.NewFakeClockAt(time.Date(2030, 1, 1, 12, 0, 0, 0, time.Local)), server: scripted.Start(), feed: event.NewFeed(), tools: tools}
	t.Cleanup(r.server.Close)
	r.server.Add(scripted.Reply{Say: "ok", Repeat: true})
	r.s = session.New(session.Options{Dir: t.TempDir() + "/s_test", Clock: r.clock})
	r.s.Start(r)
	r.s.Watch(r.feed)
	t.Cleanup(func() { r.must(r.s.Close()) })
	return r
}

func (r *rig) Model(ctx context.Context, _ string) (model.Client, error) {
	providers := map[string]settings.Provider{"test": {Protocol: "chat", BaseURL: r.server.URL, ContextWindow: 100_000}}
	return model.NewRegistry(r.s.Dir()).Open(ctx, settings.Models{Providers: providers}, "test/model")
}

func (r *rig) Equip() (session.Equipment, error) {
	return session.Equipment{System: "system", Tools: r.tools}, nil
}
func (*rig) Prepare(context.Context) error                        { return nil }
func (*rig) Notes(context.Context, session.Moment) []session.Note { return nil }
func (*rig) Stopping(context.Context, int) string                 { return "" }
func (*rig) Mask() secret.Mask                                    { return secret.Mask{} }
func (*rig) Afford(session.Meter) error                           { return nil }
func (*rig) Patience(event.AskKind) time.Duration                 { return 10 * time.Minute }
func (*rig) Describe(*event.State)                                {}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) await(holds func(event.State) bool) event.State {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	for {
		if state := r.s.State(); holds(state) {
			return state
		} else if r.feed.Next(ctx) == nil {
			r.t.Fatalf("gave up at %+v, %+v", state, state.Goal)
		}
	}
}

func (r *rig) rested(turns int) event.State {
	r.t.Helper()
	return r.await(func(s event.State) bool { return s.Turns == turns && s.Status == event.Idle })
}

func (r *rig) sent(text string) bool {
	requests := r.server.Requests()
	return strings.Contains(requests[len(requests)-1], text)
}

func (r *rig) lastNotice() string {
	items, err := r.s.Items()
	r.must(err)
	return items[len(items)-1].Text
}

func testTool(name string, run func() (tool.Result, error)) tool.Tool {
	return tool.Tool{Name: name, Schema: []byte(`{"type":"object"}`), Prepare: func(context.Context, *tool.Call) (*tool.Action, error) {
		return &tool.Action{Run: func(context.Context) (tool.Result, error) { return run() }}, nil
	}}
}

func TestAPanicInAToolIsAFailedCall(t *testing.T) {
	early := tool.Tool{Name: "early", Schema: []byte(`{"type":"object"}`), Prepare: func(context.Context, *tool.Call) (*tool.Action, error) { panic("in prepare") }}
	r := start(t, early, testTool("late", func() (tool.Result, error) { panic("in run") }))
	r.server.Add(scripted.Reply{Calls: []scripted.Call{{Name: "early"}, {Name: "late"}}})
	r.must(r.s.Send(session.Message{Text: "go"}))
	if state := r.rested(1); state.Outcome != event.Done || !r.sent("internal error: in prepare") || !r.sent("internal error: in run") {
		t.Errorf("the turn ended with %s", state.Outcome)
	}
}

func TestParallelCallsRunTogetherAndOthersAlone(t *testing.T) {
	var meeting sync.WaitGroup
	meeting.Add(3)
	var left atomic.Int32
	meet := testTool("meet", func() (tool.Result, error) {
		meeting.Done()
		meeting.Wait() // for ever, unless all three run at once
		left.Add(1)
		return tool.Result{Text: "met"}, nil
	})
	meet.Parallel = true
	r := start(t, meet, testTool("after", func() (tool.Result, error) { return tool.Result{Text: fmt.Sprint(left.Load(), " had left")}, nil }))
	r.server.Add(scripted.Reply{Calls: []scripted.Call{{Name: "meet"}, {Name: "meet"}, {Name: "meet"}, {Name: "after"}}})
	r.must(r.s.Send(session.Message{Text: "go"}))
	if r.rested(1); !r.sent("3 had left") {
		t.Error("the last call did not wait")
	}
}

func TestALoopWaitsBetweenTurnsAndEndsAfterAnHour(t *testing.T) {
	r := start(t)
	r.must(r.s.StartLoop("check", 25*60, session.Budget{}))
	for turn := 1; turn < 3; turn++ {
		r.rested(turn)
		r.clock.Advance(25*time.Minute - time.Second)
		if state := r.s.State(); state.Turns != turn || state.Status != event.Idle {
			t.Fatalf("turn %d came early", turn+1)
		}
		r.clock.Advance(time.Second)
	}
	r.rested(3)
	r.clock.Advance(10 * time.Minute)
	state := r.await(func(s event.State) bool { return s.Goal.Status == "done" })
	if state.Turns != 3 || r.lastNotice() != "The loop has ended after 1h of time." {
		t.Errorf("after %d turns: %s", state.Turns, r.lastNotice())
	}
}

func TestAGoalsClockStopsWhileItIsPaused(t *testing.T) {
	r := start(t, session.GoalTool)
	r.server.Add(scripted.Reply{Say: "one", Hold: "one"}, scripted.Reply{Hold: "two", Calls: []scripted.Call{{Name: "goal", Args: map[string]string{"status": "progress"}}}})
	r.must(r.s.SetGoal("win"))
	<-r.server.Held("one")
	r.clock.Advance(90 * time.Minute)
	r.must(r.s.PauseGoal())
	r.server.Release("one")
	r.clock.Advance(24 * time.Hour)
	if budget := r.rested(1).Goal.Budget; budget != "1/30 turns, 1h30m/2h" {
		t.Fatalf("the budget is %s", budget)
	}

	// The date is news. The cap ends a long turn before its next request.
	r.must(r.s.ResumeGoal())
	<-r.server.Held("two")
	if !r.sent("2030-01-01") || !r.sent("2030-01-02") {
		t.Error("the request lacks a date")
	}
	r.clock.Advance(30 * time.Minute)
	r.server.Release("two")
	if state := r.rested(2); state.Goal.Status != "stopped" || !strings.Contains(r.lastNotice(), "cap of 2h of time") || len(r.server.Requests()) != 2 {
		t.Errorf("%+v: %s", state.Goal, r.lastNotice())
	}
}

func TestAGoalStopsAtItsTokenCap(t *testing.T) {
	r := start(t)
	r.server.Add(scripted.Reply{Say: "one", Hold: "one", Usage: &scripted.Usage{Input: 900, Output: 100}})
	r.must(r.s.SetGoal("win"))
	r.must(r.s.SetBudget(session.Budget{Tokens: 1000}))
	r.server.Release("one")
	if state := r.rested(1); state.Goal.Status != "stopped" || !strings.Contains(r.lastNotice(), "1000 tokens") {
		t.Errorf("%+v: %s", state.Goal, r.lastNotice())
	}
}

func TestAQuestionTimesOut(t *testing.T) {
	r := start(t, session.AskTool)
	r.server.Add(scripted.Reply{Calls: []scripted.Call{{Name: "ask", Args: map[string]string{"question": "well?"}}}})
	r.must(r.s.Send(session.Message{Text: "go"}))
	r.await(func(s event.State) bool { return s.Status == event.Waiting })
	r.clock.Advance(10 * time.Minute)
	if r.rested(1); !r.sent("timed out") {
		t.Error("the model was not told")
	}
}
