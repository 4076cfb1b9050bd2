package server

import (
	"context"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/server/plain"
)

// extension is the shape of capabilities.experimental, on both sides.
type extension struct {
	Radian struct {
		Version int `json:"version"`
	} `json:"radian"`
}

// initialize touches no store, catalog or network.
func (s *server) initialize(data []byte) (any, error) {
	if s.ready.Load() {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize was already sent")
	}
	params, err := readInitialize(data)
	if err != nil {
		return nil, invalidParams(err)
	}
	// Both values are the client's to shape, so one that is not ours is no error.
	var declared extension
	_ = json.Unmarshal(params.Capabilities.Experimental, &declared)
	var options struct {
		Restricted bool `json:"restricted"`
	}
	_ = json.Unmarshal(params.InitializationOptions, &options)

	s.options.Restricted = options.Restricted
	if s.workspace, err = workspace.New(s.options); err != nil {
		return nil, wireError(s.ctx, err)
	}
	s.capabilities, s.rich = params.Capabilities, declared.Radian.Version == event.Version
	s.client = &command.Client{Workspace: s.workspace, Feed: event.NewFeed(), HidesInput: s.rich}
	s.addFirstFolders(params)
	s.attachEditor()
	if !s.rich {
		s.plain = plain.New(s.ctx, plain.Server{
			Conn: s.conn, Client: s.client, PathOf: pathOf, Show: s.show,
			InLine: func(effect func()) { s.inLine(func(*ticket) { effect() }) },
		}, params)
	}
	s.ready.Store(true)
	go s.relay()
	if params.ProcessID != nil {
		go s.exitWith(int(*params.ProcessID))
	}
	return s.describe(), nil
}

func readInitialize(data []byte) (*protocol.InitializeParams, error) {
	var params protocol.InitializeParams
	if protocol.Unmarshal(data, &params) == nil {
		return &params, nil
	}
	// A Lua client cannot tell an empty object from an empty list. Neither says anything.
	var loose any
	if err := json.Unmarshal(data, &loose, lenient); err != nil {
		return nil, err
	}
	dropEmptyLists(loose)
	data, _ = encode(loose)
	params = protocol.InitializeParams{}
	return &params, protocol.Unmarshal(data, &params)
}

func dropEmptyLists(value any) {
	object, _ := value.(map[string]any)
	for key, inner := range object {
		if list, ok := inner.([]any); ok && len(list) == 0 {
			delete(object, key)
		}
		dropEmptyLists(inner)
	}
}

func (s *server) describe() *protocol.InitializeResult {
	commands := []string{commandPrefix + inputCommand}
	for _, entry := range command.Table() {
		for _, name := range entry.Names() {
			commands = append(commands, commandPrefix+name)
		}
	}
	var ours extension
	ours.Radian.Version = event.Version
	experimental, _ := json.Marshal(ours)
	result := &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "radian-lsp", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: commands},
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
			},
			Experimental: experimental,
		},
	}
	if !s.rich {
		s.plain.Describe(&result.Capabilities)
	}
	return result
}

// shutdown ends the sessions now, since an editor may kill a server that is slow to exit.
func (s *server) shutdown(ctx context.Context, r request) (any, error) {
	r.waitBriefly(ctx)
	s.shuttingDown.Store(true)
	return nil, s.closeWorkspace()
}

// exitWith ends the server when the editor's process ends, which closes no pipe
// if a child of the editor has inherited it.
func (s *server) exitWith(pid int) {
	// An id that means nothing here is from another machine or container.
	if pid <= 0 || !alive(pid) {
		return
	}
	parent := os.Getppid()
	for ticks := time.Tick(time.Second); alive(pid) && (pid != parent || os.Getppid() == parent); {
		select {
		case <-ticks:
		case <-s.ctx.Done():
			return
		}
	}
	s.exit(nil)
}
