package workspace

import (
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/theme"
)

// ThemeDir holds the user's own themes.
func (w *Workspace) ThemeDir() string { return filepath.Join(w.Home, "themes") }

// Theme returns the theme that the settings name, or nil to follow the editor's.
// One that cannot be read follows the editor's too.
func (f *Folder) Theme() *event.Theme {
	chosen, _ := f.configuredTheme()
	return chosen
}

// Theme is the folder's, and tells the user if that cannot be read.
func (a *Agent) Theme() *event.Theme {
	chosen, err := a.Folder.configuredTheme()
	if err != nil {
		a.warn("Falling back to the editor's colours: " + err.Error())
	}
	return chosen
}

func (f *Folder) configuredTheme() (*event.Theme, error) {
	name := f.reload().Theme
	if name == "" {
		return nil, nil
	}
	chosen, err := theme.Load(f.Workspace.ThemeDir(), name)
	if err != nil {
		return nil, err
	}
	return &chosen, nil
}
