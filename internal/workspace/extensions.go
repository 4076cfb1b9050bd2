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

// folderExtensions holds the MCP servers that a folder's sessions share.
type folderExtensions struct {
	once sync.Once
	pool *mcp.Pool

	// tokens is the set of the servers' login tokens, for the mask.
	tokens     sync.Map
	tokensRead sync.Once
}

// agentExtensions holds a session's hooks and its view of the MCP servers.
type agentExtensions struct {
	// loading guards from, which is nil until the first load.
	loading sync.Mutex
	from    *extensionOrigin
	hooks   atomic.Pointer[hook.Runner]

	once sync.Once
	// own holds the servers that the client brought for this session alone.
	own   *mcp.Pool
	tools *mcp.Toolset

	opening opening
	// lastHeld is closed when the newest message that waits for trust has gone on.
	lastHeld atomic.Pointer[chan struct{}]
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
	if !force && x.from != nil && *x.from == from {
		return
	}
	x.from = new(from)
	trustedDir, servers := "", c.MCPServers
	if from.trusted {
		trustedDir = f.Path
	}
	hooks := hook.Load(trustedDir, c.Hooks)
	if f.Workspace.Room {
		// Both act in the user's name, outside the sandbox, and a room's members are
		// not the user. Guards stay, in the sandbox, since leaving one out would allow more.
		trustedDir, servers = "", nil
		hooks = slices.DeleteFunc(hooks, func(entry hook.Entry) bool { return entry.Event != hook.PreToolUse })
	}
	x.hooks.Store(a.newRunner(hooks))
	f.servers().Configure(mcp.Specs(trustedDir, servers))
}

// environ is the environment of hooks and servers: ours, without the keys that we hold.
func (f *Folder) environ() []string {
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

func (a *Agent) extensionTools(context.Context) []tool.Tool {
	return append([]tool.Tool{tool.Fetch(a.toolEnv())}, a.serverTools().Tools()...)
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
	return guard(a.hooks().Wrap(t))
}

// Even a command that only reads may follow a link out of the folder.
var errNoSandbox = errors.New("refused: this system has no sandbox, so no command runs for a room; use the other tools")

func (a *Agent) endExtensions() {
	var both sync.WaitGroup
	both.Go(a.ownServers().Close)
	a.endHooks()
	both.Wait()
}

func (f *Folder) closeExtensions() { f.servers().Close() }
