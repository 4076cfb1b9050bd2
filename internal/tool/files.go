package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/review"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// Files is the file tools of one session and its subagents.
type Files struct {
	env   *Env
	fs    *files.FS
	log   *review.Log
	reads *review.Reads

	mu     sync.Mutex
	edited map[string]bool
}

// NewFiles returns the file tools of the session that works in env.
func NewFiles(env *Env, fs *files.FS) *Files {
	return &Files{
		env:    env,
		fs:     fs,
		log:    review.New(fs, env.Store, func() { env.Changed() }),
		reads:  review.NewReads(env.Store),
		edited: map[string]bool{},
	}
}

// Tools returns read, write, edit, grep and find.
func (f *Files) Tools() []Tool {
	return []Tool{f.readTool(), f.writeTool(), f.editTool(), f.grepTool(), f.findTool()}
}

// Review is the record of what the tools changed.
func (f *Files) Review() *review.Log { return f.log }

// Rewound drops what a fork has inherited from after its end: the turns that
// since accepts, and the reads, which cannot be told apart. It returns the files
// that those turns edited.
func (f *Files) Rewound(since func(id string) bool) (edited []string, err error) {
	edited, err = f.log.Forget(since)
	return edited, errors.Join(err, f.reads.Forget())
}

// Reference is what "@path" attaches to a message: the lines from and to
// inclusive, or with both 0 the file from its start. It counts as a read.
func (f *Files) Reference(ctx context.Context, session Session, path string, from, to int) (Result, error) {
	target, err := f.target(path)
	if err != nil {
		return Result{}, err
	}
	span := span{first: max(from, 1)}
	if to > 0 {
		span.limit = max(1, to-span.first+1)
	}
	return f.read(f.onBehalf(ctx), &Call{Session: session}, target, span)
}

// Unsaved lists the files whose edits are in the editor's buffers alone.
func (f *Files) Unsaved() []string {
	f.mu.Lock()
	paths := slices.Sorted(maps.Keys(f.edited))
	f.mu.Unlock()
	return slices.DeleteFunc(paths, func(path string) bool { return !f.fs.Waiting(path) })
}

// Ran notes that a turn ran a command, whose changes cannot be undone.
func (f *Files) Ran(turn string) {
	// The command is no reason to fail for: /undo reports a store that is broken.
	_ = f.log.Ran(turn)
}

// Refresh takes the present text of some files as the session's own work, as
// when a hook has formatted what it wrote. A file with text that the model has
// yet to see, or that the user has yet to save, stays stale.
func (f *Files) Refresh(sessionID string, paths ...string) {
	for _, path := range paths {
		file, err := f.fs.Load(f.onBehalf(context.Background()), path)
		if err != nil || file.Missing || file.Unsaved || !f.upToDate(path) {
			continue
		}
		if memory, err := f.reads.Recall(sessionID, file); err == nil && memory.Stale && f.log.Amend(file) == nil {
			f.reads.Note(sessionID, path, file.Text)
		}
	}
}

// noteEdit records an edit, and whether the model knew all of the file after it.
func (f *Files) noteEdit(path string, upToDate bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.edited[path] = upToDate
}

func (f *Files) upToDate(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.edited[path]
}

// A target is the path that a call names.
type target struct {
	// path is resolved, and name is how it is shown.
	path, name string
	mounted    bool
}

func (f *Files) target(given string) (target, error) {
	if f.fs.Mounted(given) {
		return target{path: given, name: given, mounted: true}, nil
	}
	path, err := files.Resolve(f.env.Dir, inherited(f.env.Store, given))
	if err != nil {
		return target{}, fmt.Errorf("cannot use the path %q: %w", given, err)
	}
	if sandbox.Within(path, f.env.Home) || sandbox.Within(f.env.Home, path) {
		f.env.expose()
	}
	return target{path: path, name: files.Short(f.env.Dir, path)}, nil
}

// fileTarget is target for the tools that must be given a path.
func (f *Files) fileTarget(call *Call, given string) (target, error) {
	if strings.TrimSpace(given) == "" {
		return target{}, fmt.Errorf("invalid arguments for %s: path is required", call.Name)
	}
	return f.target(given)
}

// paths is what the gate judges. A mount is ours, and open to all.
func (t target) paths() []string {
	if t.mounted {
		return nil
	}
	return []string{t.path}
}

func (t target) at(line int) []event.Location {
	if t.mounted {
		return nil
	}
	return []event.Location{{Path: t.path, Line: line}}
}

// guard runs a tool only if its path still leads where the gate saw it lead.
func (f *Files) guard(t target, run func(context.Context) (Result, error)) func(context.Context) (Result, error) {
	return func(ctx context.Context) (Result, error) {
		if !t.mounted {
			if now, err := files.Resolve("", t.path); err != nil || now != t.path {
				return Result{}, fmt.Errorf("%s was moved or linked elsewhere while the call waited; call again", t.name)
			}
		}
		return run(f.onBehalf(ctx))
	}
}

// onBehalf names the session, never a subagent, in the requests that go to the editor.
func (f *Files) onBehalf(ctx context.Context) context.Context {
	return files.For(ctx, filepath.Base(f.env.Store))
}

// absent is the error for a path with nothing at it.
type absent string

func (a absent) Error() string {
	return string(a) + " does not exist"
}

func (absent) Is(other error) bool { return other == fs.ErrNotExist }

// searchError words the failure of a walk.
func searchError(t target, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return absent(t.name)
	}
	return err
}

// maxPage keeps a result under the size at which the gate cuts its middle out.
const maxPage = outputHead + outputTail - 3<<10

// listing joins the first of a number of entries, and says what is left out.
func listing(entries []string, total int, what, advice string) string {
	var text strings.Builder
	shown := 0
	for ; shown < len(entries) && text.Len()+len(entries[shown]) < maxPage; shown++ {
		text.WriteString(entries[shown] + "\n")
	}
	if total == 0 {
		return "No " + what + "."
	} else if shown < total {
		fmt.Fprintf(&text, "[%d of %d %s; %s]", shown, total, what, advice)
	}
	return strings.ToValidUTF8(strings.TrimSuffix(text.String(), "\n"), "\uFFFD")
}
