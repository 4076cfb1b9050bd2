package workspace

import "github.com/radian-lsp/radian-lsp/internal/event"

// Theme returns the theme that the settings name, or nil to follow the editor's.
func (f *Folder) Theme() *event.Theme { return nil }
