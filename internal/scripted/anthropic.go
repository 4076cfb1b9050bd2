package scripted

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var anthropic = protocol{
	check: checkAnthropic,
	opening: func(s *stream, r *Reply) {
		s.event("message_start", object{"message": object{
			"id": "msg_scripted", "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
			"usage": object{"input_tokens": 0, "output_tokens": 1},
		}})
		if r.Think != "" {
			s.event("content_block_start", object{"index": 0, "content_block": object{"type": "thinking", "thinking": "", "signature": ""}})
			s.blockDeltas(0, "thinking_delta", "thinking", words(r.Think)...)
			s.blockDeltas(0, "signature_delta", "signature", sign("anthropic", r.Think))
			s.event("content_block_stop", object{"index": 0})
		}
		if deltas := r.deltas(); deltas != nil {
			s.event("content_block_start", object{"index": r.textIndex(), "content_block": object{"type": "text", "text": ""}})
			s.blockDeltas(r.textIndex(), "text_delta", "text", deltas...)
			s.event("content_block_stop", object{"index": r.textIndex()})
		}
	},
	calls: func(s *stream, r *Reply, calls []Call) {
		for i, call := range calls {
			index := r.callIndex() + i
			s.event("content_block_start", object{"index": index, "content_block": object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}})
			s.blockDeltas(index, "input_json_delta", "partial_json", halves(call.Raw)...)
			s.event("content_block_stop", object{"index": index})
		}
	},
	finish: func(s *stream, r *Reply, u Usage) {
		reason := cmp.Or(map[string]string{"length": "max_tokens", "stop": "end_turn"}[r.Finish], r.Finish, "end_turn")
		if r.Finish == "" && len(r.Calls) > 0 {
			reason = "tool_use"
		}
		s.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{
			"input_tokens": u.Input - u.Cached, "cache_read_input_tokens": u.Cached, "output_tokens": u.Output,
		}})
		s.event("message_stop", object{})
	},
	fail: func(s *stream, f *Failure) { s.event("error", object{"error": f}) },
}

func (s *stream) blockDeltas(index int, kind, field string, pieces ...string) {
	for _, piece := range pieces {
		s.event("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
	}
}

type anthropicBlock struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	Thinking  string         `json:"thinking"`
	Signature string         `json:"signature"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	CallID    string         `json:"tool_use_id"`
	Content   any            `json:"content"`
	Mark      any            `json:"cache_control"`
}

func checkAnthropic(body []byte) error {
	var request struct {
		MaxTokens int `json:"max_tokens"`
		Thinking  struct {
			Type   string `json:"type"`
			Budget int    `json:"budget_tokens"`
		} `json:"thinking"`
		Tools    []named          `json:"tools"`
		System   []anthropicBlock `json:"system"`
		Messages []struct {
			Role    string           `json:"role"`
			Content []anthropicBlock `json:"content"`
		} `json:"messages"`
	}
	l := ledger{err: json.Unmarshal(body, &request)}
	l.require(request.MaxTokens > 0 && len(request.Messages) > 0, "max_tokens and messages are required")
	budget := request.Thinking.Budget
	l.require(request.Thinking.Type != "enabled" || budget >= 1024 && budget < request.MaxTokens, "budget_tokens is out of range")
	for _, tool := range request.Tools {
		l.name(tool.Name)
	}
	blocks := request.System
	for i, m := range request.Messages {
		l.require(m.Role == "user" || m.Role == "assistant", "messages.%d has the role %q", i, m.Role)
		l.require(len(m.Content) > 0, "messages.%d has empty content", i)
		if m.Role == "assistant" {
			_ = l.settle()
			l.require(i < len(request.Messages)-1, "the conversation must end with a user message")
		}
		for _, block := range m.Content {
			l.anthropicBlock(m.Role, block)
		}
		if m.Role == "user" {
			_ = l.settle()
		}
		blocks = append(blocks, m.Content...)
	}
	marks := 0
	for _, block := range blocks {
		if block.Mark != nil {
			marks++
			l.require(marks <= 4 && block.Type != "thinking", "cache_control is on a thinking block, or on more than 4")
		}
	}
	return l.settle()
}

func (l *ledger) anthropicBlock(role string, block anthropicBlock) {
	if role == "user" && block.Type != "tool_result" {
		_ = l.settle()
	}
	switch block.Type {
	case "text":
		l.require(!blank(block.Text), "text content blocks must not be blank")
	case "thinking":
		l.require(block.Signature == sign("anthropic", block.Thinking), "Invalid `signature` in `thinking` block")
	case "tool_use":
		l.name(block.Name)
		l.require(plain(block.ID), "the tool_use id %q does not match [a-zA-Z0-9_-]+", block.ID)
		l.call(block.ID, block.Input)
	case "tool_result":
		l.require(block.Content == nil || !blank(block.Content), "tool_result %s holds blank text", block.CallID)
		l.result(block.CallID)
	}
}
