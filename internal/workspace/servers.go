package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/mcp"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// serverPatience is how long after its start an MCP server may hold up a person's prompt.
const serverPatience = 2 * time.Second

// poolIn returns the pool that a slot holds, and makes it if need be.
func (f *Folder) poolIn(slot *atomic.Pointer[mcp.Pool]) *mcp.Pool {
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, mcp.NewPool(mcp.Options{Dir: f.Path, Home: f.Workspace.Home, Environ: f.environ, Hide: f.hideToken}))
	}
	return slot.Load()
}

func (f *Folder) loadServers(trustedDir string, configured map[string]settings.MCPServer) {
	slot := &f.extensions.pool
	if slot.Load() != nil || len(configured) > 0 || trustedDir != "" && present(filepath.Join(trustedDir, mcp.ProjectFile)) {
		f.poolIn(slot).Configure(mcp.Specs(trustedDir, configured))
	}
}

// present is true of what cannot be looked at too, so that its fault is reported.
func present(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// serverTokens lists the tokens of every login, configured here or not, and those that they have replaced.
func (f *Folder) serverTokens() (tokens []string) {
	for _, token := range f.storedTokens() {
		f.extensions.tokens.Store(token, true)
	}
	for token := range f.extensions.tokens.Range {
		tokens = append(tokens, token.(string))
	}
	return tokens
}

// storedTokens runs no code of package mcp for a user who has no login.
func (f *Folder) storedTokens() []string {
	if !present(filepath.Join(f.Workspace.Home, mcp.LoginsDir)) {
		return nil
	}
	return mcp.StoredTokens(f.Workspace.Home)
}

// hideStoredTokens is called before anything runs that could read the logins'
// files, since another window may have renewed a token in mid-turn.
func (f *Folder) hideStoredTokens() {
	for _, token := range f.storedTokens() {
		f.hideToken(token)
	}
}

func (f *Folder) hideToken(token string) {
	if token != "" && f.Mask().Hide(token) == token {
		f.extensions.tokens.Store(token, true)
		f.reload()
	}
}

// pools lists the folder's pool and then the session's own, where they exist.
func (a *Agent) pools() (pools []*mcp.Pool) {
	for _, pool := range [...]*mcp.Pool{a.Folder.extensions.pool.Load(), a.extensions.own.Load()} {
		if pool != nil {
			pools = append(pools, pool)
		}
	}
	return pools
}

func (a *Agent) serverTools() []tool.Tool {
	pools, set := a.pools(), &a.extensions.tools
	if len(pools) == 0 {
		return nil
	}
	if set.Load() == nil {
		set.CompareAndSwap(nil, mcp.NewToolset(func(t tool.Tool) tool.Tool { return a.hooked(t, a.gate.Guard) }))
	}
	return set.Load().Tools(pools...)
}

// SetServers starts MCP servers for this session alone, in place of any that it
// was given before. One hides a server of the folder's that has its name.
func (a *Agent) SetServers(servers map[string]settings.MCPServer) {
	specs := map[string]mcp.Spec{}
	for name, server := range servers {
		specs[name] = mcp.Spec{MCPServer: server, Literal: true}
	}
	if own := &a.extensions.own; own.Load() != nil || len(specs) > 0 {
		a.Folder.poolIn(own).Configure(specs)
	}
}

// Pool returns the pool that holds the MCP server of this name.
func (a *Agent) Pool(name string) *mcp.Pool {
	if own := a.extensions.own.Load(); own != nil && hasServer(own.Status(), name) {
		return own
	}
	return a.Folder.poolIn(&a.Folder.extensions.pool)
}

func hasServer(servers []mcp.Status, name string) bool {
	return slices.ContainsFunc(servers, func(s mcp.Status) bool { return s.Name == name })
}

// Servers describes the session's MCP servers as they are now.
func (a *Agent) Servers() (all []mcp.Status) {
	for _, pool := range a.pools() {
		nearer := pool.Status()
		all = append(slices.DeleteFunc(all, func(s mcp.Status) bool { return hasServer(nearer, s.Name) }), nearer...)
	}
	return all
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
	for _, pool := range a.pools() {
		pool.Wait(ctx, patience)
	}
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
