package session

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

const btwFrame = "The user asks a side question. Answer it briefly from what you already know. " +
	"Call no tool, and do not continue the task."

// A sideQuestion is the one that runs, or else the last. No record holds it.
type sideQuestion struct {
	question string
	answer   strings.Builder
	status   event.Status
	worker   *worker
}

// AskAside starts a side question, whose answer streams as [event.Btw].
func (s *Session) AskAside(m Message) error {
	return s.try(func() error {
		if s.btw.worker != nil {
			return event.Errorf(event.CodeBusy, "a side question is still being answered; wait for it or cancel it")
		}
		if s.ctx.Err() != nil {
			return ErrClosed
		}
		question := s.pend(m, asideLane)
		s.btw, s.dirty = sideQuestion{question: question.shown()}, true
		s.restartAside()
		s.btw.worker = s.spawn(func(ctx context.Context) {
			err := event.Survive(func() error { return s.answerAside(ctx, question.Message) })
			s.do(func() { s.endAside(ctx.Err() != nil, err) })
		})
		return nil
	})
}

// ReopenAside sends the last side answer again.
func (s *Session) ReopenAside() error {
	return s.try(func() error {
		if s.btw.question == "" {
			return event.Errorf(event.CodeUsage, "there is no side answer yet; ask with /btw <question>")
		}
		s.emit(event.Event{Btw: &event.Btw{Status: s.btw.status, Question: s.btw.question, Text: s.btw.answer.String()}})
		return nil
	})
}

func (s *Session) answerAside(ctx context.Context, question *model.Message) error {
	g, err := s.gearNow(ctx)
	if err != nil {
		return err
	}
	if err := s.afford(); err != nil {
		return err
	}
	// The tools stay in the request, since they are part of the cached prefix.
	var request *model.Request
	if err := s.preview(ctx, g, func(c *conversation) {
		c.add(entry{Message: question.WithParts(append(model.Say(model.User, asNews(btwFrame)+"\n").Parts, question.Parts...))})
		request, _ = c.request(s.host, g)
	}); err != nil {
		return err
	}
	answer := s.host.Mask().Writer(asideWriter{s})
	reply, err := g.client.Stream(ctx, request, func(p model.Progress) {
		if p.Retry != "" {
			answer = s.host.Mask().Writer(asideWriter{s})
			s.post(s.restartAside)
		}
		_, _ = io.WriteString(answer, p.Text)
	})
	_ = answer.Close()
	s.do(func() { s.spend(record{}, reply) })
	if err == nil && strings.TrimSpace(reply.Message.Text()) == "" {
		return errors.New("the model gave no answer; a side question cannot run tools, so ask it as a message")
	}
	return err
}

type asideWriter struct{ s *Session }

func (w asideWriter) Write(p []byte) (int, error) {
	if text := string(p); text != "" {
		w.s.post(func() { w.s.tellAside(event.Running, text) })
	}
	return len(p), nil
}

func (s *Session) restartAside() {
	s.btw.answer.Reset()
	s.btw.status = event.Running
	s.emit(event.Event{Btw: &event.Btw{Status: event.Running, Question: s.btw.question}})
}

func (s *Session) tellAside(status event.Status, text string) {
	s.btw.answer.WriteString(text)
	s.btw.status = status
	s.emit(event.Event{Btw: &event.Btw{Status: status, Text: text}})
}

func (s *Session) endAside(cancelled bool, err error) {
	s.btw.worker, s.dirty = nil, true
	switch {
	case cancelled:
		s.tellAside(event.Cancelled, "")
	case err != nil:
		s.btw.answer.Reset()
		s.tellAside(event.Failed, s.clean(err.Error()))
	default:
		s.tellAside(event.Done, "")
	}
}
