// Package acp is the front end for editors that speak the Agent Client Protocol.
// It only translates: a prompt becomes a line for package command, and events
// become updates and requests. It decides nothing about what a line does.
package acp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// exitDeadline bounds the wait for sessions and their children to end.
const exitDeadline = 4 * time.Second

// A server is the SDK's Agent.
type server struct {
	options workspace.Options
	conn    *sdk.AgentSideConnection
	// ctx ends when the server should exit.
	ctx context.Context
	can atomic.Pointer[sdk.ClientCapabilities]

	// mu guards the maps, and is never held while calling a session.
	mu sync.Mutex
	// Each folder has a workspace of its own, since a session may write in every
	// folder of its workspace, and one client may show unrelated projects.
	folders map[string]*workspace.Folder
	threads map[sdk.SessionId]*thread
}

// Serve speaks ACP until the client closes either end, or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options workspace.Options) error {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{options: options, ctx: ctx, folders: map[string]*workspace.Folder{}, threads: map[sdk.SessionId]*thread{}}
	s.can.Store(&sdk.ClientCapabilities{})
	w := &wire{out: out, broken: exit}
	admitted, admit := io.Pipe()
	s.conn = sdk.NewAgentSideConnection(s, w, admitted)
	s.conn.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	go func() { _ = admit.CloseWithError(w.screen(in, admit)) }()
	select {
	case <-s.conn.Done():
		exit()
	case <-ctx.Done():
	}
	return s.close()
}

func (s *server) close() (err error) {
	folders := s.openFolders()
	closed := make(chan error, len(folders))
	for _, folder := range folders {
		go func() { closed <- folder.Workspace.Close() }()
	}
	deadline := time.After(exitDeadline)
	for range folders {
		select {
		case failure := <-closed:
			err = errors.Join(err, failure)
		case <-deadline:
			return event.Errorf(event.CodeFailed, "some work did not end within %s", exitDeadline)
		}
	}
	return err
}

// Initialize touches no store, catalog or network.
func (s *server) Initialize(_ context.Context, r sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	s.can.Store(&r.ClientCapabilities)
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "radian-lsp", Title: new("Radian"), Version: s.options.Version},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

// refusal is an error as the client gets it: the message for people, and our code in its data.
func refusal(err error) error {
	if err == nil {
		return nil
	}
	const invalidParams, internalError, resourceNotFound = -32602, -32603, -32002
	number, code := internalError, event.CodeOf(err)
	switch code {
	case event.CodeUsage, event.CodeUnknownCommand, event.CodeTooLarge:
		number = invalidParams
	case event.CodeNotFound:
		number = resourceNotFound
	}
	return sdk.NewRequestError(number, err.Error(), event.Error{Code: code})
}

// The SDK's interface wants these, though Initialize offers none of them.

func (*server) Authenticate(context.Context, sdk.AuthenticateRequest) (none sdk.AuthenticateResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (*server) Logout(context.Context, sdk.LogoutRequest) (none sdk.LogoutResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*server) DeleteSession(context.Context, sdk.DeleteSessionRequest) (none sdk.DeleteSessionResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}

func (*server) SetSessionMode(context.Context, sdk.SetSessionModeRequest) (none sdk.SetSessionModeResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetMode)
}

func (*server) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (none sdk.SetSessionConfigOptionResponse, _ error) {
	return none, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}
