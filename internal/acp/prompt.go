package acp

import (
	"context"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

// Prompt runs one line, and all that it sets going, to its end. The SDK ends ctx
// on session/cancel, and when another prompt comes for the same session.
func (s *server) Prompt(ctx context.Context, r sdk.PromptRequest) (response sdk.PromptResponse, _ error) {
	t, err := s.thread(r.SessionId)
	if err != nil {
		return response, refusal(err)
	}
	text, attachments, err := readPrompt(t.agent().Folder.Path, r.Prompt)
	if err != nil {
		return response, refusal(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.line.Lock()
	defer t.line.Unlock()
	t.cancelling.Lock()
	t.abandon = cancel
	t.cancelling.Unlock()
	if ctx.Err() == nil && t.ctx.Err() == nil {
		err = t.prompt(ctx, text, attachments)
	}
	if ctx.Err() != nil || t.ctx.Err() != nil {
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	}
	return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, refusal(err)
}

// Cancel also stops what runs outside any prompt, such as a turn of /loop.
func (s *server) Cancel(_ context.Context, r sdk.CancelNotification) error {
	if t, err := s.thread(r.SessionId); err == nil {
		t.cancel()
	}
	return nil
}

func (t *thread) cancel() {
	t.cancelling.Lock()
	defer t.cancelling.Unlock()
	if t.abandon != nil {
		t.abandon()
	}
	t.typed.Store(nil)
	for _, what := range []session.Activity{session.Turn, session.Btw, session.Shell} {
		t.agent().Cancel(what, "")
	}
}

func (t *thread) prompt(ctx context.Context, text string, attachments []command.Attachment) error {
	t.do(t.view.begin)
	result, err := t.input(ctx, text, attachments)
	if event.CodeOf(err) == event.CodeDeclined {
		result.Text, err = err.Error(), nil
	}
	if next := t.client.Workspace.Agent(result.Session); next != nil && next != t.agent() {
		t.moveTo(next)
	}
	if result.Text != "" || result.Data != nil {
		t.do(func() { t.view.result(result) })
	}
	if err == nil {
		t.await(ctx)
	}
	// Skills and prompts come with the trust and the servers of the first turn, or with a command.
	if !t.prompted || command.Parse(text).Kind == command.CommandLine {
		t.prompted = true
		t.offerCommands()
	}
	failure := make(chan error, 1)
	t.do(func() { failure <- t.view.failure })
	if err == nil && len(failure) > 0 {
		err = <-failure
	}
	return err
}

// input runs a line, unless it is a message that a question waits for.
func (t *thread) input(ctx context.Context, text string, attachments []command.Attachment) (result event.Result, err error) {
	q, line := t.typed.Load(), command.Parse(text)
	answers := q != nil && line.Kind == command.MessageLine
	if answers && len(attachments) == 0 && t.answer(q, q.Typed(line.Text)) {
		return result, nil
	}
	result, err = t.client.Input(ctx, command.Request{Session: t.agent().ID(), Attachments: attachments}, text)
	if answers && err == nil {
		t.answer(q, q.Typed(line.Text)) // an answer holds no attachments, so they went ahead as a steer
	}
	return result, err
}

// await returns once nothing runs, or the user has an answer to type.
func (t *thread) await(ctx context.Context) {
	for cancelled := ctx.Done(); !t.agent().State().Settled(); {
		if ctx.Err() != nil {
			cancelled = nil
			t.cancel()
		} else if t.typed.Load() != nil {
			return
		}
		select {
		case <-t.stirred:
		case <-cancelled:
		case <-t.ctx.Done():
			return
		}
	}
}
