package server

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// The codes that LSP adds to JSON-RPC's.
const (
	codeCancelled jsonrpc2.Code = -32800
	codeFailed    jsonrpc2.Code = -32803
)

// A request is one call from the editor, with its place in the line of inputs.
type request struct {
	params []byte
	*ticket
}

// handle runs on the reader, in the order of the wire. A notification runs to
// its end there, and can never end the connection. A request takes its place in
// line, and then lets the reader go on.
func (s *server) handle(ctx context.Context, message *jsonrpc2.Request) (any, error) {
	method := message.Method()
	if !message.IsCall() {
		if err := event.Survive(func() error { return s.notified(method, message.Params()) }); err != nil {
			log.Printf("%s: %v", method, err)
		}
		return nil, nil
	}
	if method == protocol.MethodInitialize {
		return s.initialize(message.Params())
	}
	r := request{ticket: s.line.join()}
	defer r.leave()
	// The library reuses the request's context, and a context derived from it
	// crashes the process later. Its own CancelHandler derives one.
	pooled := ctx
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	s.cancels.Store(message.ID(), cancel)
	defer s.cancels.Delete(message.ID())
	jsonrpc2.Async(pooled)
	method, r.params = message.Method(), message.Params() // Async has made copies

	var result any
	err := event.Survive(func() (err error) {
		result, err = s.requested(ctx, method, r)
		return err
	})
	if err != nil {
		return nil, wireError(ctx, err)
	}
	encoded, err := encode(result)
	return encoded, err
}

func (s *server) requested(ctx context.Context, method string, r request) (any, error) {
	switch {
	case !s.ready.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case s.shuttingDown.Load():
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shutting down")
	}
	switch method {
	case protocol.MethodShutdown:
		return s.shutdown(ctx, r)
	case protocol.MethodWorkspaceExecuteCommand:
		return s.executeCommand(ctx, r)
	case event.MethodOpen:
		return inOrder(ctx, r, s.open)
	case event.MethodHistory:
		return inOrder(ctx, r, s.history)
	case event.MethodDraft:
		return inOrder(ctx, r, s.draft)
	case event.MethodClose:
		return inOrder(ctx, r, s.close)
	case event.MethodComplete:
		return inOrder(ctx, r, func(ctx context.Context, p event.TextParams) (any, error) {
			r.leave()
			return s.complete(ctx, p)
		})
	}
	switch {
	case s.rich:
	case method == protocol.MethodTextDocumentCodeAction:
		return atOnce(ctx, r, s.plain.CodeActions)
	case method == protocol.MethodTextDocumentCompletion:
		return atOnce(ctx, r, s.plain.Complete)
	}
	return nil, jsonrpc2.NewError(jsonrpc2.MethodNotFound, "unknown method "+method)
}

func (s *server) notified(method string, params []byte) error {
	if s.ready.Load() && !s.rich {
		defer s.plain.Notified(method, params)
	}
	switch {
	case method == protocol.MethodExit && s.shuttingDown.Load():
		s.exit(nil)
	case method == protocol.MethodExit:
		s.exit(ErrNoShutdown)
	case method == protocol.MethodCancelRequest:
		if cancel, running := s.cancels.Load(idIn(params)); running {
			cancel.(context.CancelFunc)()
		}
	case !s.ready.Load():
	case method == protocol.MethodInitialized:
		s.pullSettings()
	case method == protocol.MethodWorkspaceDidChangeConfiguration:
		return s.settingsChanged(params)
	case method == protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return s.foldersChanged(params)
	default:
		return s.documentNotified(method, params)
	}
	return nil
}

// inOrder runs a handler once the inputs before it are admitted.
func inOrder[P any](ctx context.Context, r request, handler func(context.Context, P) (any, error)) (any, error) {
	var params P
	if err := decode(r.params, &params); err != nil {
		return nil, err
	}
	if err := r.wait(ctx); err != nil {
		return nil, err
	}
	return handler(ctx, params)
}

// atOnce runs a handler that neither waits for inputs nor holds them up.
func atOnce[P any](ctx context.Context, r request, handler func(context.Context, P) (any, error)) (any, error) {
	r.leave()
	var params P
	if err := decode(r.params, &params); err != nil {
		return nil, err
	}
	return handler(ctx, params)
}

// decode reads one of our own types. Lua writes an empty object as [].
func decode(data []byte, into any) error {
	if text := string(data); text == "" || text == "[]" {
		return nil
	}
	if err := json.Unmarshal(data, into, lenient); err != nil {
		return invalidParams(err)
	}
	return nil
}

func invalidParams(cause error) error {
	text := cause.Error()
	if wrong, ok := errors.AsType[*json.SemanticError](cause); ok && wrong.GoType != nil {
		text = fmt.Sprintf("the value at %q has the wrong type; it must be a %s", wrong.JSONPointer, wrong.GoType.Kind())
	}
	return &jsonrpc2.Error{Code: jsonrpc2.InvalidParams, Message: "invalid arguments: " + text, Data: []byte(`{"code":"usage"}`)}
}

func encode(value any) (jsonrpc2.RawMessage, error) { return json.Marshal(value, lenient) }

func wireError(ctx context.Context, err error) error {
	if wire, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return wire
	}
	if ctx.Err() != nil {
		return jsonrpc2.NewError(codeCancelled, "cancelled")
	}
	data, _ := encode(event.Error{Code: event.CodeOf(err)})
	return &jsonrpc2.Error{Code: codeFailed, Message: err.Error(), Data: data}
}
