package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A Folder is one workspace folder.
type Folder struct {
	// Path is absolute, with symlinks resolved.
	Path      string
	Workspace *Workspace

	trust      folderTrust
	guidance   folderGuidance
	memory     folderMemory
	extensions folderExtensions

	current atomic.Pointer[Agent]
	// loading guards editor, and lets one caller load the settings at a time.
	loading sync.Mutex
	editor  string
	loaded  atomic.Pointer[configuration]
}

// A configuration is the settings as they were last read.
type configuration struct {
	settings.Settings
	warnings []string
	err      error
	from     origin

	// The rest follows the keys and choices that /login and /model store, too.
	mask         secret.Mask
	keyVariables []string
	model        string
	thinking     string
}

// An origin changes when the settings may have.
type origin struct {
	sources      settings.Sources
	user, folder stamp
}

type stamp struct {
	modified time.Time
	size     int64
}

func stampOf(path string) stamp {
	if info, err := os.Stat(path); err == nil {
		return stamp{info.ModTime(), info.Size()}
	}
	return stamp{}
}

// ConfigPath is the user's own settings file.
func (w *Workspace) ConfigPath() string { return filepath.Join(w.Home, "config.toml") }

func (f *Folder) configPath() string { return filepath.Join(f.Path, ".radian", "config.toml") }

// SetEditorSettings takes the editor's `radian` section, as JSON.
func (f *Folder) SetEditorSettings(section string) {
	f.loading.Lock()
	defer f.loading.Unlock()
	f.editor = section
}

// Settings returns the merged settings, read again if a file has changed.
func (f *Folder) Settings() (settings.Settings, error) {
	c := f.reload()
	return c.Settings, c.err
}

// configuration returns what was last read, at no cost.
func (f *Folder) configuration() *configuration {
	if c := f.loaded.Load(); c != nil {
		return c
	}
	return f.reload()
}

func (f *Folder) reload() *configuration {
	f.loading.Lock()
	defer f.loading.Unlock()
	w := f.Workspace
	from := origin{sources: settings.Sources{User: w.ConfigPath(), Editor: f.editor}, user: stampOf(w.ConfigPath())}
	// In the home directory, the folder's file is the user's.
	if path := f.configPath(); f.Trusted() && path != w.ConfigPath() {
		from.sources.Folder, from.folder = path, stampOf(path)
	}
	var c configuration
	last := f.loaded.Load()
	if last != nil && last.from == from {
		c = *last
	} else {
		c.from = from
		c.Settings, c.warnings, c.err = settings.Load(from.sources)
		if c.err != nil && last != nil {
			// No turn starts now, and one that runs must not lose its deny rules.
			c.Settings = last.Settings
		}
		c.Access, c.MaxCost = cmp.Or(w.Access, c.Access), cmp.Or(w.MaxCost, c.MaxCost)
	}
	c.mask, c.keyVariables = secret.NewMask(append(w.Models.Keys(c.Models), f.serverTokens()...)...), w.Models.KeyVariables(c.Models)
	c.model, c.thinking = w.Models.Resolve(c.Models, w.Model), w.Models.Thinking(c.Models)
	f.loaded.Store(&c)
	return &c
}

// Mask hides the keys that we hold.
func (f *Folder) Mask() secret.Mask { return f.configuration().mask }

func (f *Folder) close() error {
	err := inParallel(f.Agents(), (*Agent).End)
	f.closeExtensions()
	return err
}
