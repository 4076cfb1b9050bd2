package model

import (
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Role says who a message is from.
type Role string

// The roles. Each call of an Assistant message is answered by one Result
// message, and those follow it directly, in the order of the calls. User
// messages may follow each other and may follow results.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "result"
)

// A Message is one entry of a conversation, in no provider's form. Its JSON is
// stored in journals, so a field may be added but never renamed or removed.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts,omitzero"`
	// Model is the provider/model that wrote an Assistant message.
	Model string `json:"model,omitzero"`
	// CallID and Tool name the call that a Result answers.
	CallID string `json:"callId,omitzero"`
	Tool   string `json:"tool,omitzero"`
	Failed bool   `json:"failed,omitzero"`

	sent atomic.Pointer[encoding]
}

// PartKind says what a [Part] holds.
type PartKind string

// The kinds of part.
const (
	TextPart      PartKind = "text"
	ReasoningPart PartKind = "reasoning"
	CallPart      PartKind = "call"
	ImagePart     PartKind = "image"
)

// A Part is one block of a message.
type Part struct {
	Kind  PartKind     `json:"kind"`
	Text  string       `json:"text,omitzero"`
	Image *event.Image `json:"image,omitzero"`
	// ID, Name and Args describe a call. In a request, Args is a JSON object.
	ID   string `json:"id,omitzero"`
	Name string `json:"name,omitzero"`
	Args string `json:"args,omitzero"`
	// Replay is what the model that wrote the part wants back with it, such as
	// a signature. It never repeats a call's arguments.
	Replay jsontext.Value `json:"replay,omitzero"`
}

// Say returns a message of one text part.
func Say(role Role, text string) *Message {
	return &Message{Role: role, Parts: []Part{{Kind: TextPart, Text: text}}}
}

// Text joins the message's text parts.
func (m *Message) Text() string {
	var text strings.Builder
	for _, part := range m.Parts {
		if part.Kind == TextPart {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// WithParts returns a new message that differs from m by its parts alone.
func (m *Message) WithParts(parts []Part) *Message {
	return &Message{Role: m.Role, Parts: parts, Model: m.Model, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed}
}
