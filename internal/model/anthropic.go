package model

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropic is Anthropic's Messages API.
type anthropic struct{}

func (anthropic) path(string) string { return "messages" }

func (anthropic) sign(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set("X-Api-Key", key)
	}
}

// encode gives content blocks, since one message of the API may hold several of ours.
func (anthropic) encode(_ *client, m *Message) [][]byte {
	var blocks []object
	for _, part := range m.Parts {
		if block := anthropicBlock(part); block != nil {
			blocks = append(blocks, block)
		}
	}
	if m.Role == Result {
		blocks = []object{{"type": "tool_result", "tool_use_id": m.CallID, "content": blocks, "is_error": m.Failed}}
	}
	return marshalEach(blocks)
}

func anthropicBlock(part Part) object {
	switch r := part.replay(); {
	case part.Kind == TextPart && part.Text != "":
		return object{"type": "text", "text": part.Text}
	case part.Kind == ImagePart:
		return object{"type": "image", "source": object{"type": "base64", "media_type": part.Image.MIME, "data": part.Image.Data}}
	case part.Kind == CallPart:
		return object{"type": "tool_use", "id": part.ID, "name": part.Name, "input": jsontext.Value(part.Args)}
	case r.Signature != "":
		return object{"type": "thinking", "thinking": part.Text, "signature": r.Signature}
	case r.Redacted != "":
		return object{"type": "redacted_thinking", "data": r.Redacted}
	}
	return nil
}

var anthropicOpeners = map[bool][]byte{
	false: []byte(`{"role":"user","content":[`),
	true:  []byte(`{"role":"assistant","content":[`),
}

func (p anthropic) request(c *client, r *Request, history []run) *body {
	b := newBody(p.fields(c, r), "messages", len(history))
	marks := cachePoints(history)
	for i, run := range history {
		// Results and what the user says after them share one message.
		answer := run.role == Assistant
		if i == 0 || answer || history[i-1].role == Assistant {
			b.open(anthropicOpeners[answer])
		}
		b.addRun(run, slices.Contains(marks, i), 0)
		if i == len(history)-1 || answer || history[i+1].role == Assistant {
			b.close()
		}
	}
	return b.close()
}

func (anthropic) fields(c *client, r *Request) object {
	fields := object{"model": c.id, "stream": true, "max_tokens": c.info.MaxOutput}
	if r.System != "" {
		fields["system"] = []jsontext.Value{marked(marshal(object{"type": "text", "text": r.System}), 0)}
	}
	setTools(fields, r, func(t Tool) object {
		return object{"name": t.Name, "description": t.Description, "input_schema": t.Schema}
	})
	// A budget must leave room for the answer.
	switch level, room := c.level(r), c.info.MaxOutput*3/4; {
	case level == "":
	case level == off:
		fields["thinking"] = object{"type": "disabled"}
	case c.quirks.adaptive:
		fields["thinking"] = object{"type": "adaptive", "display": "summarized"}
		fields["output_config"] = object{"effort": level}
	case room >= budgets["minimal"]:
		fields["thinking"] = object{"type": "enabled", "budget_tokens": min(budgets[level], room)}
	}
	return fields
}
