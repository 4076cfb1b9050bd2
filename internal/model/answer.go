package model

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
)

// maxAnswer bounds an answer, and one event of it, against a server that never stops.
const maxAnswer = 32 << 20

// An answer is what one stream has said so far.
type answer struct {
	progress func(Progress)
	drafts   []*draft
	// size counts the text, and besides the rest as it was uncounted bytes ago.
	size, besides, uncounted int

	tokens tokens
	limits []Limit
	stop   Stop
	reason string
	// whole: the provider has said that the answer is complete.
	whole bool
	// over: nor will anything else of use follow.
	over bool
}

// A draft is a part that is being streamed.
type draft struct {
	kind     PartKind
	index    int             // the protocol's number for it
	text     strings.Builder // or a call's arguments
	id, name string
	replay   replay
}

// tokens are counted as in [Usage].
type tokens struct {
	input, cached, written, output int
	cost                           float64 // if the provider names it
}

// draftWeight stands for a part's own fields. It also bounds their number,
// since each piece looks for its part among them.
const draftWeight = 1 << 10

// tooLarge is asked after each event, of this many bytes. What the parts hold
// besides their text is counted afresh once in each MiB of the stream.
func (a *answer) tooLarge(event int) bool {
	if a.uncounted += event; a.uncounted > 1<<20 {
		a.uncounted, a.besides = 0, 0
		for _, d := range a.drafts {
			r := &d.replay
			a.besides += draftWeight + len(d.id) + len(d.name) + len(r.Extra) + len(r.Item) + len(r.ItemID) + len(r.Phase) +
				len(r.Signature) + len(r.Redacted) + len(r.ThoughtSignature)
		}
	}
	return a.size+a.besides > maxAnswer
}

func (a *answer) open(kind PartKind, index int) *draft {
	d := &draft{kind: kind, index: index}
	a.drafts = append(a.drafts, d)
	return d
}

// at returns the newest draft of this kind and index, opening it if need be.
func (a *answer) at(kind PartKind, index int) *draft {
	if d := a.newest(kind, func(d *draft) bool { return d.index == index }); d != nil {
		return d
	}
	return a.open(kind, index)
}

// newest returns the last matching draft of this kind, or nil.
func (a *answer) newest(kind PartKind, match func(*draft) bool) *draft {
	for _, d := range slices.Backward(a.drafts) {
		if d.kind == kind && match(d) {
			return d
		}
	}
	return nil
}

// write adds to a draft and shows the piece.
func (a *answer) write(d *draft, piece string) {
	d.text.WriteString(piece)
	a.size += len(piece)
	switch {
	case piece == "":
	case d.kind == TextPart:
		a.progress(Progress{Text: piece})
	case d.kind == ReasoningPart:
		a.progress(Progress{Reasoning: piece})
	}
}

// say continues the text or the reasoning at this index.
func (a *answer) say(kind PartKind, index int, piece string) {
	if piece != "" {
		a.write(a.at(kind, index), piece)
	}
}

func (a *answer) refuse(reason string) { a.stop, a.reason = Refused, reason }

// message is the answer as a history keeps it.
func (a *answer) message(model string, history []*Message) *Message {
	m := &Message{Role: Assistant, Model: model}
	for _, d := range a.drafts {
		part := Part{Kind: d.kind, Text: d.text.String(), Replay: d.replay.stored()}
		if d.kind == CallPart {
			if a.stop == Refused {
				continue // A result would ask the model again for what it has just declined.
			}
			part.ID, part.Name, part.Args, part.Text = d.id, cmp.Or(d.name, "unnamed"), part.Text, ""
			// With no arguments, a call that was cut short is not a call of {}.
			if a.stop == Finished && strings.TrimSpace(part.Args) == "" {
				part.Args = "{}"
			}
			// Some servers number each answer's calls from 0, and others refuse a repeated id.
			if d.id == "" || called(d.id, m) || called(d.id, history...) {
				part.ID = "call_" + rand.Text()
			}
		} else if part.Text == "" && part.Replay == nil {
			continue
		}
		m.Parts = append(m.Parts, part)
	}
	return m
}

func called(id string, messages ...*Message) bool {
	for _, m := range messages {
		for i := range m.Parts {
			if m.Parts[i].ID == id {
				return true
			}
		}
	}
	return false
}
