package model

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

func (anthropic) decoder(a *answer) decoder {
	return &anthropicDecoder{answer: a, given: map[*draft]string{}}
}

type anthropicDecoder struct {
	*answer
	event anthropicEvent
	fresh int // input tokens that the cache had no part in
	// given holds the arguments that came with the start of a call.
	given map[*draft]string
}

type anthropicEvent struct {
	Type  string `json:"type"`
	Index int    `json:"index"`
	Block *struct {
		anthropicPiece
		ID    string         `json:"id"`
		Name  string         `json:"name"`
		Input jsontext.Value `json:"input"`
		Data  string         `json:"data"`
	} `json:"content_block"`
	Delta struct {
		anthropicPiece
		JSON        string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
		StopDetails struct {
			Explanation string `json:"explanation"`
		} `json:"stop_details"`
	} `json:"delta"`
	Usage   *anthropicUsage `json:"usage"`
	Message struct {
		Usage *anthropicUsage `json:"usage"`
	} `json:"message"`
}

type anthropicPiece struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Thinking  string `json:"thinking"`
	Signature string `json:"signature"`
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Cached  int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (d *anthropicDecoder) decode(name string, data []byte) error {
	d.event = anthropicEvent{}
	e := &d.event
	err := unmarshal(data, e)
	switch kind := cmp.Or(e.Type, name); kind {
	case "content_block_start":
		d.start(e)
	case "content_block_delta":
		d.piece(e.Index, e.Delta.anthropicPiece)
		d.arguments(e.Index, e.Delta.JSON)
	case "message_start":
		d.count(e.Message.Usage)
	case "message_delta":
		d.count(e.Usage)
		return cmp.Or(err, d.finish(e))
	case "message_stop":
		for call, arguments := range d.given {
			if call.text.Len() == 0 && d.stop == Finished {
				d.write(call, arguments)
			}
		}
		d.whole, d.over = true, true
	default:
		return otherEvent(kind, data, err)
	}
	return err
}

func (d *anthropicDecoder) start(e *anthropicEvent) {
	switch {
	case e.Block == nil:
	case e.Block.Type == "tool_use":
		call := d.open(CallPart, e.Index)
		call.id, call.name, d.given[call] = e.Block.ID, e.Block.Name, string(e.Block.Input)
		d.size += len(e.Block.Input)
	case e.Block.Type == "redacted_thinking":
		d.open(ReasoningPart, e.Index).replay.Redacted = e.Block.Data
	default:
		d.piece(e.Index, e.Block.anthropicPiece)
	}
}

func (d *anthropicDecoder) piece(index int, p anthropicPiece) {
	d.say(TextPart, index, p.Text)
	d.say(ReasoningPart, index, p.Thinking)
	if p.Signature != "" {
		d.at(ReasoningPart, index).replay.Signature += p.Signature
	}
}

// arguments skips those of a tool that the server runs itself.
func (d *anthropicDecoder) arguments(index int, piece string) {
	if piece == "" {
		return
	}
	if call := d.newest(CallPart, func(call *draft) bool { return call.index == index }); call != nil {
		d.write(call, piece)
	}
}

func (d *anthropicDecoder) finish(e *anthropicEvent) error {
	switch reason := e.Delta.StopReason; reason {
	case "max_tokens":
		d.stop = Truncated
	case "refusal":
		d.refuse(cmp.Or(e.Delta.StopDetails.Explanation, "the model declined to answer"))
	case "model_context_window_exceeded":
		return &failure{cause: overflow, message: reason}
	}
	return nil
}

func (d *anthropicDecoder) count(u *anthropicUsage) {
	if u == nil {
		return
	}
	t := &d.tokens
	d.fresh = cmp.Or(u.Input, d.fresh)
	t.cached, t.written, t.output = cmp.Or(u.Cached, t.cached), cmp.Or(u.Written, t.written), cmp.Or(u.Output, t.output)
	t.input = d.fresh + t.cached + t.written
}
