package hook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A Runner runs one session's hooks. It is safe for concurrent use.
type Runner struct {
	Entries []Entry
	// Dir is the session's folder, Session its id, and Transcript where it is stored.
	Dir, Session, Transcript string
	// Environ is a hook's environment. It must lack the keys of model providers.
	Environ func() []string
	// Confine, if set, gives the sandbox that each hook runs in, and the folder that it may write.
	Confine func() (policy *sandbox.Policy, temp string, err error)
	// Notice tells the user, and Halt ends the running turn.
	Notice func(text string)
	Halt   func()
	// Background takes the async hooks.
	Background *Background
	// Watch is called before hooks that may rewrite the files that a call wrote.
	// What it returns is called after them, and tells the model what changed.
	Watch func(ctx context.Context, call *tool.Call, paths []string) func() string
}

// Has reports whether any hook would run for an event and a subject, which may be empty.
func (r *Runner) Has(event Event, subject string) bool {
	return slices.ContainsFunc(r.Entries, func(entry Entry) bool {
		_, matches := entry.match(subject)
		return entry.Event == event && matches
	})
}

// An occasion is one firing of an event.
type occasion struct {
	event Event
	// subject is what matchers are tried on, and call is set if that is a tool.
	subject string
	call    *tool.Call
	// fields is the event's own part of the input.
	fields input
}

// fire runs the hooks in their order, each on what the one before left.
func (r *Runner) fire(ctx context.Context, o occasion) (all outcome) {
	event := o.event
	// A script may be listed under several conditions, of which a call meets more than one.
	// It runs again only if it would be told something else.
	var conditional []string
	for _, entry := range r.Entries {
		name, matches := entry.match(o.subject)
		if entry.Event != event || !matches || ctx.Err() != nil {
			continue
		}
		if entry.If != "" && o.call != nil {
			script := fmt.Sprint(entry.Command, entry.env, entry.Async, entry.Fault, name, string(o.call.Input))
			if !r.admits(entry.condition, o.call) || slices.Contains(conditional, script) {
				continue
			}
			conditional = append(conditional, script)
		}
		one, err := r.try(ctx, entry, o, name)
		if err != nil && event == PreToolUse {
			one.doubt = fmt.Sprintf("%s could not check this call: %v", entry, err)
		} else if err != nil && entry.Fault == "" && ctx.Err() == nil {
			r.Notice(fmt.Sprintf("Ignored %s: %v", entry, err))
		}
		all.add(one)
		if all.halt || all.block != "" && (event == PreToolUse || event == UserPromptSubmit || event == PreCompact) {
			break
		}
	}
	return all
}

// try runs or starts a hook that knows the subject by this name.
func (r *Runner) try(ctx context.Context, entry Entry, o occasion, name string) (outcome, error) {
	in := r.describe(o, entry, name)
	if entry.Async {
		if entry.Fault == "" {
			r.detach(entry, in)
		}
		return outcome{}, nil
	}
	one, err := r.run(ctx, entry, in)
	if one.updated != nil && o.event == PreToolUse {
		err = r.update(o.call, one.updated)
	}
	return one, err
}

func (o *outcome) add(next outcome) {
	o.block, o.doubt, o.context = lines(o.block, next.block), lines(o.doubt, next.doubt), lines(o.context, next.context)
	o.halt = o.halt || next.halt
}

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// describe is the input of a hook that knows the subject by this name.
func (r *Runner) describe(o occasion, entry Entry, name string) input {
	in := input{"hook_event_name": o.event, "session_id": r.Session, "cwd": r.Dir, "transcript_path": r.Transcript}
	maps.Copy(in, o.fields)
	if o.call != nil {
		maps.Copy(in, r.describeCall(o.call, name, entry.readsPatch(name)))
	}
	return in
}

// SessionStart returns what the hooks have for the model to know. The source is
// startup, resume, clear or compact.
func (r *Runner) SessionStart(ctx context.Context, source string) string {
	decided := r.fire(ctx, occasion{event: SessionStart, subject: source, fields: input{"source": source}})
	if decided.block != "" {
		r.Notice("A SessionStart hook says: " + decided.block)
	}
	return decided.context
}

// PromptSubmit returns what to add to the user's message, or an error if it
// must not be sent.
func (r *Runner) PromptSubmit(ctx context.Context, prompt string) (string, error) {
	decided := r.fire(ctx, occasion{event: UserPromptSubmit, fields: input{"prompt": prompt}})
	if decided.block != "" {
		return "", event.Errorf(event.CodeFailed, "a UserPromptSubmit hook blocked the message: %s", decided.block)
	}
	return decided.context, ctx.Err()
}

// PreCompact returns an error if the history must not be compacted.
func (r *Runner) PreCompact(ctx context.Context, manual bool, note string) error {
	trigger := "auto"
	if manual {
		trigger = "manual"
	}
	decided := r.fire(ctx, occasion{event: PreCompact, subject: trigger, fields: input{"trigger": trigger, "custom_instructions": note}})
	if decided.block != "" {
		return event.Errorf(event.CodeDeclined, "a PreCompact hook blocked it: %s", decided.block)
	}
	return nil
}

// maxStops is how often Stop hooks may keep one turn going.
const maxStops = 5

// Stop returns why the model must go on, or "" if the turn may end. It takes
// the times that it has kept this turn going, and the model's last message.
func (r *Runner) Stop(ctx context.Context, times int, last string) string {
	decided := r.fire(ctx, occasion{event: Stop, fields: input{"stop_hook_active": times > 0 || r.Background.wakes.Load() > 0, "last_assistant_message": last}})
	switch {
	case decided.block == "" || decided.halt:
		return ""
	case times >= maxStops:
		r.Notice(fmt.Sprintf("A Stop hook has kept this turn going %d times, which is the limit. It still says: %s", times, decided.block))
		return ""
	}
	return "A Stop hook says that you are not done: " + decided.block
}

// SessionEnd runs the hooks for a session that ends. The reason is clear or other.
func (r *Runner) SessionEnd(ctx context.Context, reason string) {
	r.fire(ctx, occasion{event: SessionEnd, subject: reason, fields: input{"reason": reason}})
}
