package session

import (
	"context"
	"errors"
	"fmt"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A turn runs from a message to the model's last word on it.
type turn struct {
	s  *Session
	id string
	// worker and compacting belong to the owner. So does gear, which the turn
	// sets once and may then read.
	worker     *worker
	compacting bool
	gear       *gear

	requests int
	// room is the weight that the results of the next step may have.
	room int
	// hookTurns counts the times that the host kept the turn going.
	hookTurns int
	// crowded is true if the last compaction left too little room, and stuck if it failed.
	crowded, stuck bool
}

// launch runs the turn that the last record began. Its body is the turn loop
// unless another is given.
func (s *Session) launch(body func(*turn, context.Context) error) {
	if body == nil {
		body = (*turn).run
	}
	t := &turn{s: s, id: s.Turn}
	if s.parent != nil {
		t.id = s.parent.turn
	}
	s.running, s.dirty = t, true
	t.worker = s.spawn(func(ctx context.Context) {
		err := event.Survive(func() error { return body(t, ctx) })
		s.do(func() { s.finish(ctx.Err() != nil, err) })
	})
}

// run is the turn loop.
func (t *turn) run(ctx context.Context) error {
	if err := t.equip(ctx); err != nil {
		return err
	}
	for {
		calls, err := t.respond(ctx)
		switch {
		case err != nil:
			return err
		case len(calls) > 0:
			t.runCalls(ctx, calls)
		case !t.reviewPlan(ctx) && !t.keptGoing(ctx):
			return nil
		}
	}
}

func (t *turn) equip(ctx context.Context) error {
	if err := t.s.host.Prepare(ctx); err != nil {
		return err
	}
	g, err := t.s.equip(ctx)
	if err == nil {
		t.s.do(func() { t.gear = g })
	}
	return err
}

// respond gets the model's next reply and returns its calls. It mends each
// fault that a changed request can mend, once.
func (t *turn) respond(ctx context.Context) ([]request, error) {
	var overflowed, unbound bool
	for {
		calls, err := t.attempt(ctx)
		switch {
		case errors.Is(err, model.ErrOverflow) && overflowed:
			return nil, t.s.explainOverflow(ctx, err)
		case errors.Is(err, model.ErrOverflow):
			overflowed = true
			if failure := t.squeezeHard(ctx); errors.Is(failure, ErrNothingToCompact) {
				return nil, t.s.explainOverflow(ctx, err)
			} else if failure != nil {
				return nil, fmt.Errorf("%w, and compacting it failed: %w", model.ErrOverflow, failure)
			}
		case errors.Is(err, model.ErrUnbound) && !unbound:
			unbound = true
			t.s.do(func() { t.s.keep(record{Epoch: &epoch{Prefix: t.gear.prefix}}) })
		default:
			return calls, err
		}
	}
}

func (t *turn) attempt(ctx context.Context) ([]request, error) {
	next, err := t.compose(ctx)
	if err != nil {
		return nil, err
	}
	if t.makeRoom(ctx, next) {
		if next, err = t.compose(ctx); err != nil {
			return nil, err
		}
		t.crowded = next.tokens > t.gear.threshold()
	}
	if next.tokens > t.gear.window {
		// Some servers would cut the prompt and say nothing.
		return nil, model.ErrOverflow
	}
	t.requests++
	return t.stream(ctx, next)
}

// keptGoing lets the host send the model back to work.
func (t *turn) keptGoing(ctx context.Context) bool {
	reason := t.s.host.Stopping(ctx, t.hookTurns)
	if reason == "" {
		return false
	}
	t.hookTurns++
	t.s.Tell(reason)
	return true
}

// finish closes the turn, leaving a history that any provider accepts.
func (s *Session) finish(cancelled bool, err error) {
	outcome := event.Done
	switch {
	case cancelled:
		outcome = event.Cancelled
	case err != nil && !errors.Is(err, errOverBudget):
		outcome = event.Failed
		s.notice(event.Failed, err.Error())
	}
	s.closeCalls("Cancelled before it ran.")
	if outcome == event.Failed {
		// What waits was written to follow a task that has not been done.
		s.handBack()
	}
	if outcome != event.Done {
		s.deliver(asideLane, newsLane)
	}
	s.driveSees(outcome)
	s.keep(record{End: outcome})
	if failure := s.flush(); failure != nil && outcome != event.Failed {
		s.notice(event.Failed, failure.Error())
	}
	s.running = nil
	s.syncSoon()
	if s.parent != nil {
		s.parent.ended <- err
		return
	}
	s.advance()
}
