package workspace

import "github.com/radian-lsp/radian-lsp/session"

type folderGuidance struct{}

func (w *Workspace) mountManual() {}

func (a *Agent) guidanceNotes(session.Moment) []session.Note { return nil }

// ContextFiles describes each instruction file, loaded or not, in one line.
func (a *Agent) ContextFiles() []string { return nil }
