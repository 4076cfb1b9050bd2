package model

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A replay is the content of [Part.Replay]. It is stored in journals. No two
// protocols share a field, so one never reads what another wrote.
type replay struct {
	// chat
	Field   string         `json:"field,omitzero"` // where the reasoning came
	Details jsontext.Value `json:"details,omitzero"`
	Extra   jsontext.Value `json:"extra,omitzero"`
	// responses
	Item   jsontext.Value `json:"item,omitzero"`
	ItemID string         `json:"itemId,omitzero"`
	Phase  string         `json:"phase,omitzero"`
	// anthropic
	Signature string `json:"signature,omitzero"`
	Redacted  string `json:"redacted,omitzero"`
	// gemini
	ThoughtSignature string `json:"thoughtSignature,omitzero"`
}

func (p Part) replay() (r replay) {
	if len(p.Replay) > 0 && unmarshal(p.Replay, &r) != nil {
		return replay{}
	}
	return r
}

func (r replay) stored() jsontext.Value {
	if text := marshal(r); len(text) > len("{}") {
		return text
	}
	return nil
}

// An encoding is a message as one client sends it.
type encoding struct {
	client *client
	stale  bool
	values [][]byte
	// images are those of a result, where only the user may show images.
	images [][]byte
}

// A run is the encodings of neighbouring messages of one role.
type run struct {
	role   Role
	values [][]byte
}

// history encodes what has not been sent before, and groups the messages.
func (c *client) history(r *Request) []run {
	runs := make([]run, 0, len(r.Messages))
	add := func(role Role, values [][]byte) {
		if len(values) == 0 {
			return
		}
		if len(runs) == 0 || runs[len(runs)-1].role != role {
			// Clipped, so that appending never writes to a shared encoding.
			runs = append(runs, run{role, slices.Clip(values)})
		} else {
			last := &runs[len(runs)-1]
			last.values = append(last.values, values...)
		}
	}
	var images [][]byte // held back until every call of the step has its result
	for i, m := range r.Messages {
		stale := i < r.Epoch && m.Role == Assistant
		e := m.sent.Load()
		if e == nil || e.client != c || e.stale != stale {
			e = c.encode(m, stale, c.blind)
		}
		if m.Role != Result {
			add(User, images)
			images = nil
		}
		add(m.Role, e.values)
		images = append(images, e.images...)
	}
	add(User, images)
	// The last message may have been blank, and Claude refuses to continue its own.
	if len(runs) > 0 && runs[len(runs)-1].role == Assistant {
		add(User, c.protocol.encode(c, Say(User, "Go on.")))
	}
	return runs
}

func (c *client) encode(m *Message, stale, blind bool) *encoding {
	e := &encoding{client: c, stale: stale}
	ready := c.prepare(m, stale, blind)
	if ready.Role == Result && c.quirks.textResults && ready.has(ImagePart) {
		images := slices.DeleteFunc(slices.Clone(ready.Parts), func(p Part) bool { return p.Kind != ImagePart })
		caption := Say(User, "From the result of "+m.Tool+":")
		e.images = c.protocol.encode(c, caption.WithParts(append(caption.Parts, images...)))
		ready = ready.WithParts([]Part{{Kind: TextPart, Text: strings.TrimSpace(ready.paragraphs() + "\n(The image follows.)")}})
	}
	if len(ready.Parts) > 0 {
		e.values = c.protocol.encode(c, ready)
	}
	m.sent.Store(e)
	return e
}

// prepare returns m as this client's provider accepts it. A message that would
// say nothing comes back with no parts.
func (c *client) prepare(m *Message, stale, blind bool) *Message {
	ready := m.WithParts(nil)
	ready.CallID = c.callID(m.CallID)
	speaks := false
	for _, part := range m.Parts {
		if m.Model != c.info.Name {
			part.Replay = nil
		} else if stale {
			part.Replay = replay{Field: part.replay().Field, Phase: part.replay().Phase}.stored()
		}
		switch part.Kind {
		case CallPart:
			part.ID, part.Name, part.Args = c.callID(part.ID), c.callName(part.Name), objectOrEmpty(part.Args)
		case ImagePart:
			if blind || part.Image == nil {
				part = Part{Kind: TextPart, Text: "(An image is left out: this model does not take it.)"}
			}
		}
		blank := part.Kind == TextPart && strings.TrimSpace(part.Text) == ""
		if !blank || part.replay().ThoughtSignature != "" {
			ready.Parts = append(ready.Parts, part)
		}
		speaks = speaks || !blank && part.Kind != ReasoningPart
	}
	switch {
	case speaks:
	case m.Role == Result:
		ready.Parts = []Part{{Kind: TextPart, Text: "(no output)"}}
	default:
		ready.Parts = nil
	}
	return ready
}

// dropImages has the request's images left out from now on, and reports
// whether there were any. One that a server refuses would else fail every turn.
func (c *client) dropImages(r *Request) (found bool) {
	for _, m := range r.Messages {
		if m.has(ImagePart) {
			c.encode(m, false, true)
			found = true
		}
	}
	return found
}

func (m *Message) has(kind PartKind) bool {
	return slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Kind == kind })
}

const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// callName mends a name that a model made up, such as functions.read, for which
// every later request would be refused. Gemini takes any, and may have signed it.
func (c *client) callName(name string) string {
	if c.Protocol == "gemini" {
		return name
	}
	const longest = 64
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(alphanumeric+"-", r) {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), longest)]
}

// callID keeps an id that the provider accepts and hashes any other, so a call
// and its result agree without knowing of each other.
func (c *client) callID(id string) string {
	rest := strings.Trim(id, alphanumeric+c.quirks.idMarks)
	if rest == "" && len(id) <= 40 && (!c.quirks.mistral || len(id) == 9) {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	if c.quirks.mistral {
		return hex.EncodeToString(sum[:])[:9]
	}
	return "call_" + hex.EncodeToString(sum[:12])
}

func objectOrEmpty(args string) string {
	if value := jsontext.Value(args); value.Kind() == '{' && value.IsValid(lenient) {
		return args
	}
	return "{}"
}

func dataURL(image *event.Image) string {
	return "data:" + image.MIME + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// estimate counts tokens for a server that reports none.
func estimate(messages ...*Message) int {
	const bytesPerToken, tokensPerImage = 4, 1200
	size := 0
	for _, m := range messages {
		for _, part := range m.Parts {
			size += len(part.Text) + len(part.Args)
			if part.Kind == ImagePart {
				size += tokensPerImage * bytesPerToken
			}
		}
	}
	return (size + bytesPerToken - 1) / bytesPerToken
}

// paragraphs joins the text parts for a protocol that has room for only one.
func (m *Message) paragraphs() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == TextPart {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// cachePoints are the runs whose ends get a cache mark: the newest, and where
// the request before ended, since a mark looks back only 20 blocks.
func cachePoints(history []run) (points []int) {
	for i := len(history) - 1; i >= 0 && len(points) < 2; i-- {
		if history[i].role != Assistant && (i == len(history)-1 || history[i+1].role == Assistant) {
			points = append(points, i)
		}
	}
	return points
}
