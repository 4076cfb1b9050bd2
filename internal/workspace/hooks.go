package workspace

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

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
