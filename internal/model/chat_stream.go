package model

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func (chat) decoder(a *answer) decoder { return &chatDecoder{answer: a} }

type chatDecoder struct {
	*answer
	chunk   chatChunk // reused, to spare the collector
	details []object
}

type chatChunk struct {
	Choices []struct {
		Delta  chatDelta `json:"delta"`
		Finish string    `json:"finish_reason"`
		Error  any       `json:"error"`
	} `json:"choices"`
	Usage   *chatUsage `json:"usage"`
	Timings struct {
		Cached int `json:"cache_n"`
	} `json:"timings"`
	Error any `json:"error"`
}

type chatDelta struct {
	Content          any        `json:"content"`
	Refusal          string     `json:"refusal"`
	ReasoningContent string     `json:"reasoning_content"`
	Reasoning        string     `json:"reasoning"`
	ReasoningText    string     `json:"reasoning_text"`
	Details          []object   `json:"reasoning_details"`
	Calls            []chatCall `json:"tool_calls"`
}

type chatCall struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string `json:"name"`
		Arguments any    `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content"`
}

type chatUsage struct {
	Prompt        int `json:"prompt_tokens"`
	Completion    int `json:"completion_tokens"`
	Total         int `json:"total_tokens"`
	CacheHits     int `json:"prompt_cache_hit_tokens"`
	Cached        int `json:"cached_tokens"`
	PromptDetails struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	Cost any `json:"cost"`
}

func (d *chatDecoder) decode(name string, data []byte) error {
	if string(data) == "[DONE]" {
		d.over = true
		return nil
	}
	d.chunk = chatChunk{Choices: d.chunk.Choices[:0]}
	err := unmarshal(data, &d.chunk)
	switch {
	case name == "error" || d.chunk.Error != nil:
		return reported(data)
	case err != nil && (name == "" || name == "message"):
		return err
	}
	d.count(d.chunk.Usage)
	if len(d.chunk.Choices) == 0 {
		return nil
	}
	choice := &d.chunk.Choices[0]
	if choice.Error != nil {
		return reported(marshal(choice.Error))
	}
	d.reasoning(&choice.Delta)
	d.content(TextPart, choice.Delta.Content)
	if choice.Delta.Refusal != "" {
		d.refuse(d.reason + choice.Delta.Refusal)
	}
	for _, call := range choice.Delta.Calls {
		d.call(call)
	}
	return d.finish(choice.Finish)
}

// content takes a string, or Mistral's list of parts.
func (d *chatDecoder) content(kind PartKind, content any) {
	switch content := content.(type) {
	case string:
		d.say(kind, 0, content)
	case []any:
		for _, part := range content {
			part, _ := part.(object)
			d.content(kind, part["text"])
			d.content(ReasoningPart, part["thinking"])
		}
	}
}

func (d *chatDecoder) reasoning(delta *chatDelta) {
	field, text := "reasoning_content", delta.ReasoningContent
	if text == "" {
		field, text = "reasoning", delta.Reasoning
	}
	if text == "" {
		field, text = "reasoning_text", delta.ReasoningText
	}
	if text != "" {
		draft := d.at(ReasoningPart, 0)
		draft.replay.Field = field
		d.write(draft, text)
	}
	for _, detail := range delta.Details {
		if text == "" {
			d.content(ReasoningPart, detail["text"])
			d.content(ReasoningPart, detail["summary"])
		}
		if detail != nil {
			d.details = append(d.details, detail)
			for name, value := range detail {
				kept, _ := value.(string)
				d.size += len(name) + len(kept)
			}
		}
	}
}

func (d *chatDecoder) call(piece chatCall) {
	arguments, ok := piece.Function.Arguments.(string)
	if !ok && piece.Function.Arguments != nil {
		arguments = string(marshal(piece.Function.Arguments))
	}
	call := d.continued(piece, arguments)
	if call == nil {
		call = d.open(CallPart, *cmp.Or(piece.Index, new(0)))
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	if piece.Extra.Kind() == '{' {
		call.replay.Extra = piece.Extra
	}
	d.write(call, arguments)
}

// continued returns the call that a piece belongs to, or nil if it opens one.
func (d *chatDecoder) continued(piece chatCall, arguments string) *draft {
	named := piece.Function.Name != ""
	call := d.newest(CallPart, func(call *draft) bool {
		return (piece.Index == nil || call.index == *piece.Index) && (piece.ID == "" || call.id == piece.ID)
	})
	switch {
	case call == nil && !named && piece.ID == "":
		return d.newest(CallPart, func(*draft) bool { return true })
	case call != nil && named && strings.HasPrefix(arguments, "{") && jsontext.Value(call.text.String()).IsValid():
		// Where ids and indexes do not differ, a fresh start is all that marks the next call.
		return nil
	}
	return call
}

func (d *chatDecoder) finish(reason string) error {
	switch reason {
	case "":
		return nil
	case "length", "model_length":
		d.stop = Truncated
	case "content_filter", "sensitive", "refusal":
		d.refuse(cmp.Or(d.reason, "the provider's content filter stopped the answer"))
	case "model_context_window_exceeded":
		return &failure{cause: overflow, message: reason}
	case "error", "network_error", "insufficient_system_resource", "abort":
		return &failure{cause: interrupted, transient: true, message: "the finish reason is " + reason}
	}
	if d.details != nil {
		d.at(ReasoningPart, 0).replay.Details = marshal(joinDetails(d.details))
	}
	d.whole = true
	return nil
}

// joinDetails puts streamed pieces of reasoning_details together again: a
// signature holds only for the whole of its text.
func joinDetails(pieces []object) (details []object) {
	var text strings.Builder
	for _, piece := range pieces {
		kind, _ := piece["type"].(string)
		field := strings.TrimPrefix(kind, "reasoning.")
		if field != "text" && field != "summary" {
			details = append(details, piece)
			continue
		}
		if len(details) == 0 || !continues(details[len(details)-1], piece) {
			details = append(details, object{})
			text.Reset()
		}
		detail := details[len(details)-1]
		for name, value := range piece {
			if value != nil && value != "" {
				detail[name] = value
			}
		}
		more, _ := piece[field].(string)
		text.WriteString(more)
		detail[field] = text.String()
	}
	return details
}

func continues(detail, piece object) bool {
	was, _ := detail["index"].(float64)
	is, _ := piece["index"].(float64)
	text, _ := piece["text"].(string)
	kind, _ := piece["type"].(string)
	return detail["type"] == kind && was == is && (detail["signature"] == nil || text == "")
}

func (d *chatDecoder) count(u *chatUsage) {
	t := &d.tokens
	t.cached = cmp.Or(t.cached, d.chunk.Timings.Cached)
	if u == nil {
		return
	}
	t.input = cmp.Or(u.Prompt, t.input)
	// xAI counts reasoning in the total alone.
	t.output = cmp.Or(max(u.Completion, u.Total-t.input), t.output)
	t.cached = cmp.Or(u.PromptDetails.Cached, u.CacheHits, u.Cached, t.cached)
	t.written = cmp.Or(u.PromptDetails.Written, t.written)
	if cost, ok := u.Cost.(float64); ok {
		t.cost = cost
	}
}
