package model

import "slices"

// responses is OpenAI's Responses API, used without its stored state.
type responses struct{ bearer }

func (responses) path(string) string { return "responses" }

func (responses) encode(_ *client, m *Message) [][]byte {
	switch {
	case m.Role == Assistant:
		return responsesAnswer(m.Parts)
	case m.Role == User:
		return [][]byte{marshal(object{"type": "message", "role": "user", "content": responsesContent(m)})}
	case m.has(ImagePart):
		return [][]byte{marshal(object{"type": "function_call_output", "call_id": m.CallID, "output": responsesContent(m)})}
	}
	return [][]byte{marshal(object{"type": "function_call_output", "call_id": m.CallID, "output": m.paragraphs()})}
}

func responsesContent(m *Message) (content []object) {
	for _, part := range m.Parts {
		if part.Kind == ImagePart {
			content = append(content, object{"type": "input_image", "image_url": dataURL(part.Image), "detail": "auto"})
		} else {
			content = append(content, object{"type": "input_text", "text": part.Text})
		}
	}
	return content
}

// responsesAnswer keeps the API's pairing rule: a reasoning item needs the item
// that it led to, and an item that is sent with its id needs its reasoning.
func responsesAnswer(parts []Part) (items [][]byte) {
	var reasoning [][]byte
	paired := slices.ContainsFunc(parts, func(p Part) bool { return p.replay().Item != nil })
	for _, part := range parts {
		r := part.replay()
		if !paired {
			r.ItemID = ""
		}
		var item object
		switch part.Kind {
		case CallPart:
			item = object{"type": "function_call", "call_id": part.ID, "name": part.Name, "arguments": part.Args}
		case TextPart:
			item = responsesMessage(part.Text, r)
		default:
			if r.Item != nil {
				reasoning = append(reasoning, r.Item)
			}
			continue
		}
		setNonZero(item, "id", r.ItemID)
		items = append(append(items, reasoning...), marshal(item))
		reasoning = nil
	}
	return items
}

// responsesMessage has one of the API's two forms: that of its own output needs
// an id, and the one for any other text takes a string.
func responsesMessage(text string, r replay) object {
	item := object{"type": "message", "role": "assistant", "content": text}
	if r.ItemID != "" {
		item["status"], item["content"] = "completed", []object{{"type": "output_text", "text": text, "annotations": []object{}}}
	}
	setNonZero(item, "phase", r.Phase)
	return item
}

func (responses) request(c *client, r *Request, history []run) *body {
	fields := object{"model": c.id, "stream": true, "store": false}
	setNonZero(fields, "instructions", r.System)
	setNonZero(fields, "prompt_cache_key", r.CacheKey)
	setNonZero(fields, "max_output_tokens", c.info.MaxOutput)
	setTools(fields, r, func(t Tool) object {
		return object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Schema, "strict": false}
	})
	if c.reasons() && !c.refused(noEncryption) {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if level := c.level(r); level != "" {
		reasoning := object{"effort": effort(level)}
		if level != off && !c.refused(noSummaries) {
			reasoning["summary"] = "auto"
		}
		fields["reasoning"] = reasoning
	}
	b := newBody(fields, "input", len(history))
	for _, run := range history {
		b.add(run.values...)
	}
	return b.close()
}
