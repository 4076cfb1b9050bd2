package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/tool"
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

func (a *Agent) newRunner(entries []hook.Entry) *hook.Runner {
	runner := &hook.Runner{
		Entries: entries, Dir: a.Folder.Path, Session: a.ID(), Transcript: filepath.Join(a.Dir(), "current.jsonl"),
		Environ: a.Folder.environ, Notice: a.Notice, Watch: a.watchRewrites,
		Halt: func() { a.Cancel(session.Turn, "") },
	}
	if a.Folder.Workspace.Room {
		// Members can have the agent rewrite a guard's script, which must gain them nothing.
		runner.Confine = a.gate.ReadOnlySandbox
	}
	return runner
}

func (a *Agent) hooks() *hook.Runner {
	if a.extensions.hooks.Load() == nil {
		a.loadExtensions(false)
	}
	return a.extensions.hooks.Load()
}

// Hooks reads the hooks again, and lists them.
func (a *Agent) Hooks() ([]hook.Entry, error) {
	err := a.Folder.reload().err
	a.loadExtensions(true)
	return a.hooks().Entries, err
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
	o, hooks := &a.extensions.opening, a.hooks()
	for _, entry := range hooks.Entries {
		if entry.Fault != "" {
			a.warn(fmt.Sprintf("Cannot run %s: %s. See /hooks.", entry, entry.Fault))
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
	text := hooks.SessionStart(ctx, source)
	o.update(func() { o.begun, o.text = ctx.Err() == nil, text })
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
		text = cmp.Or(a.hooks().SessionStart(ctx, "compact"), text)
		o.update(func() { o.text = text })
	}
	if text == "" {
		return nil
	}
	return []session.Note{{Key: "SessionStart", Category: "instructions", Text: "From the user's SessionStart hook:\n" + text, Passing: true}}
}

// Submit is Say for a message of the user's. The turn would ask about trust too
// late for the folder's hook to see it, so Submit asks first. It then calls
// waiting, which lets commands go ahead, and keeps later messages in order.
func (a *Agent) Submit(ctx context.Context, m session.Message, queue bool, waiting func()) error {
	f, last := a.Folder, &a.extensions.lastHeld
	if last.Load() == nil && (f.trustInEffect().Source != Undecided || !hook.Mentioned(f.Path, hook.UserPromptSubmit)) {
		return a.Say(ctx, m, queue)
	}
	said := make(chan struct{})
	defer close(said)
	defer last.CompareAndSwap(&said, nil)
	before := last.Swap(&said)
	if waiting(); before != nil {
		select {
		case <-*before:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := a.settleTrust(ctx); err != nil {
		return err
	}
	return a.Say(ctx, m, queue)
}

// screen sees a message before the session does. It may refuse it, or add to it.
func (a *Agent) screen(ctx context.Context, text string) (extra string, err error) {
	if a.loadExtensions(false); !a.hooks().Has(hook.UserPromptSubmit, "") {
		return "", nil
	}
	a.startHooks(ctx)
	if extra, err = a.hooks().PromptSubmit(ctx, a.Folder.Mask().Hide(text)); extra != "" {
		extra = "\n\nFrom the user's UserPromptSubmit hook:\n" + extra
	}
	return a.Folder.Mask().Hide(extra), a.Folder.Masked(err)
}

func (a *Agent) beforeCompaction(ctx context.Context, manual bool, note string) error {
	o := &a.extensions.opening
	o.update(func() { o.compacted = true })
	return a.hooks().PreCompact(ctx, manual, note)
}

func (a *Agent) beforeStop(ctx context.Context, times int) string {
	if hooks := a.hooks(); hooks.Has(hook.Stop, "") {
		return hooks.Stop(ctx, times, a.LastAnswer())
	}
	return ""
}

func (a *Agent) endHooks() {
	o, begun, reason := &a.extensions.opening, false, ""
	if o.update(func() { begun, reason = o.begun, o.reason }); begun {
		a.hooks().SessionEnd(context.Background(), cmp.Or(reason, "other"))
	}
}

// mostRewrite is the largest diff of a hook's that is worth more than a new read.
const mostRewrite = 8 << 10

// watchRewrites lets a formatter's work count as the session's own, so that the
// next edit is not stale, and shows the model the text that it must now match.
func (a *Agent) watchRewrites(ctx context.Context, call *tool.Call, paths []string) func() string {
	ctx, view := files.For(ctx, a.ID()), a.Folder.Workspace.Files
	var before []files.File
	for _, path := range paths {
		if file, err := view.Load(ctx, path); err == nil {
			before = append(before, file)
		}
	}
	return func() (report string) {
		for _, was := range before {
			now, err := view.Load(ctx, was.Path)
			if err != nil || now.Text == was.Text {
				continue
			}
			a.Files.Refresh(call.Session.ID(), was.Path)
			name := files.Short(a.Folder.Path, was.Path)
			if diff := files.Unified(name, was, now); len(diff) <= mostRewrite {
				report += "A hook then changed " + name + ":\n" + diff
			} else {
				report += "A hook then changed much of " + name + "; read the lines that you will edit next.\n"
			}
		}
		return report
	}
}
