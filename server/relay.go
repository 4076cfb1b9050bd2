package server

import (
	"context"
	"log"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// relay passes the sessions' events on. Only it waits for a slow editor.
func (s *server) relay() {
	for s.ctx.Err() == nil {
		var batch []jsonrpc2.Message
		for _, e := range s.client.Feed.Next(s.ctx) {
			switch {
			case !s.rich:
				s.plain.Event(e)
			case e.Ask != nil:
				// The call that asks is shown before its question.
				_ = s.stream.send(batch...)
				batch = nil
				s.ask(e.Session, *e.Ask)
			case e.Withdrawn != "" && !s.withdraw(e.Session, e.Withdrawn):
			default:
				batch = append(batch, notification(e))
			}
		}
		_ = s.stream.send(batch...)
	}
}

func notification(e event.Event) jsonrpc2.Message {
	method, params := e.Notification()
	encoded, err := encode(params)
	if err != nil {
		log.Printf("%s: %v", method, err)
	}
	return jsonrpc2.NewNotification(method, encoded)
}

type questionKey struct{ session, id string }

// ask puts a question to the editor, in place of any earlier copy of it.
func (s *server) ask(session string, ask event.Ask) {
	s.withdraw(session, ask.ID)
	ctx, cancel := context.WithCancel(s.ctx)
	s.asking.Store(questionKey{session, ask.ID}, &cancel)
	go func() {
		defer cancel()
		var answer *event.Answer
		err := protocol.Call(ctx, s.conn, event.MethodAsk, event.AskParams{Session: session, Ask: ask}, &answer)
		if !s.asking.CompareAndDelete(questionKey{session, ask.ID}, &cancel) {
			return
		}
		if err != nil {
			log.Printf("%s: %v", event.MethodAsk, err)
			answer = nil
		}
		if agent := s.workspace.Agent(session); agent != nil {
			agent.Answer(ask.ID, answer)
		}
	}()
}

// withdraw cancels the request that carries a question, and reports whether there was one.
func (s *server) withdraw(session, id string) bool {
	cancel, found := s.asking.LoadAndDelete(questionKey{session, id})
	if found {
		(*cancel.(*context.CancelFunc))()
	}
	return found
}
