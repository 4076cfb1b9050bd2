package model

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

func TestARefusedFieldIsLeftOutFromThenOn(t *testing.T) {
	for _, c := range []struct{ protocol, level, field, complaint, instead string }{
		{"responses", "high", `"include"`, "Encrypted content is not supported with this model.", `"effort":"high"`},
		{"chat", "", `"max_tokens"`, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", `"max_completion_tokens":4000`},
		{"chat", "high", `"reasoning_effort"`, "Function tools with reasoning_effort are not supported for m. Please use /v1/responses instead.", `"max_tokens"`},
		{"anthropic", "low", `"thinking"`, "adaptive thinking is not supported on this model", `"max_tokens"`},
		{"anthropic", "off", `"thinking"`, `To turn thinking off on this model, send "thinking": {"type": "between_tools"}`, `"max_tokens"`},
	} {
		s := serve(t, scripted.Reply{When: c.field, Status: 400, Body: string(marshal(object{"error": object{"message": c.complaint}}))}, fine, fine)
		client := connect(t, s, c.protocol, settings.Provider{MaxOutput: 4000})
		for range 2 {
			if _, err := client.Stream(t.Context(), &Request{Messages: []*Message{Say(User, "hi")}, Thinking: c.level}, func(Progress) {}); err != nil {
				t.Fatalf("%s: %v", c.complaint, err)
			}
			wantText(t, last(s), "!"+c.field, c.instead)
		}
		if len(s.Requests()) != 3 {
			t.Errorf("%s: %d requests", c.complaint, len(s.Requests()))
		}
	}
}

func TestARefusalThatStaysEndsAfterOneMoreRequest(t *testing.T) {
	for _, complaint := range []string{"Encrypted content is not supported", "Use 'max_completion_tokens'", "No reasoning.summary", "No reasoning_effort", "Invalid image"} {
		s := serve(t, scripted.Reply{Status: 400, Body: complaint, Repeat: true})
		request, told := &Request{Messages: []*Message{{Role: User, Parts: []Part{picture}}}, Thinking: "high"}, 0
		_, err := connect(t, s, "responses", settings.Provider{}).Stream(t.Context(), request, func(p Progress) {
			if p.Retry != "" {
				told++
			}
		})
		if wantError(t, err, complaint); len(s.Requests()) != 2 || told != 1 {
			t.Errorf("%s: %d requests, and the user was told %d times", complaint, len(s.Requests()), told)
		}
	}
}

func TestAnAnswerWithoutItsIDIsSentAsAString(t *testing.T) {
	said := Part{Kind: TextPart, Text: "Looking.", Replay: replay{ItemID: "msg_1", Phase: "commentary"}.stored()}
	thought := Part{Kind: ReasoningPart, Replay: replay{Item: []byte(`{"type":"reasoning"}`)}.stored()}
	for want, parts := range map[string][]Part{
		`{"content":"Looking.","phase":"commentary","role":"assistant","type":"message"}`:                   {said},
		`"type":"output_text"}],"id":"msg_1","phase":"commentary","role":"assistant","status":"completed",`: {thought, said},
	} {
		history := []*Message{Say(User, "hi"), {Role: Assistant, Model: "p/m", Parts: parts}, Say(User, "more")}
		wantText(t, requestOf(t, offline(t, "responses", "p/m", ""), &Request{Messages: history}), want)
	}
}

func TestAWaitIsReadFromAnErrorInAStream(t *testing.T) {
	for message, want := range map[string]time.Duration{
		"Rate limit reached. Please try again in 11.054s. Visit the docs.": 11054 * time.Millisecond,
		"Please try again in 28ms.":                                        28 * time.Millisecond,
		"Rate limit is exceeded. Try again in 35 seconds.":                 35 * time.Second,
		"Please try again in a while.":                                     0,
	} {
		if f := reported(marshal(object{"code": "rate_limit_exceeded", "message": message})); f.wait != want || !f.transient {
			t.Errorf("%s: %+v", message, f)
		}
	}
}

func TestEachImageCodeOfAFailedResponseDropsTheImage(t *testing.T) {
	for _, code := range []string{"invalid_image", "image_too_large", "image_too_small", "image_parse_error", "image_content_policy_violation", "image_file_too_large", "unsupported_image_media_type", "empty_image_file"} {
		s := serve(t, scripted.Reply{Error: &scripted.Failure{Type: code, Message: "No."}}, fine)
		if _, _, err := ask(t, connect(t, s, "responses", settings.Provider{}), &Message{Role: User, Parts: []Part{picture}}); err != nil {
			t.Errorf("%s: %v", code, err)
		}
		wantText(t, last(s), "!"+pictureBase64)
	}
}

// Opening a hosted model sends nothing.
func TestWhichProtocolOpenAIsVariableGets(t *testing.T) {
	for _, c := range []struct {
		url, model string
		set, want  settings.Protocol
	}{
		{"https://gateway.invalid/v1", "gpt-5", "", "responses"},
		{"https://gateway.invalid/v1", "qwen", "", "chat"},
		{"https://gateway.invalid/v1", "gpt-next", "responses", "responses"},
		{"https://eu.api.openai.com/v1", "gpt-next", "", "responses"},
	} {
		t.Setenv("OPENAI_BASE_URL", c.url)
		if got := mustOpen(t, providers("openai", settings.Provider{Protocol: c.set}), "openai/"+c.model); got.Protocol != c.want || got.protocol != protocols[c.want] {
			t.Errorf("%+v speaks %s", c, got.Protocol)
		}
	}
}

func TestGeminiFinishesThatAreNoRefusal(t *testing.T) {
	s := serve(t, scripted.Reply{Finish: "UNEXPECTED_TOOL_CALL"}, scripted.Reply{Finish: "MISSING_THOUGHT_SIGNATURE"})
	_, retries, err := ask(t, connect(t, s, "gemini", settings.Provider{}))
	wantText(t, fmt.Sprint(retries), "asking once more")
	if !errors.Is(err, ErrUnbound) {
		t.Errorf("got %v", err)
	}
}
