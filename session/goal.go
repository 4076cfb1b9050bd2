package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

var (
	goalBudget = Budget{Turns: 30, Time: 2 * 60 * 60}
	loopBudget = Budget{Turns: 20, Time: 60 * 60}

	errNoGoal = &event.Error{Code: event.CodeNotFound, Message: "there is no goal; set one with /goal <objective>"}
)

// SetGoal sets a goal, with a fresh budget, and starts on it once the session is free.
func (s *Session) SetGoal(objective string) error {
	return s.try(func() error {
		return s.startDrive(drive{Kind: goalKind, Text: s.clean(objective), Status: active, Cap: goalBudget})
	})
}

// StartLoop repeats a prompt, or with none, the user's next message. A zero
// budget is the default one; a cap that is given is the only cap.
func (s *Session) StartLoop(prompt string, every Seconds, budget Budget) error {
	return s.try(func() error {
		d := drive{Kind: loopKind, Text: s.clean(prompt), Status: active, Every: every, Cap: cmp.Or(budget, loopBudget)}
		if prompt == "" {
			d.Status = armed
		}
		return s.startDrive(d)
	})
}

func (s *Session) startDrive(next drive) error {
	switch old := s.Drive; {
	case old.Kind == next.Kind || old.Kind == "" || old.Status == finished:
	case old.Kind == goalKind:
		return event.Errorf(event.CodeConflict, "a goal is set, and a loop cannot run beside it; end it with /goal drop")
	default:
		return event.Errorf(event.CodeConflict, "a loop is on, and a goal cannot run beside it; end it with /loop off")
	}
	s.steerDrive(func(d *drive) { *d = drive{} }) // ends a loop's wait
	s.driver = driver{}
	s.steerDrive(func(d *drive) { *d = next })
	s.advance()
	return nil
}

// PauseGoal stops the goal from opening further turns.
func (s *Session) PauseGoal() error {
	return s.withGoal(func(d *drive) error {
		if d.Status != finished {
			d.Status = paused
		}
		return nil
	})
}

// ResumeGoal continues a goal that is paused, waiting or stopped.
func (s *Session) ResumeGoal() error {
	return s.withGoal(func(d *drive) error {
		if d.Status == finished {
			return event.Errorf(event.CodeConflict, "the goal is done; set a new one with /goal <objective>")
		}
		if spent := s.exhausted(true); spent != "" {
			return event.Errorf(event.CodeConflict, "the goal has used its cap of %s; raise it with /goal budget", spent)
		}
		d.Status, s.driver.repeats = active, 0
		return nil
	})
}

// DropGoal forgets the goal.
func (s *Session) DropGoal() error {
	return s.withGoal(func(d *drive) error { *d = drive{}; return nil })
}

// SetBudget replaces the caps that are not 0. A goal that a cap had stopped goes on.
func (s *Session) SetBudget(caps Budget) error {
	return s.withGoal(func(d *drive) error {
		d.Cap = Budget{cmp.Or(caps.Turns, d.Cap.Turns), cmp.Or(caps.Time, d.Cap.Time), cmp.Or(caps.Tokens, d.Cap.Tokens)}
		if d.Status == stopped {
			d.Status = active
		}
		return nil
	})
}

func (s *Session) withGoal(change func(*drive) error) error {
	return s.try(func() error {
		if s.Drive.Kind != goalKind {
			return errNoGoal
		}
		next := s.driveNow()
		if err := change(&next); err != nil {
			return err
		}
		s.steerDrive(func(d *drive) { *d = next })
		s.advance()
		return nil
	})
}

// StopLoop ends the loop, and reports whether one was on or paused.
func (s *Session) StopLoop() bool {
	return read(s, func() bool {
		on := s.Drive.Kind == loopKind && s.Drive.Status != finished
		if on {
			s.steerDrive(func(d *drive) { *d = drive{} })
		}
		return on
	})
}

// ResumeLoop continues a paused loop, and reports whether there was one.
func (s *Session) ResumeLoop() bool {
	return read(s, func() bool {
		resumable := s.Drive.Kind == loopKind && s.Drive.Status == paused
		if resumable {
			s.steerDrive(func(d *drive) { d.Status = active })
			s.advance()
		}
		return resumable
	})
}

func (s *Session) goalMessage() Message {
	frame := "Work towards the goal below. You get further turns until you call goal with status done, so do that " +
		"only once it is met and checked. Call it with wait if you cannot go on without the user or a running job."
	shown := "Goal: " + s.Drive.Text
	if s.Drive.Used.Turns > 0 {
		frame = fmt.Sprintf("Continue towards the goal below (budget used: %s). Report with the goal tool.", s.describeDrive().Budget)
		shown = "Continue the goal: " + Headline(s.Drive.Text)
	}
	return Message{Text: asNews(frame) + "\n" + s.Drive.Text, Shown: shown}
}

const goalToolName = "goal"

// GoalTool lets the model report on the goal.
var GoalTool = tool.Tool{
	Name:        goalToolName,
	Description: "Report on the standing goal, only when one is set.",
	Schema: []byte(`{"type":"object","properties":{"status":{"type":"string","enum":["progress","done","wait"]},` +
		`"note":{"type":"string"}},"required":["status"]}`),
	Prepare: func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		var in struct {
			Status string `json:"status"`
			Note   string `json:"note"`
		}
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		s := call.Session.(*Session)
		return &tool.Action{Title: "goal " + in.Status, Run: func(context.Context) (tool.Result, error) {
			if err := s.try(func() error { return s.report(in.Status, in.Note) }); err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Text: "Noted."}, nil
		}}, nil
	},
}

func (s *Session) report(status, note string) error {
	if s.Drive.Kind != goalKind || s.Drive.Status == finished {
		return errors.New("no goal is set")
	}
	if s.driver.opened == "" && s.Drive.Used.Turns == 0 {
		return errors.New("that goal has been replaced; end this turn, and you will be given the new one")
	}
	switch status {
	case "done":
		s.haltDrive(finished, strings.TrimSpace("The goal is done. "+note))
	case "wait":
		if s.Drive.Status == active {
			s.haltDrive(waiting, strings.TrimSpace("The goal waits for your next message or a job's end. "+note))
		}
	case "progress":
	default:
		return errors.New("invalid arguments for goal: status is progress, done or wait")
	}
	s.steerDrive(func(d *drive) { d.Note = note })
	return nil
}
