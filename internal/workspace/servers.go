package workspace

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/mcp"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// serverPatience is how long after its start an MCP server may hold up a person's prompt.
const serverPatience = 2 * time.Second

func (f *Folder) newPool() *mcp.Pool {
	return mcp.NewPool(mcp.Options{Dir: f.Path, Home: f.Workspace.Home, Environ: f.environ, Hide: f.hideToken})
}

// serverTokens lists the tokens of the stored logins, and each that has come since.
func (f *Folder) serverTokens() (tokens []string) {
	x := &f.extensions
	x.tokensRead.Do(func() {
		for _, token := range mcp.StoredTokens(f.Workspace.Home) {
			x.tokens.Store(token, true)
		}
	})
	for token := range x.tokens.Range {
		tokens = append(tokens, token.(string))
	}
	return tokens
}

func (f *Folder) hideToken(token string) {
	if token != "" && f.Mask().Hide(token) == token {
		f.extensions.tokens.Store(token, true)
		f.reload()
	}
}

func (f *Folder) servers() *mcp.Pool {
	f.extensions.once.Do(func() { f.extensions.pool = f.newPool() })
	return f.extensions.pool
}

func (a *Agent) ownServers() *mcp.Pool {
	x := &a.extensions
	x.once.Do(func() {
		x.own = a.Folder.newPool()
		x.tools = mcp.NewToolset(func(t tool.Tool) tool.Tool { return a.hooked(t, a.gate.Guard) }, a.Folder.servers(), x.own)
	})
	return x.own
}

func (a *Agent) serverTools() *mcp.Toolset {
	a.ownServers()
	return a.extensions.tools
}

// SetServers starts MCP servers for this session alone, in place of any that it
// was given before. One hides a server of the folder's that has its name.
func (a *Agent) SetServers(servers map[string]settings.MCPServer) {
	specs := map[string]mcp.Spec{}
	for name, server := range servers {
		specs[name] = mcp.Spec{MCPServer: server, Literal: true}
	}
	a.ownServers().Configure(specs)
}

// Pool returns the pool that holds the MCP server of this name.
func (a *Agent) Pool(name string) *mcp.Pool {
	if own := a.ownServers(); hasServer(own.Status(), name) {
		return own
	}
	return a.Folder.servers()
}

func hasServer(servers []mcp.Status, name string) bool {
	return slices.ContainsFunc(servers, func(s mcp.Status) bool { return s.Name == name })
}

// Servers describes the session's MCP servers as they are now.
func (a *Agent) Servers() []mcp.Status {
	own := a.ownServers().Status()
	shared := slices.DeleteFunc(a.Folder.servers().Status(), func(s mcp.Status) bool { return hasServer(own, s.Name) })
	return append(shared, own...)
}

// ReloadServers reads the servers' settings again, and waits as a prompt would
// for those that are starting.
func (a *Agent) ReloadServers(ctx context.Context) error {
	err := a.Folder.reload().err
	a.loadExtensions(true)
	a.waitForServers(ctx)
	return err
}

func (a *Agent) waitForServers(ctx context.Context) {
	patience := serverPatience
	if w := a.Folder.Workspace; w.Headless && !w.Room {
		patience = math.MaxInt64 // there is no later turn, and each has its own time-out
	}
	a.Folder.servers().Wait(ctx, patience)
	a.ownServers().Wait(ctx, patience)
}

// awaitServers names the servers that the turn goes without.
func (a *Agent) awaitServers(ctx context.Context) {
	a.waitForServers(ctx)
	for _, server := range a.Servers() {
		switch {
		case server.State == mcp.Failed:
			a.warn(fmt.Sprintf("The MCP server %s failed: %s", server.Name, guidance.OneLine(server.Problem, 500)))
		case server.State == mcp.Starting && len(server.Tools) == 0 && ctx.Err() == nil:
			a.warn(fmt.Sprintf("The MCP server %s is still starting; its tools join a later turn.", server.Name))
		}
	}
}

func (a *Agent) serverNotes() (notes []session.Note) {
	for _, server := range a.Servers() {
		if server.Instructions != "" {
			key := "MCP server " + server.Name
			notes = append(notes, session.Note{Key: key, Category: "tools", Text: "The " + key + " says of its tools:\n" + server.Instructions})
		}
	}
	return notes
}
