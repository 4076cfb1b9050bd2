package workspace

import (
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

type (
	workspaceMemory struct{}
	folderMemory    struct{}
)

func (a *Agent) memoryTools(*guidance.Agent) []tool.Tool { return nil }

func (a *Agent) memoryNotes(*guidance.Agent, session.Moment) []session.Note { return nil }

func (f *Folder) resolveMemory(string) (string, bool) { return "", false }

func (f *Folder) memoryGeneration() uint64 { return 0 }

// Saved is told of each document that the editor saves. Its text is for the user.
func (w *Workspace) Saved(string) (string, error) { return "", nil }
