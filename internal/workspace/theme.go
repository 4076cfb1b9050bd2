package workspace

import (
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/theme"
)

// ThemeDir holds the user's own themes.
func (w *Workspace) ThemeDir() string { return filepath.Join(w.Home, "themes") }

// Theme returns the theme that the settings name, or nil to follow the editor's.
// One that cannot be read follows the editor's too, and each session is told why.
func (f *Folder) Theme() *event.Theme {
	name := f.reload().Theme
	if name == "" {
		return nil
	}
	chosen, err := theme.Load(f.Workspace.ThemeDir(), name)
	if err != nil {
		for _, agent := range f.Agents() {
			agent.warn("Falling back to the editor's colours: " + err.Error())
		}
		return nil
	}
	return &chosen
}
