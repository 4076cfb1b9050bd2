package session

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A request is a call as the model made it, before its arguments were made fit to store.
type request struct {
	call
	input jsontext.Value
	// fault says why it must not run.
	fault string
}

// A flow is one of a reply's two streams, reasoning or text, on its way to an item.
type flow struct {
	s    *Session
	kind event.Kind
	// pipe hides keys on the way in. It is nil until there is text.
	pipe io.WriteCloser
	// id and text belong to the owner.
	id   string
	text strings.Builder
}

func (f *flow) add(text string) {
	if f.pipe == nil {
		f.pipe = f.s.host.Mask().Writer(f)
	}
	_, _ = io.WriteString(f.pipe, text)
}

// Write takes the masked text.
func (f *flow) Write(p []byte) (int, error) {
	text := string(p)
	f.s.post(func() {
		if f.id == "" {
			f.id = f.s.newID()
			f.s.show(event.Item{ID: f.id, Kind: f.kind, Status: event.Running})
		}
		f.text.WriteString(text)
		f.s.grow(f.id, text)
	})
	return len(p), nil
}

func (f *flow) close() {
	if f.pipe != nil {
		_ = f.pipe.Close()
	}
}

// item returns the flow's item as it ends, if it has one or now needs one.
func (f *flow) item(status event.Status, whole string) []item {
	if f.id == "" && whole == "" {
		return nil
	}
	if f.id == "" {
		f.id = f.s.newID()
	}
	it := item{Item: event.Item{ID: f.id, Kind: f.kind, Status: status}}
	if whole == "" {
		it.Text = f.text.String()
	}
	return []item{it}
}

// An answer is a reply that is streaming in.
type answer struct{ reasoning, text *flow }

func (s *Session) newAnswer() answer {
	return answer{&flow{s: s, kind: event.KindReasoning}, &flow{s: s, kind: event.KindAssistant}}
}

func (a answer) close() {
	a.reasoning.close()
	a.text.close()
}

// abandon ends the items of an answer that will not be finished.
func (a answer) abandon(status event.Status) record {
	return record{Items: append(a.reasoning.item(status, ""), a.text.item(status, "")...)}
}

// stream sends a request, shows the answer as it comes, and records it.
func (t *turn) stream(ctx context.Context, next composed) (calls []request, err error) {
	s := t.s
	a := s.newAnswer()
	reply, err := t.gear.client.Stream(ctx, next.Request, func(p model.Progress) {
		switch {
		case p.Text != "":
			a.text.add(p.Text)
		case p.Reasoning != "":
			a.reasoning.add(p.Reasoning)
		case p.Retry != "":
			a.close()
			s.do(func() {
				s.keep(a.abandon(event.Failed))
				s.notice(event.Done, p.Retry)
			})
			a = s.newAnswer()
		}
	})
	a.close()
	s.do(func() {
		var r record
		switch {
		case err == nil:
			r, calls = t.accept(a, reply, next.weight)
		case ctx.Err() != nil:
			// The user has read this much, and may refer to it.
			r = a.abandon(event.Cancelled)
			if said := a.text.text.String(); strings.TrimSpace(said) != "" {
				r.Entry = &entry{Message: model.Say(model.Assistant, said)}
			}
		default:
			r = a.abandon(event.Failed)
		}
		s.spend(r, reply)
		if warning := warningAbout(reply, r); err == nil && warning != "" {
			s.notice(event.Done, warning)
		}
	})
	return calls, err
}

// accept returns the record of a whole reply, and its calls.
func (t *turn) accept(a answer, reply model.Reply, weight int) (r record, calls []request) {
	s := t.s
	var parts []model.Part
	for _, part := range reply.Message.Parts {
		part.Text, part.Args = s.clean(part.Text), s.clean(part.Args)
		if part.Kind != model.TextPart || strings.TrimSpace(part.Text) != "" || len(part.Replay) > 0 { // providers refuse blank text
			parts = append(parts, part)
		}
	}
	message := reply.Message.WithParts(parts)
	r.Items = append(a.reasoning.item(event.Done, reasoningOf(message)), a.text.item(event.Done, message.Text())...)
	if reply.Size > 0 {
		r.Reported = report{Tokens: reply.Size, Weight: weight}
	}

	e := &entry{Message: message}
	for i := range parts {
		if parts[i].Kind == model.CallPart {
			c := t.vet(&parts[i], reply.Stop == model.Truncated && i == len(parts)-1)
			calls, e.Calls = append(calls, c), append(e.Calls, c.item)
		}
	}
	if len(calls) > 0 || strings.TrimSpace(message.Text()) != "" {
		r.Entry = e
	} else {
		// Providers refuse an empty message, so only the transcript has it.
		r.Items = a.abandon(event.Done).Items
	}
	r.Size = size{cmp.Or(r.Reported, s.Reported).estimate(weight + weighMessage(message)), t.gear.window}
	if chosen := s.Chosen; !chosen.Pinned {
		// What has worked is now the session's own, whatever is chosen in another.
		chosen.Model, chosen.Thinking, chosen.Pinned = cmp.Or(chosen.Model, t.gear.name), chosen.Level(t.gear.Thinking), true
		r.Choices = &chosen
	}
	return r, calls
}

// vet reads a call, and leaves in the part the arguments that are to be stored.
func (t *turn) vet(part *model.Part, cutOff bool) request {
	written := strings.TrimSpace(part.Args)
	c := request{input: jsontext.Value(cmp.Or(written, "{}"))}
	if !c.input.IsValid() || c.input.Kind() != '{' || (cutOff && written == "") {
		c.input = jsontext.Value("{}")
		c.fault = "Not run: the arguments are not a complete JSON object. If they were cut off by the output limit, " +
			"write in smaller parts: start the file with write and add to it with edit."
	}
	part.Args = string(c.input)
	if named, _ := t.gear.tool(part.Name); named.Private {
		part.Args = "{}"
	}
	c.call = call{*part, t.s.newID()}
	return c
}

// warningAbout says what the user should know of how a reply ended.
func warningAbout(reply model.Reply, r record) string {
	switch {
	case reply.Stop == model.Refused:
		return strings.TrimSpace("The model declined to answer. " + reply.Reason)
	case reply.Stop == model.Truncated:
		return "The answer was cut off at the model's output limit."
	case r.Entry == nil:
		return "The model ended its turn without an answer."
	}
	return ""
}
