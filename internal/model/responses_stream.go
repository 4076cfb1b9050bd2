package model

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func (responses) decoder(a *answer) decoder { return &responsesDecoder{answer: a} }

type responsesDecoder struct {
	*answer
	event responsesEvent
}

type responsesEvent struct {
	Type     string         `json:"type"`
	Index    int            `json:"output_index"`
	Delta    string         `json:"delta"`
	Summary  int            `json:"summary_index"`
	Item     jsontext.Value `json:"item"`
	Response *struct {
		Error      jsontext.Value `json:"error"`
		Incomplete struct {
			Reason string `json:"reason"`
		} `json:"incomplete_details"`
		Usage struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached  int `json:"cached_tokens"`
				Written int `json:"cache_write_tokens"`
			} `json:"input_tokens_details"`
		} `json:"usage"`
	} `json:"response"`
}

type responsesItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Phase     string          `json:"phase"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Encrypted string          `json:"encrypted_content"`
	Content   []responsesText `json:"content"`
	Summary   []responsesText `json:"summary"`
}

type responsesText struct {
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

// summaryBreak keeps the heading of one part of a summary off the end of the last.
const summaryBreak = "\n\n"

func (d *responsesDecoder) decode(name string, data []byte) error {
	d.event = responsesEvent{}
	e := &d.event
	err := unmarshal(data, e)
	switch kind := cmp.Or(e.Type, name); kind {
	case "response.output_text.delta":
		d.say(TextPart, e.Index, e.Delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		d.say(ReasoningPart, e.Index, e.Delta)
	case "response.reasoning_summary_part.added":
		if e.Summary > 0 {
			d.say(ReasoningPart, e.Index, summaryBreak)
		}
	case "response.function_call_arguments.delta":
		d.say(CallPart, e.Index, e.Delta)
	case "response.output_item.added", "response.output_item.done":
		return cmp.Or(err, d.item(e, kind == "response.output_item.done"))
	case "response.completed", "response.incomplete", "response.failed":
		return cmp.Or(err, d.finish(e, kind))
	default:
		return otherEvent(kind, data, err)
	}
	return err
}

var responsesKinds = map[string]PartKind{"message": TextPart, "reasoning": ReasoningPart, "function_call": CallPart}

func (d *responsesDecoder) item(e *responsesEvent, done bool) error {
	var item responsesItem
	err := unmarshal(e.Item, &item)
	kind, known := responsesKinds[item.Type]
	if !known {
		return nil
	} else if err != nil {
		return err
	}
	if !done {
		added := d.open(kind, e.Index)
		added.id, added.name = item.CallID, item.Name
		return nil
	}
	// llama.cpp numbers no item, so its calls differ by id alone.
	part := d.newest(kind, func(part *draft) bool { return part.index == e.Index && part.id == item.CallID })
	if part == nil {
		part = d.at(kind, e.Index)
	}
	part.id, part.name = item.CallID, item.Name
	part.replay = replay{Phase: item.Phase}
	const longestID = 64
	if kind != ReasoningPart && len(item.ID) <= longestID {
		part.replay.ItemID = item.ID
	}
	// Reasoning with no content is a reference to state that we asked the server not to keep.
	if kind == ReasoningPart && (item.Encrypted != "" || len(item.Content) > 0) {
		part.replay.Item = e.Item
	}
	d.settle(part, cmp.Or(item.Arguments, d.join(item.Content, ""), d.join(item.Summary, summaryBreak)))
	return nil
}

func (d *responsesDecoder) join(parts []responsesText, separator string) string {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Text)
		if part.Refusal != "" {
			d.refuse(part.Refusal)
		}
	}
	return strings.Join(texts, separator)
}

// settle makes the finished item's text the draft's, and shows what deltas left out.
func (d *responsesDecoder) settle(part *draft, text string) {
	if rest, ok := strings.CutPrefix(text, part.text.String()); ok {
		d.write(part, rest)
	} else if text != "" {
		part.text.Reset()
		part.text.WriteString(text)
	}
}

func (d *responsesDecoder) finish(e *responsesEvent, kind string) error {
	r := e.Response
	if r == nil {
		return &failure{cause: interrupted, transient: true, message: kind + " holds no response"}
	}
	d.tokens = tokens{input: r.Usage.Input, cached: r.Usage.Details.Cached, written: r.Usage.Details.Written, output: r.Usage.Output}
	switch {
	case r.Error.Kind() == '{':
		return reported(r.Error)
	case kind == "response.failed":
		return &failure{cause: overloaded, transient: true, message: "the response failed"}
	case r.Incomplete.Reason == "content_filter":
		d.refuse("the provider's content filter stopped the answer")
	case kind == "response.incomplete" || r.Incomplete.Reason != "":
		d.stop = Truncated
	}
	d.whole, d.over = true, true
	return nil
}
