// Package server is the LSP front end: the lifecycle, document sync, commands
// and the radian/* messages. Only it and package plain, its front end for editors
// with no plugin, know LSP types. It only translates: what a line does is decided
// by package command.
package server

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/server/plain"
)

// exitDeadline bounds the wait for sessions and their children to end.
const exitDeadline = 4 * time.Second

// ErrNoShutdown means that the editor said exit without asking for a shutdown first.
var ErrNoShutdown = errors.New("exit came without shutdown")

type server struct {
	options workspace.Options
	stream  *stream
	conn    jsonrpc2.Conn
	// ctx ends when the server should exit, and exit ends it with the reason.
	ctx  context.Context
	exit context.CancelCauseFunc

	// These are set by initialize, before ready is.
	workspace    *workspace.Workspace
	client       *command.Client
	capabilities protocol.ClientCapabilities
	// rich is true if the client takes the radian/* messages.
	rich bool
	// plain serves any other client, and is nil for a rich one.
	plain *plain.Front

	ready, shuttingDown atomic.Bool
	line                line
	// cancels holds the function that cancels each running request, by its id.
	cancels sync.Map
	// asking holds the function that withdraws each question, by session and id.
	asking sync.Map
}

// Serve speaks LSP until the editor says exit, closes its end or dies, or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options workspace.Options) error {
	s := &server{options: options, line: newLine()}
	s.ctx, s.exit = context.WithCancelCause(ctx)
	s.stream = newStream(in, out, func() { s.exit(nil) })
	s.conn = jsonrpc2.NewConn(s.stream, jsonrpc2.WithCodec(codec{}))
	s.conn.Go(context.WithoutCancel(ctx), s.handle)
	<-s.ctx.Done()

	// The connection is left as it is: closing it would wait for an editor that no longer reads.
	err := s.closeWorkspace()
	if cause := context.Cause(s.ctx); errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return err
}

func (s *server) closeWorkspace() error {
	if !s.ready.Load() {
		return nil
	}
	closed := make(chan error, 1)
	go func() {
		if !s.rich {
			s.plain.Close()
		}
		closed <- s.workspace.Close()
	}()
	select {
	case err := <-closed:
		return err
	case <-time.After(exitDeadline):
		return event.Errorf(event.CodeFailed, "some work did not end within %s", exitDeadline)
	}
}

// show tells the user of something that no request is waiting for.
func (s *server) show(kind protocol.MessageType, text string) {
	// Whoever calls may be the reader, which must not wait for the editor.
	go func() {
		_ = s.conn.Notify(s.ctx, protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: text})
	}()
}
