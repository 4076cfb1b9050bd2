package workspace

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/settings"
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

// mentioned reports whether one of a folder's Claude Code files may hold one of these words.
func mentioned(dir string, words ...string) bool {
	return slices.ContainsFunc(hook.ClaudeFiles, func(name string) bool { return settings.Mentions(filepath.Join(dir, name), words...) })
}

// loadHooks returns nil if there are none. Unless thorough, it parses no file
// that plainly holds none.
func (a *Agent) loadHooks(trustedDir string, configured settings.Hooks, thorough bool) *hook.Runner {
	if !thorough && reflect.ValueOf(configured).IsZero() && (trustedDir == "" || !mentioned(trustedDir, "hooks", string(hook.PreToolUse))) {
		return nil
	}
	entries := hook.Load(trustedDir, configured)
	if a.Folder.Workspace.Room {
		// Hooks act in the user's name, and a room's members are not the user. Guards
		// stay, in the sandbox, since leaving one out would allow more.
		entries = slices.DeleteFunc(entries, func(entry hook.Entry) bool { return !entry.Guards() })
	}
	if len(entries) == 0 {
		return nil
	}
	background := &a.extensions.background
	if background.Load() == nil {
		background.Store(hook.NewBackground(a.Mention, a.Tell))
	}
	runner := &hook.Runner{
		Entries: entries, Dir: a.Folder.Path, Session: a.ID(), Transcript: filepath.Join(a.Dir(), "current.jsonl"),
		Environ: a.Folder.environ, Notice: a.Notice, Watch: a.watchRewrites, Background: background.Load(),
		Halt: func() { a.Cancel(session.Turn, "") },
	}
	if a.Folder.Workspace.Room {
		// Members can have the agent rewrite a guard's script, which must gain them nothing.
		runner.Confine = a.gate.ReadOnlySandbox
	}
	return runner
}

// hooks is nil for a session that has none.
func (a *Agent) hooks() *hook.Runner {
	if !a.extensions.loaded.Load() {
		a.loadExtensions(false)
	}
	return a.extensions.hooks.Load()
}

// hooksFor is nil unless one of them runs on this event.
func (a *Agent) hooksFor(event hook.Event) *hook.Runner {
	if hooks := a.hooks(); hooks != nil && hooks.Has(event, "") {
		return hooks
	}
	return nil
}

// Hooks reads the hooks again, and lists them.
func (a *Agent) Hooks() ([]hook.Entry, error) {
	err := a.Folder.reload().err
	a.loadExtensions(true)
	return a.hookEntries(), err
}

func (a *Agent) hookEntries() []hook.Entry {
	if hooks := a.hooks(); hooks != nil {
		return hooks.Entries
	}
	return nil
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

// Submit is Say for a message of the user's. If a hook is to see it, Submit calls
// waiting, which lets the client's later inputs go ahead. The turn would ask
// about trust too late for the folder's hook, so Submit asks first.
func (a *Agent) Submit(ctx context.Context, m session.Message, queue bool, waiting func()) error {
	if err := a.Ready(); err != nil {
		return err
	}
	if !a.Screens() && !a.Holding() {
		return a.say(ctx, m, queue)
	}
	ctx, leave, err := a.Follow(ctx, "", waiting)
	defer leave()
	if err == nil && a.Folder.mayScreen() {
		err = a.settleTrust(ctx)
	}
	if ctx.Err() != nil {
		return errUnsaid
	} else if err != nil {
		return err
	}
	return a.Say(ctx, m, queue)
}

// Screens reports whether a hook may hold up what the user says.
func (a *Agent) Screens() bool {
	a.loadExtensions(false)
	return a.Folder.mayScreen() || a.hooksFor(hook.UserPromptSubmit) != nil
}

// Screen shows the hooks a prompt that comes by a command, and not as a message.
func (a *Agent) Screen(ctx context.Context, prompt string) error {
	if a.Folder.mayScreen() {
		if err := a.settleTrust(ctx); err != nil {
			return err
		}
	}
	extra, err := a.screen(ctx, prompt)
	if err == nil && extra != "" {
		a.Mention(strings.TrimSpace(extra))
	}
	return err
}

// mayScreen reports whether the open question of trust could bring a UserPromptSubmit hook.
func (f *Folder) mayScreen() bool {
	const word = string(hook.UserPromptSubmit)
	return f.trustInEffect().Source == Undecided && (settings.Mentions(f.configPath(), word) || mentioned(f.Path, word))
}

// screen sees a message before the session does. It may refuse it, or add to it.
func (a *Agent) screen(ctx context.Context, text string) (extra string, err error) {
	a.loadExtensions(false)
	if background := a.extensions.background.Load(); background != nil {
		background.Heard()
	}
	hooks := a.hooksFor(hook.UserPromptSubmit)
	if hooks == nil {
		return "", nil
	}
	a.startHooks(ctx)
	if extra, err = hooks.PromptSubmit(ctx, a.Folder.Mask().Hide(text)); extra != "" {
		extra = "\n\nFrom the user's UserPromptSubmit hook:\n" + extra
	}
	return a.Folder.Mask().Hide(extra), a.Folder.Masked(err)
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
