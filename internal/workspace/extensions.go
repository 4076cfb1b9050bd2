package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/mcp"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// folderExtensions holds the MCP servers that a folder's sessions share. Here
// and in agentExtensions a part is nil until it is configured, so that a user
// who has none runs no code of packages mcp and hook.
type folderExtensions struct {
	pool atomic.Pointer[mcp.Pool]

	// tokens is the set of the servers' login tokens, for the mask.
	tokens sync.Map
}

// agentExtensions holds a session's hooks and its view of the MCP servers.
type agentExtensions struct {
	// loading guards ended and from, which is nil until the first load.
	loading    sync.Mutex
	ended      bool
	from       *extensionOrigin
	loaded     atomic.Bool
	hooks      atomic.Pointer[hook.Runner]
	background atomic.Pointer[hook.Background]

	// own holds the servers that the client brought for this session alone.
	own   atomic.Pointer[mcp.Pool]
	tools atomic.Pointer[mcp.Toolset]

	opening opening
}

type extensionOrigin struct {
	origin
	trusted bool
}

// loadExtensions reads the hooks and the servers, and starts those, if the
// settings or the trust have changed or if forced. A turn thus opens no file for them.
func (a *Agent) loadExtensions(force bool) {
	x, f := &a.extensions, a.Folder
	x.loading.Lock()
	defer x.loading.Unlock()
	c := f.configuration()
	from := extensionOrigin{c.from, f.Trusted()}
	if x.ended || !force && x.from != nil && *x.from == from {
		return
	}
	x.from = new(from)
	trustedDir := ""
	if from.trusted {
		trustedDir = f.Path
	}
	x.hooks.Store(a.loadHooks(trustedDir, c.Hooks, force))
	x.loaded.Store(true)
	// Servers act in the user's name, outside the sandbox, and a room's members are not the user.
	if !f.Workspace.Room {
		f.loadServers(trustedDir, c.MCPServers)
	}
}

// environ is the environment of hooks and servers: ours, without the keys that we hold.
func (f *Folder) environ() []string {
	f.hideStoredTokens()
	c := f.configuration()
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains(c.keyVariables, name) || c.mask.Hide(value) != value || (f.Workspace.Room && !tool.RoomSees(name))
	})
}

// Masked hides the keys in an error that quotes a hook or a server.
func (f *Folder) Masked(err error) error {
	if err == nil || f.Mask().Hide(err.Error()) == err.Error() {
		return err
	}
	return event.Errorf(event.CodeOf(err), "%s", f.Mask().Hide(err.Error()))
}

func (a *Agent) prepareExtensions(ctx context.Context) error {
	a.loadExtensions(false)
	a.startHooks(ctx)
	a.awaitServers(ctx)
	return ctx.Err()
}

func (a *Agent) extensionTools() []tool.Tool {
	return append([]tool.Tool{tool.Fetch(a.toolEnv())}, a.serverTools()...)
}

func (a *Agent) extensionNotes(ctx context.Context, role *guidance.Agent, moment session.Moment) []session.Note {
	if role != nil {
		return a.serverNotes()
	}
	return append(a.serverNotes(), a.hookNotes(ctx, moment)...)
}

// hooked puts a tool behind the gate and the hooks.
func (a *Agent) hooked(t tool.Tool, guard func(tool.Tool) tool.Tool) tool.Tool {
	if t.Name == mcp.CallTool {
		return t
	}
	if t.Name == "shell" && a.Folder.Workspace.Room && !sandbox.Probe().Confines() {
		t.Prepare = func(context.Context, *tool.Call) (*tool.Action, error) { return nil, errNoSandbox }
	}
	if hooks := a.hooks(); hooks != nil {
		t = hooks.Wrap(t)
	}
	return guard(t)
}

// Even a command that only reads may follow a link out of the folder.
var errNoSandbox = errors.New("refused: this system has no sandbox, so no command runs for a room; use the other tools")

func (a *Agent) endExtensions() {
	// A load that came later would start servers that nothing stops.
	a.extensions.loading.Lock()
	a.extensions.ended = true
	a.extensions.loading.Unlock()
	var both sync.WaitGroup
	if own := a.extensions.own.Load(); own != nil {
		both.Go(own.Close)
	}
	a.endHooks()
	both.Wait()
}

func (f *Folder) closeExtensions() {
	if pool := f.extensions.pool.Load(); pool != nil {
		pool.Close()
	}
}
