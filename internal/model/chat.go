package model

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// chat is OpenAI's Chat Completions, which nearly every server speaks.
type chat struct{ bearer }

func (chat) path(string) string { return "chat/completions" }

type chatMessage struct {
	Role             string         `json:"role"`
	CallID           string         `json:"tool_call_id,omitzero"`
	Calls            []object       `json:"tool_calls,omitzero"`
	ReasoningContent string         `json:"reasoning_content,omitzero"`
	Reasoning        string         `json:"reasoning,omitzero"`
	ReasoningText    string         `json:"reasoning_text,omitzero"`
	Details          jsontext.Value `json:"reasoning_details,omitzero"`
	// Content comes last, where a cache mark can be put into it.
	Content any `json:"content,omitzero"`
}

func (chat) encode(c *client, m *Message) [][]byte {
	out := chatMessage{Role: string(m.Role)}
	switch m.Role {
	case Assistant:
		out.setAnswer(c, m)
	case Result:
		out.Role, out.CallID, out.Content = "tool", m.CallID, chatContent(c, m)
	default:
		out.Content = chatContent(c, m)
	}
	return [][]byte{marshal(out)}
}

// chatContent is a string where one will do, since some servers take nothing else.
func chatContent(c *client, m *Message) any {
	if !m.has(ImagePart) && !c.quirks.cacheMarks {
		return m.paragraphs()
	}
	var parts []object
	for _, part := range m.Parts {
		if part.Kind == ImagePart {
			parts = append(parts, object{"type": "image_url", "image_url": object{"url": dataURL(part.Image)}})
		} else {
			parts = append(parts, object{"type": "text", "text": part.Text})
		}
	}
	return parts
}

func (out *chatMessage) setAnswer(c *client, m *Message) {
	if text := m.paragraphs(); text != "" {
		out.Content = text
	}
	for _, part := range m.Parts {
		r := part.replay()
		switch {
		case part.Kind == CallPart:
			call := object{"id": part.ID, "type": "function", "function": object{"name": part.Name, "arguments": part.Args}}
			if r.Extra != nil {
				call["extra_content"] = r.Extra
			} else if c.quirks.signedCalls && out.Calls == nil {
				call["extra_content"] = object{"google": object{"thought_signature": unsignedCall}}
			}
			out.Calls = append(out.Calls, call)
		case r.Details != nil:
			out.Details = r.Details
		case r.Field == "reasoning_content":
			out.ReasoningContent += part.Text
		case r.Field == "reasoning":
			out.Reasoning += part.Text
		case r.Field == "reasoning_text":
			out.ReasoningText += part.Text
		}
	}
	if c.quirks.needsReasoning {
		out.ReasoningContent = cmp.Or(out.ReasoningContent, " ")
	}
}

func (p chat) request(c *client, r *Request, history []run) *body {
	b := newBody(p.fields(c, r), "messages", len(history))
	const depth = len("]}") // A mark goes on the last part of the content.
	if r.System != "" {
		system := marshal(chatMessage{Role: "system", Content: chatContent(c, Say(User, r.System))})
		b.addRun(run{values: [][]byte{system}}, c.quirks.cacheMarks, depth)
	}
	marks := cachePoints(history)
	for i, run := range history {
		if c.quirks.mistral && run.role == User && i > 0 && history[i-1].role == Result {
			b.add(marshal(chatMessage{Role: "assistant", Content: "Noted."}))
		}
		b.addRun(run, c.quirks.cacheMarks && slices.Contains(marks, i), depth)
	}
	return b.close()
}

func (chat) fields(c *client, r *Request) object {
	fields := object{"model": c.id, "stream": true, "stream_options": object{"include_usage": true}}
	setTools(fields, r, func(t Tool) object {
		return object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.Schema}}
	})
	if c.quirks.openAI {
		fields["store"] = false // For a new account, OpenAI keeps the conversation unless told not to.
		setNonZero(fields, "prompt_cache_key", r.CacheKey)
	}
	limit := "max_tokens"
	if c.quirks.openAI || c.refused(oldLimit) {
		limit = "max_completion_tokens"
	}
	setNonZero(fields, limit, c.info.MaxOutput)
	if level := c.level(r); level != "" {
		setChatThinking(fields, c, level)
	}
	return fields
}

func setChatThinking(fields object, c *client, level string) {
	on := level != off
	switch c.quirks.thinking {
	case reasoningEffort:
		fields["reasoning_effort"] = effort(level)
	case reasoningObject:
		fields["reasoning"] = object{"effort": effort(level)}
	case thinkingType:
		fields["thinking"] = object{"type": map[bool]string{true: "enabled", false: "disabled"}[on]}
		if on && c.graded {
			fields["reasoning_effort"] = level
		}
	case enableThinking:
		fields["enable_thinking"] = on
		if on && c.graded {
			fields["reasoning_effort"] = level
		} else if on {
			fields["thinking_budget"] = budgets[level]
		}
	case templateArgument:
		fields["chat_template_kwargs"] = object{"enable_thinking": on}
		if on {
			fields["reasoning_effort"] = level
		}
	}
}
