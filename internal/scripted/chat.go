package scripted

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

var chat = protocol{
	check: checkChat,
	opening: func(s *stream, r *Reply) {
		s.chunk(object{"role": "assistant"}, nil)
		for _, word := range words(r.Think) {
			s.chunk(object{"reasoning_content": word}, nil)
		}
		for _, delta := range r.deltas() {
			s.chunk(object{"content": delta}, nil)
		}
	},
	calls: func(s *stream, _ *Reply, calls []Call) {
		for i, call := range calls {
			s.chunk(object{"tool_calls": []object{{"index": i, "id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
			for _, half := range halves(call.Raw) {
				s.chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": half}}}}, nil)
			}
		}
	},
	finish: func(s *stream, r *Reply, u Usage) {
		reason := cmp.Or(strings.Replace(r.Finish, "refusal", "content_filter", 1), "stop")
		if r.Finish == "" && len(r.Calls) > 0 {
			reason = "tool_calls"
		}
		s.chunk(object{}, reason)
		s.data(object{"choices": []object{}, "usage": object{
			"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
			"prompt_tokens_details": object{"cached_tokens": u.Cached},
		}})
		s.WriteString("data: [DONE]\n\n")
	},
	fail: func(s *stream, f *Failure) { s.data(object{"error": f}) },
}

func (s *stream) chunk(delta object, finish any) {
	s.data(object{
		"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "created": 1, "model": "scripted",
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
	})
}

func checkChat(body []byte) error {
	var request struct {
		Model string `json:"model"`
		Tools []struct {
			Function named `json:"function"`
		} `json:"tools"`
		Messages []struct {
			Role    string `json:"role"`
			Content any    `json:"content"`
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID       string `json:"id"`
				Function struct {
					Name      string `json:"name"`
					Arguments string `json:"arguments"`
				} `json:"function"`
			} `json:"tool_calls"`
		} `json:"messages"`
	}
	l := ledger{err: json.Unmarshal(body, &request)}
	l.require(request.Model != "" && len(request.Messages) > 0, "model and messages are required")
	l.require(request.Tools == nil || len(request.Tools) > 0 && len(request.Tools) <= 128, "tools must have from 1 to 128 entries")
	for _, tool := range request.Tools {
		l.name(tool.Function.Name)
	}
	for i, m := range request.Messages {
		l.require(m.Role == "user" || !hasPart(m.Content, "image_url"), "messages[%d]: only the user may send an image", i)
		l.require(!blank(m.Content) || len(m.Calls) > 0, "messages[%d] has empty content", i)
		if m.Role == "tool" {
			l.result(m.CallID)
			continue
		}
		_ = l.settle()
		for _, call := range m.Calls {
			l.require(len(call.ID) <= 40, "the tool call id %q is longer than 40 characters", call.ID)
			l.name(call.Function.Name)
			l.call(call.ID, []byte(call.Function.Arguments))
		}
	}
	return l.settle()
}

// hasPart reports whether content is a list with a part of this type.
func hasPart(content any, kind string) bool {
	parts, _ := content.([]any)
	return slices.ContainsFunc(parts, func(part any) bool {
		fields, _ := part.(object)
		return fields["type"] == kind
	})
}

// blank reports whether content, a string or a list of parts, is or holds blank text.
func blank(content any) bool {
	switch content := content.(type) {
	case string:
		return strings.TrimSpace(content) == ""
	case []any:
		for _, part := range content {
			if part, _ := part.(object); part["text"] != nil && blank(part["text"]) {
				return true
			}
		}
		return len(content) == 0
	}
	return true
}
