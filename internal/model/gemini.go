package model

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// gemini is Google's generateContent API.
type gemini struct{}

// unsignedCall is the signature that Gemini accepts on a call that it did not make.
const unsignedCall = "skip_thought_signature_validator"

func (gemini) path(model string) string {
	return "models/" + url.PathEscape(strings.TrimPrefix(model, "models/")) + ":streamGenerateContent?alt=sse"
}

func (gemini) sign(header http.Header, key string) {
	if key != "" {
		header.Set("X-Goog-Api-Key", key)
	}
}

// encode gives parts, since the results of one step share one content.
func (gemini) encode(c *client, m *Message) [][]byte {
	if m.Role == Result {
		return [][]byte{marshal(object{"functionResponse": geminiResult(m)})}
	}
	var parts []object
	needsSignature := c.quirks.adaptive // only the first call of a step
	for _, part := range m.Parts {
		signature := part.replay().ThoughtSignature
		out := object{"text": part.Text}
		switch part.Kind {
		case ImagePart:
			out = geminiImage(part)
		case CallPart:
			out = object{"functionCall": object{"id": part.ID, "name": part.Name, "args": jsontext.Value(part.Args)}}
			if needsSignature {
				signature, needsSignature = cmp.Or(signature, unsignedCall), false
			}
		case ReasoningPart:
			if signature == "" {
				continue
			}
			out["thought"] = true
		}
		setNonZero(out, "thoughtSignature", signature)
		parts = append(parts, out)
	}
	return marshalEach(parts)
}

func geminiResult(m *Message) object {
	key := map[bool]string{false: "output", true: "error"}[m.Failed]
	result := object{"id": m.CallID, "name": m.Tool, "response": object{key: m.paragraphs()}}
	var images []object
	for _, part := range m.Parts {
		if part.Kind == ImagePart {
			images = append(images, geminiImage(part))
			result["parts"] = images
		}
	}
	return result
}

func geminiImage(part Part) object {
	return object{"inlineData": object{"mimeType": part.Image.MIME, "data": part.Image.Data}}
}

var geminiOpeners = map[bool][]byte{
	false: []byte(`{"role":"user","parts":[`),
	true:  []byte(`{"role":"model","parts":[`),
}

func (gemini) request(c *client, r *Request, history []run) *body {
	config := object{}
	setNonZero(config, "maxOutputTokens", c.info.MaxOutput)
	switch level := c.level(r); {
	case level == "":
	case c.quirks.adaptive:
		config["thinkingConfig"] = object{"includeThoughts": true, "thinkingLevel": strings.ToUpper(level)}
	default:
		config["thinkingConfig"] = object{"includeThoughts": level != off, "thinkingBudget": budgets[level]}
	}
	fields := object{"generationConfig": config}
	if r.System != "" {
		fields["systemInstruction"] = object{"role": "user", "parts": []object{{"text": r.System}}}
	}
	setTools(fields, r, func(t Tool) object {
		return object{"name": t.Name, "description": t.Description, "parametersJsonSchema": t.Schema}
	})
	if declarations, ok := fields["tools"]; ok {
		fields["tools"] = []object{{"functionDeclarations": declarations}}
	}
	b := newBody(fields, "contents", len(history))
	for _, run := range history {
		b.open(geminiOpeners[run.role == Assistant])
		b.add(run.values...)
		b.close()
	}
	return b.close()
}

func (gemini) decoder(a *answer) decoder { return &geminiDecoder{answer: a} }

type geminiDecoder struct {
	*answer
	chunk geminiChunk
}

type geminiChunk struct {
	Candidates []struct {
		Content struct {
			Parts []geminiPart `json:"parts"`
		} `json:"content"`
		Finish        string `json:"finishReason"`
		FinishMessage string `json:"finishMessage"`
	} `json:"candidates"`
	Feedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		Cached     int `json:"cachedContentTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
	Error any `json:"error"`
}

type geminiPart struct {
	Text      string `json:"text"`
	Thought   bool   `json:"thought"`
	Signature string `json:"thoughtSignature"`
	Call      *struct {
		ID   string         `json:"id"`
		Name string         `json:"name"`
		Args jsontext.Value `json:"args"`
	} `json:"functionCall"`
}

func (d *geminiDecoder) decode(_ string, data []byte) error {
	// The usage stays, since the last value of each count wins.
	d.chunk = geminiChunk{Candidates: d.chunk.Candidates[:0], Usage: d.chunk.Usage}
	if err := unmarshal(data, &d.chunk); err != nil {
		return err
	} else if d.chunk.Error != nil {
		return reported(data)
	}
	u := d.chunk.Usage
	d.tokens = tokens{input: u.Prompt, cached: u.Cached, output: u.Candidates + u.Thoughts}
	if reason := d.chunk.Feedback.BlockReason; reason != "" {
		d.refuse("the prompt was blocked: " + reason)
		d.whole = true
	}
	if len(d.chunk.Candidates) == 0 {
		return nil
	}
	candidate := &d.chunk.Candidates[0]
	for _, part := range candidate.Content.Parts {
		d.part(part)
	}
	switch candidate.Finish {
	case "", "FINISH_REASON_UNSPECIFIED":
		return nil
	case "STOP":
	case "MAX_TOKENS", "CONTINUATION":
		d.stop = Truncated
	case "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL":
		return &failure{cause: malformedCall, message: candidate.FinishMessage}
	case "MISSING_THOUGHT_SIGNATURE":
		return &failure{cause: unbound, message: candidate.Finish}
	default:
		d.refuse("the answer was stopped: " + candidate.Finish + " " + candidate.FinishMessage)
	}
	d.whole = true
	return nil
}

func (d *geminiDecoder) part(part geminiPart) {
	kind := TextPart
	if part.Thought {
		kind = ReasoningPart
	}
	switch last := len(d.drafts) - 1; {
	case part.Call != nil:
		call := d.open(CallPart, 0)
		call.id, call.name, call.replay.ThoughtSignature = part.Call.ID, part.Call.Name, part.Signature
		d.write(call, cmp.Or(string(part.Call.Args), "{}"))
	case part.Signature == "" && last >= 0 && d.drafts[last].kind == kind && d.drafts[last].replay.ThoughtSignature == "":
		d.write(d.drafts[last], part.Text)
	default:
		// A signed part is never joined with another.
		text := d.open(kind, 0)
		text.replay.ThoughtSignature = part.Signature
		d.write(text, part.Text)
	}
}
