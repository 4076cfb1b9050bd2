package workspace

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/session"
)

// opening is how far a session's SessionStart hooks have got.
type opening struct {
	// running lets a second message wait for the hooks that the first began.
	running sync.Mutex

	mu sync.Mutex
	// begun is true once they have run, and compacted if they are to run again.
	begun, compacted bool
	text             string
	// source and reason are "clear" if that is why the session began or ends.
	source, reason string
}

func (o *opening) update(change func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
}

// Cleared tells the hooks that /clear or /new has begun this session, or is about to end it.
func (a *Agent) Cleared() {
	o := &a.extensions.opening
	o.update(func() {
		if o.begun {
			o.reason = "clear"
		} else {
			o.source = "clear"
		}
	})
}

// startHooks runs the SessionStart hooks, unless they have run to their end before.
func (a *Agent) startHooks(ctx context.Context) {
	o := &a.extensions.opening
	for _, entry := range a.hookEntries() {
		if entry.Fault != "" {
			a.warn(fmt.Sprintf("Cannot run %s: %s. See /hooks.", entry, entry.Fault))
		} else if entry.Warning != "" {
			a.warn(entry.Warning)
		}
	}
	o.running.Lock()
	defer o.running.Unlock()
	if o.begun {
		return
	}
	source := "startup"
	if a.resumed {
		source = "resume"
	}
	o.update(func() { source = cmp.Or(o.source, source) })
	text := a.sessionStart(ctx, source)
	o.update(func() { o.begun, o.text = ctx.Err() == nil, text })
}

func (a *Agent) sessionStart(ctx context.Context, source string) string {
	if hooks := a.hooksFor(hook.SessionStart); hooks != nil {
		return hooks.SessionStart(ctx, source)
	}
	return ""
}

func (a *Agent) hookNotes(ctx context.Context, moment session.Moment) []session.Note {
	o := &a.extensions.opening
	text, again := "", false
	o.update(func() {
		if text, again = o.text, o.compacted && moment.Opening && !moment.Preview; again {
			o.compacted = false
		}
	})
	if again {
		text = cmp.Or(a.sessionStart(ctx, "compact"), text)
		o.update(func() { o.text = text })
	}
	if text == "" {
		return nil
	}
	return []session.Note{{Key: "SessionStart", Category: "instructions", Text: "From the user's SessionStart hook:\n" + text, Passing: true}}
}

func (a *Agent) beforeCompaction(ctx context.Context, manual bool, note string) error {
	o := &a.extensions.opening
	o.update(func() { o.compacted = true })
	if hooks := a.hooksFor(hook.PreCompact); hooks != nil {
		return hooks.PreCompact(ctx, manual, note)
	}
	return nil
}

func (a *Agent) beforeStop(ctx context.Context, times int) string {
	if hooks := a.hooksFor(hook.Stop); hooks != nil {
		return hooks.Stop(ctx, times, a.LastAnswer())
	}
	return ""
}

func (a *Agent) endHooks() {
	o, begun, reason := &a.extensions.opening, false, ""
	o.update(func() { begun, reason = o.begun, o.reason })
	if hooks := a.hooksFor(hook.SessionEnd); hooks != nil && begun {
		hooks.SessionEnd(context.Background(), cmp.Or(reason, "other"))
	}
	if background := a.extensions.background.Load(); background != nil {
		background.End()
	}
}
