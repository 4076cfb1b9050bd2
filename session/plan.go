package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

var stepMarks = map[event.StepStatus]string{event.StepDone: "✓", event.StepActive: "▸", event.StepPending: "☐"}

// PlanTool keeps the task list.
var PlanTool = tool.Tool{
	Name:        "plan",
	Description: "Keep the user's view of your task list, for work of several steps. Send the whole list each time.",
	Schema: []byte(`{"type":"object","properties":{"items":{"type":"array","items":{"type":"object","properties":` +
		`{"text":{"type":"string"},"status":{"type":"string","enum":["pending","active","done"]}},"required":["text","status"]}}},"required":["items"]}`),
	Prepare: func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		var in struct {
			Items []event.Step `json:"items"`
		}
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		for i, step := range in.Items {
			if stepMarks[step.Status] == "" || strings.TrimSpace(step.Text) == "" {
				return nil, fmt.Errorf("invalid arguments for plan: item %d needs a text, and a status of pending, active or done", i+1)
			}
		}
		s := call.Session.(*Session)
		return &tool.Action{Title: "plan", Run: func(context.Context) (tool.Result, error) {
			s.do(func() { s.setPlan(in.Items) })
			return tool.Result{Text: "The plan is up to date."}, nil
		}}, nil
	},
}

// setPlan records a plan that differs from the last. Within a turn, its item
// changes in place.
func (s *Session) setPlan(steps []event.Step) {
	if (s.Plan == nil && len(steps) == 0) || (s.Plan != nil && slices.Equal(s.Plan.Plan, steps)) {
		return
	}
	it := event.Item{Kind: event.KindPlan, Status: event.Done, Plan: steps}
	if s.Plan != nil && compareIDs(s.Plan.ID, s.Turn) > 0 && compareIDs(s.Plan.ID, s.Since) >= 0 {
		it.ID = s.Plan.ID
	} else {
		it.ID = s.newID()
	}
	done := 0
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = stepMarks[step.Status] + " " + step.Text
		if step.Status == event.StepDone {
			done++
		}
	}
	it.Title, it.Text = fmt.Sprintf("Plan %d/%d", done, len(steps)), strings.Join(lines, "\n")
	s.keep(record{Items: []item{{Item: it}}})
}

var planningNote = Note{
	Key: "plan mode",
	Text: "Plan mode is on: you can read and search, but nothing can be changed. Study the task, and end your turn " +
		"with a concrete plan. The user will approve or revise it.",
}

const (
	revisePlan  = "revise"
	approvePlan = "approve"
)

// reviewPlan ends a turn of plan mode by asking the user, and reports whether
// their answer keeps the turn going.
func (t *turn) reviewPlan(ctx context.Context) bool {
	s := t.s
	// A steer that waits is the user's answer already.
	if s.parent != nil || !read(s, func() bool { return s.Chosen.Planning && !slices.ContainsFunc(s.Pending, pending.fromUser) }) {
		return false
	}
	answer, _ := s.Ask(ctx, event.Ask{
		Kind: event.Question, Prompt: "Carry out this plan? You can also type what to change.",
		Options: []event.Option{{ID: revisePlan, Label: "Revise: keep planning"}, {ID: approvePlan, Label: "Approve: carry it out"}},
	})
	var said Message
	if answer != nil {
		said.Text = strings.TrimSpace(answer.Text)
	}
	if answer.Chose(approvePlan) {
		if s.Choose(func(c *Choices) { c.Planning = false }) != nil {
			return false
		}
		said.Text = strings.TrimSpace("The plan is approved, and plan mode is off. Carry it out. " + said.Text)
		said.Shown = said.Text
	}
	return said.Text != "" && s.Send(said) == nil
}
