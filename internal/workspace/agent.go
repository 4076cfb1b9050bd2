package workspace

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// An Agent is an open session with its tools.
type Agent struct {
	*session.Session
	Folder *Folder
	Files  *tool.Files
	Shell  *tool.Shell
	gate   *tool.Gate
	// resumed is true if the session had a past when it was opened.
	resumed    bool
	extensions agentExtensions

	// changes counts the times that the jobs or the pending hunks have changed.
	changes atomic.Int64
	// warned holds the warnings that the user has had.
	warned sync.Map
	held   held
	// ended is true from the start of ending, which may take a while.
	ended  atomic.Bool
	ending func() error
}

// settled is when a new session has sent its first request, or done what little it
// was opened for. From then on it waits for a person or a model, and has time to spare.
const settled = 10 * time.Millisecond

// start gives a session its tools and sets it going.
func (f *Folder) start(s *session.Session, resumed bool) (*Agent, error) {
	w := f.Workspace
	a := &Agent{Session: s, Folder: f, resumed: resumed}
	a.ending = sync.OnceValue(a.end)
	env := a.toolEnv()
	a.gate, a.Files = tool.NewGate(env), tool.NewFiles(env, w.Files)
	a.Shell = tool.NewShell(env, a.gate, a.Files)
	s.Start(host{Agent: a})

	w.mu.Lock()
	closed := w.closed
	w.agents[s.ID()] = a
	w.mu.Unlock()
	if closed {
		return nil, errors.Join(session.ErrClosed, a.End())
	}
	if !w.Headless {
		go a.loadExtensions(false) // so that MCP servers start while the user types
	}
	time.AfterFunc(settled, a.gate.Warm)
	if w.Auto {
		s.SetAuto(true)
	}
	if w.Model == "" && !w.Plan {
		return a, nil
	}
	return a, s.Choose(func(c *session.Choices) {
		if w.Model != "" {
			c.Model = f.configuration().model
		}
		c.Planning = c.Planning || w.Plan
	})
}

func (a *Agent) toolEnv() *tool.Env {
	f, w := a.Folder, a.Folder.Workspace
	return &tool.Env{
		Dir: f.Path, Home: w.Home, Store: a.Dir(), Network: w.Network, Room: w.Room,
		Folders: w.folderPaths, Trusted: w.trusts,
		Safety:       func() settings.Safety { return f.configuration().Safety },
		Mask:         f.Mask,
		KeyVariables: func() []string { return f.configuration().keyVariables },
		Exposing:     f.hideStoredTokens,
		Changed: func() {
			a.changes.Add(1)
			// The owner may itself be waiting for a lock that the caller holds.
			go a.Refresh()
		},
	}
}

// MakeCurrent sends the folder's lines to this session from now on.
func (a *Agent) MakeCurrent() {
	if before := a.Folder.current.Swap(a); before != a {
		a.Refresh()
		if before != nil {
			before.Refresh()
		}
	}
}

// End closes the session and stops its jobs. It can be resumed.
func (a *Agent) End() error {
	a.ended.Store(true)
	return a.ending()
}

func (a *Agent) end() error {
	a.Unsay()
	if a.Folder.current.CompareAndSwap(a, nil) {
		a.Refresh()
	}
	var others sync.WaitGroup
	others.Go(a.Shell.StopJobs)
	err := a.Close()
	others.Go(a.endExtensions)
	a.Shell.StopJobs() // the turn may have started one more
	others.Wait()
	w := a.Folder.Workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.agents, a.ID())
	return err
}

// RunTyped starts a `!` command, or if excluded, a `!!` one.
func (a *Agent) RunTyped(command string, excluded bool) error {
	if _, err := a.Folder.Settings(); err != nil {
		return err
	}
	return a.RunShell(command, excluded, func(ctx context.Context, output func(string)) (tool.Result, error) {
		return a.Shell.RunTyped(ctx, a.Session, command, output)
	})
}

// warn tells the user of each thing once per session.
func (a *Agent) warn(warnings ...string) {
	for _, warning := range warnings {
		if _, told := a.warned.LoadOrStore(warning, true); !told {
			a.Notice(warning)
		}
	}
}
