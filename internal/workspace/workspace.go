// Package workspace holds the process's folders, and for each its settings,
// trust, instructions, memory and sessions. It assembles these into an [Agent].
// It knows nothing of commands or of any front end.
package workspace

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/session"
)

// Options are fixed for the life of a process.
type Options struct {
	// Home is where state lives. If empty, it is RADIAN_HOME or else ~/.radian.
	Home string
	// Version is the program's.
	Version string

	// Headless is true where nobody can approve anything.
	Headless bool
	// Room is a headless run that takes its orders from a chat. The model's own
	// questions can be answered there.
	Room bool
	// Restricted is true if the editor withholds its trust in the folders.
	Restricted bool
	// Afford, if set, is asked before each model request. Its error ends the turn.
	Afford func(session.Meter) error
	// Clock is the real one if nil.
	Clock clockwork.Clock

	// The rest are the flags of the same names.
	Model                      string
	Access                     settings.Access
	MaxCost                    float64
	Trust, Auto, Plan, Network bool
}

// A Workspace is all that one process works on. It is safe for concurrent use.
type Workspace struct {
	Options
	Files  *files.FS
	Models *model.Registry
	memory workspaceMemory

	// mu guards the fields below, and is never held while calling a session.
	mu      sync.Mutex
	folders []*Folder
	agents  map[string]*Agent
	editor  string
	closed  bool
	// opening lets one session be opened at a time.
	opening sync.Mutex
}

// New returns a workspace with no folder. It touches no file.
func New(o Options) (*Workspace, error) {
	home := cmp.Or(o.Home, os.Getenv("RADIAN_HOME"), "~/.radian")
	working, _ := os.Getwd() // needed only by a relative home, which then fails below
	home, err := files.Resolve(working, home)
	if err != nil {
		return nil, event.Errorf(event.CodeSettings, "cannot tell where to keep state; set RADIAN_HOME: %v", err)
	}
	o.Home, o.Headless = home, o.Headless || o.Room
	w := &Workspace{Options: o, Files: files.New(), Models: model.NewRegistry(home), agents: map[string]*Agent{}}
	w.mountManual()
	return w, nil
}

// canonical is the one name of a folder.
func canonical(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return files.Resolve("", path)
}

// AddFolder adds a folder, unless it is there, and returns it.
func (w *Workspace) AddFolder(path string) (*Folder, error) {
	path, err := canonical(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, event.Errorf(event.CodeNotFound, "%s is not a folder", path)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.folders, func(f *Folder) bool { return f.Path == path }); i >= 0 {
		return w.folders[i], nil
	}
	folder := &Folder{Path: path, Workspace: w, editor: w.editor}
	w.folders = append(slices.Clip(w.folders), folder)
	return folder, nil
}

// RemoveFolder takes a folder out, and ends its sessions.
func (w *Workspace) RemoveFolder(path string) error {
	path, _ = canonical(path)
	folder := w.holding(path)
	if folder == nil || folder.Path != path {
		return nil
	}
	w.mu.Lock()
	w.folders = slices.DeleteFunc(slices.Clone(w.folders), func(f *Folder) bool { return f == folder })
	w.mu.Unlock()
	return folder.close()
}

// SetEditorSettings takes the editor's `radian` section, as JSON, for every
// folder, those added later too.
func (w *Workspace) SetEditorSettings(section string) {
	w.mu.Lock()
	w.editor = section
	w.mu.Unlock()
	for _, folder := range w.Folders() {
		folder.SetEditorSettings(section)
	}
}

// Folders lists the folders, in the order added.
func (w *Workspace) Folders() []*Folder {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.folders
}

// Folder returns the innermost folder that holds a path, or for "" the first.
func (w *Workspace) Folder(path string) (*Folder, error) {
	folders := w.Folders()
	if len(folders) == 0 {
		return nil, event.Errorf(event.CodeNotFound, "no workspace folder is open; open one first")
	}
	if path == "" {
		return folders[0], nil
	}
	resolved, _ := canonical(path)
	if found := w.holding(resolved); found != nil {
		return found, nil
	}
	return nil, event.Errorf(event.CodeNotFound, "%s is in no workspace folder; add it to the workspace first", path)
}

func (w *Workspace) holding(path string) (found *Folder) {
	for _, folder := range w.Folders() {
		if sandbox.Within(path, folder.Path) && (found == nil || len(folder.Path) > len(found.Path)) {
			found = folder
		}
	}
	return found
}

func (w *Workspace) folderPaths() (paths []string) {
	for _, folder := range w.Folders() {
		paths = append(paths, folder.Path)
	}
	return paths
}

// trusts reports whether a path is in a trusted folder.
func (w *Workspace) trusts(path string) bool {
	folder := w.holding(path)
	return folder != nil && folder.Trusted()
}

// Close ends every session, with all that it started.
func (w *Workspace) Close() error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	return inParallel(w.Folders(), (*Folder).close)
}

func inParallel[T any](all []T, do func(T) error) error {
	errs := make([]error, len(all))
	var group sync.WaitGroup
	for i, one := range all {
		group.Go(func() { errs[i] = do(one) })
	}
	group.Wait()
	return errors.Join(errs...)
}
