package workspace

import (
	"context"

	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// This is all that the rest of the package asks of MCP servers, hooks and fetch.

type (
	folderExtensions struct{}
	agentExtensions  struct{}
)

func (*Folder) closeExtensions()       {}
func (*Folder) hideStoredTokens()      {}
func (*Folder) serverTokens() []string { return nil }

func (*Agent) Cleared()                                             {}
func (*Agent) loadExtensions(bool)                                  {}
func (*Agent) Screens() bool                                        { return false }
func (*Agent) Screen(context.Context, string) error                 { return nil }
func (*Agent) trustToScreen(context.Context) error                  { return nil }
func (*Agent) endExtensions()                                       {}
func (*Agent) prepareExtensions(context.Context) error              { return nil }
func (*Agent) extensionTools() []tool.Tool                          { return nil }
func (*Agent) screen(context.Context, string) (string, error)       { return "", nil }
func (*Agent) beforeCompaction(context.Context, bool, string) error { return nil }
func (*Agent) beforeStop(context.Context, int) string               { return "" }

func (*Agent) extensionNotes(context.Context, *guidance.Agent, session.Moment) []session.Note {
	return nil
}

func (*Agent) hooked(t tool.Tool, guard func(tool.Tool) tool.Tool) tool.Tool { return guard(t) }
