package acp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// folder returns the folder at a path, and opens it if need be.
func (s *server) folder(path string) (*workspace.Folder, error) {
	if !filepath.IsAbs(path) {
		return nil, event.Errorf(event.CodeUsage, "cwd must be an absolute path, not %q", path)
	}
	w, err := workspace.New(s.options)
	if err != nil {
		return nil, err
	}
	folder, err := w.AddFolder(path)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders[folder.Path] == nil {
		w.Files.SetHost(&host{server: s, folder: folder.Path})
		s.folders[folder.Path] = folder
	}
	return s.folders[folder.Path], s.ctx.Err()
}

func (s *server) openFolders() []*workspace.Folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.folders))
}

func (s *server) thread(id sdk.SessionId) (*thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, event.Errorf(event.CodeNotFound, "session %q is not open; start one with session/new, or load it", id)
}

// threadOf returns a thread that has shown a session, or nil.
func (s *server) threadOf(session string) *thread {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.threads {
		if slices.ContainsFunc(t.shown(), func(a *workspace.Agent) bool { return a.ID() == session }) {
			return t
		}
	}
	return nil
}

// replace gives an id to another thread, or to none. The one that had it stops,
// and so do the sessions that only it has shown.
func (s *server) replace(id sdk.SessionId, next *thread) (err error) {
	s.mu.Lock()
	before := s.threads[id]
	if delete(s.threads, id); next != nil {
		s.threads[id] = next
	}
	s.mu.Unlock()
	if before == nil {
		return nil
	}
	before.stop()
	for _, agent := range before.shown() {
		if agent.Unwatch(before.client.Feed); s.threadOf(agent.ID()) == nil {
			err = errors.Join(err, agent.End())
		}
	}
	return err
}

func (s *server) NewSession(ctx context.Context, r sdk.NewSessionRequest) (response sdk.NewSessionResponse, _ error) {
	folder, err := s.folder(r.Cwd)
	if err != nil {
		return response, refusal(err)
	}
	agent, err := folder.Fresh()
	if err != nil {
		return response, refusal(err)
	}
	response.SessionId = sdk.SessionId(agent.ID())
	return response, refusal(s.open(ctx, agent, r.McpServers, nil))
}

func (s *server) LoadSession(ctx context.Context, r sdk.LoadSessionRequest) (response sdk.LoadSessionResponse, _ error) {
	agent, err := s.resume(r.Cwd, r.SessionId)
	if err != nil {
		return response, refusal(err)
	}
	past, err := agent.Items()
	if err != nil {
		return response, refusal(err)
	}
	return response, refusal(s.open(ctx, agent, r.McpServers, past))
}

// ResumeSession is LoadSession for a client that has kept the transcript.
func (s *server) ResumeSession(ctx context.Context, r sdk.ResumeSessionRequest) (response sdk.ResumeSessionResponse, _ error) {
	agent, err := s.resume(r.Cwd, r.SessionId)
	if err != nil {
		return response, refusal(err)
	}
	return response, refusal(s.open(ctx, agent, r.McpServers, nil))
}

func (s *server) resume(cwd string, id sdk.SessionId) (*workspace.Agent, error) {
	folder, err := s.folder(cwd)
	if err != nil {
		return nil, err
	}
	return folder.Workspace.Resume(string(id))
}

// open starts a session's thread, on the context of the request that asks for it.
func (s *server) open(request context.Context, agent *workspace.Agent, servers []sdk.McpServer, past []event.Item) error {
	t := s.newThread(agent, serverSettings(servers))
	t.line.Lock()
	err := s.replace(t.id, t)
	t.view.replay(agent.ID(), past)
	// A client drops the updates of a session that it has yet to hear of. The SDK
	// ends a request's context once the response is out.
	context.AfterFunc(request, func() {
		defer t.line.Unlock()
		go t.relay()
		t.offerCommands()
	})
	return err
}

func (s *server) CloseSession(_ context.Context, r sdk.CloseSessionRequest) (response sdk.CloseSessionResponse, err error) {
	if _, err = s.thread(r.SessionId); err == nil {
		err = s.replace(r.SessionId, nil)
	}
	return response, refusal(err)
}

// ListSessions lists the sessions of one folder, or of all that the client has named.
func (s *server) ListSessions(_ context.Context, r sdk.ListSessionsRequest) (response sdk.ListSessionsResponse, _ error) {
	folders := s.openFolders()
	if r.Cwd != nil {
		folder, err := s.folder(*r.Cwd)
		if err != nil {
			return response, refusal(err)
		}
		folders = []*workspace.Folder{folder}
	}
	response.Sessions = []sdk.SessionInfo{}
	for _, folder := range folders {
		found, _, err := folder.Sessions(nil, math.MaxInt)
		if err != nil {
			return response, refusal(err)
		}
		for _, summary := range found {
			response.Sessions = append(response.Sessions, sdk.SessionInfo{
				SessionId: sdk.SessionId(summary.ID), Cwd: *cmp.Or(r.Cwd, &folder.Path),
				Title: new(cmp.Or(summary.Problem, summary.Title)), UpdatedAt: new(summary.Modified.Format(time.RFC3339)),
			})
		}
	}
	return response, nil
}

func serverSettings(servers []sdk.McpServer) map[string]settings.MCPServer {
	named := map[string]settings.MCPServer{}
	remote := func(kind, url string, headers []sdk.HttpHeader) settings.MCPServer {
		server := settings.MCPServer{Type: kind, URL: url, Headers: map[string]string{}}
		for _, header := range headers {
			server.Headers[header.Name] = header.Value
		}
		return server
	}
	for _, given := range servers {
		switch {
		case given.Http != nil:
			named[given.Http.Name] = remote("http", given.Http.Url, given.Http.Headers)
		case given.Sse != nil:
			named[given.Sse.Name] = remote("sse", given.Sse.Url, given.Sse.Headers)
		case given.Stdio != nil:
			server := settings.MCPServer{Command: given.Stdio.Command, Args: given.Stdio.Args, Env: map[string]string{}}
			for _, variable := range given.Stdio.Env {
				server.Env[variable.Name] = variable.Value
			}
			named[given.Stdio.Name] = server
		}
	}
	return named
}
