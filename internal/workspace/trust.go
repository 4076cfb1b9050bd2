package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/repo"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Trust is the decision on a folder, and where it came from.
type Trust struct {
	Trusted bool        `json:"trusted"`
	Source  TrustSource `json:"source"`
	// From is the folder that the decision was saved for.
	From string `json:"from,omitzero"`
}

// TrustSource says who decided.
type TrustSource string

// The sources.
const (
	Saved       TrustSource = "saved for"
	Inherited   TrustSource = "inherited from"
	CommandLine TrustSource = "command line"
	SessionOnly TrustSource = "this session only"
	Undecided   TrustSource = "no saved decision"
	Withheld    TrustSource = "withheld by the editor"
)

func (t Trust) String() string {
	word := "untrusted"
	if t.Trusted {
		word = "trusted"
	}
	if t.From != "" {
		return fmt.Sprintf("%s (%s %s)", word, t.Source, t.From)
	}
	return fmt.Sprintf("%s (%s)", word, t.Source)
}

// UntrustedHint says what an undecided folder goes without.
const UntrustedHint = "This folder is not trusted, so its settings, instructions, skills, hooks and MCP servers are not loaded. " +
	"Run `radian-lsp trust on` there, or pass --trust."

// folderTrust is the decision in effect. It is read once, so that saving another
// changes nothing until the next start; only the answer to our question does.
type folderTrust struct {
	mu       sync.Mutex
	read     bool
	inEffect Trust
}

func (w *Workspace) trustFile() store.File[map[string]bool] {
	return store.File[map[string]bool]{Path: filepath.Join(w.Home, "trust.json"), Version: 1}
}

// SavedTrust returns every saved decision, by folder.
func (w *Workspace) SavedTrust() (map[string]bool, error) { return w.trustFile().Read() }

// Trusted reports whether the folder's own files are loaded.
func (f *Folder) Trusted() bool { return f.trustInEffect().Trusted }

func (f *Folder) trustInEffect() Trust {
	f.trust.mu.Lock()
	defer f.trust.mu.Unlock()
	if !f.trust.read {
		// A file that cannot be read trusts nothing; the first turn reports it.
		f.trust.inEffect, _ = f.standingTrust()
		f.trust.read = true
	}
	return f.trust.inEffect
}

// Trust returns the decision as it stands now, which may not be in effect yet.
func (f *Folder) Trust() (Trust, error) {
	inEffect := f.trustInEffect()
	standing, err := f.standingTrust()
	if standing.Source == Undecided && inEffect.Source == SessionOnly {
		return inEffect, err
	}
	return standing, err
}

func (f *Folder) standingTrust() (Trust, error) {
	switch {
	case f.Workspace.Restricted:
		return Trust{Source: Withheld}, nil
	case f.Workspace.Trust:
		return Trust{Trusted: true, Source: CommandLine}, nil
	}
	saved, err := f.Workspace.SavedTrust()
	for _, dir := range lineage(f.Path) {
		if trusted, found := saved[dir]; found && dir == f.Path {
			return Trust{trusted, Saved, dir}, nil
		} else if found {
			return Trust{trusted, Inherited, dir}, nil
		}
	}
	return Trust{Source: Undecided}, err
}

// lineage lists the folders that a path may inherit from, nearest first. In a
// linked worktree, its repository's folders come before those around it.
func lineage(path string) (dirs []string) {
	tree, _ := repo.Find(path)
	origin := tree.Origin(path)
	if origin == path {
		return upwards(path, "")
	}
	dirs = append(upwards(path, tree.Root), upwards(origin, tree.Origin(tree.Root))...)
	return append(append(dirs, upwards(tree.Root, "")...), upwards(origin, "")...)
}

// upwards lists a directory and those above it, up to top or else the root.
func upwards(dir, top string) []string {
	dirs := []string{dir}
	for dir != top && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// SaveTrust saves a decision for the next start, or with nil removes it.
func (f *Folder) SaveTrust(trusted *bool) error {
	f.trustInEffect()
	return f.Workspace.trustFile().Update(func(saved *map[string]bool) error {
		if *saved == nil {
			*saved = map[string]bool{}
		}
		if delete(*saved, f.Path); trusted != nil {
			(*saved)[f.Path] = *trusted
		}
		return nil
	})
}

const trustOnce = "session"

// settleTrust asks about an undecided folder. The answer applies at once.
func (a *Agent) settleTrust(ctx context.Context) error {
	f := a.Folder
	if f.trustInEffect().Source != Undecided {
		return nil
	}
	if standing, err := f.standingTrust(); err != nil || standing.Source != Undecided {
		return err
	}
	if f.Workspace.Headless {
		a.warn(UntrustedHint)
		return nil
	}
	answer, err := a.Ask(ctx, event.Ask{
		Kind:   event.Question,
		Prompt: "Trust " + f.Path + "? Its settings, instructions, skills, hooks and MCP servers would be loaded, and edits in it would not ask first.",
		Options: []event.Option{
			{ID: event.No, Label: "No"}, {ID: trustOnce, Label: "This session only"}, {ID: event.Always, Label: "Always"},
		},
	})
	if err != nil {
		return err
	}
	decided := Trust{Trusted: answer.Chose(trustOnce), Source: SessionOnly}
	if answer.Chose(event.Always) {
		decided = Trust{true, Saved, f.Path}
		if err := f.SaveTrust(new(true)); err != nil {
			return err
		}
	}
	f.trust.mu.Lock()
	defer f.trust.mu.Unlock()
	f.trust.inEffect = decided
	return nil
}
