package workspace

import (
	"context"

	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

type (
	folderExtensions struct{}
	agentExtensions  struct{}
)

func (a *Agent) prepareExtensions(context.Context) error { return nil }

func (a *Agent) extensionTools(context.Context) []tool.Tool { return nil }

func (a *Agent) extensionNotes(context.Context, *guidance.Agent, session.Moment) []session.Note {
	return nil
}

// hooked puts a tool behind the gate and the hooks.
func (a *Agent) hooked(t tool.Tool, guard func(tool.Tool) tool.Tool) tool.Tool { return guard(t) }

// screen sees a message before the session does. It may refuse it, or add to it.
func (a *Agent) screen(context.Context, string) (extra string, err error) { return "", nil }

func (a *Agent) beforeCompaction(context.Context, bool, string) error { return nil }

func (a *Agent) beforeStop(context.Context, int) string { return "" }

func (a *Agent) endExtensions() {}

func (f *Folder) closeExtensions() {}
