package scripted

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Reply is one answer of the script.
type Reply struct {
	// When is text that a request must hold to get this reply.
	When string `json:"when,omitzero"`
	// Repeat keeps the reply in the script. It yields to those that are used once.
	Repeat bool `json:"repeat,omitzero"`

	Think string `json:"think,omitzero"`
	// Say is streamed word by word, and Chunks after it, one delta each.
	Say    string   `json:"say,omitzero"`
	Chunks []string `json:"chunks,omitzero"`
	Calls  []Call   `json:"calls,omitzero"`
	// Finish is "stop", "length" or "refusal". By default it suits the content.
	Finish string `json:"finish,omitzero"`
	// Usage by default counts a token for every four bytes.
	Usage *Usage `json:"usage,omitzero"`
	// Hold names a pause after the text, which lasts until Release.
	Hold string `json:"hold,omitzero"`

	// Status, if set, answers with that code and Body in place of a stream.
	Status int    `json:"status,omitzero"`
	Body   string `json:"body,omitzero"`
	// Headers go with either kind of answer.
	Headers map[string]string `json:"headers,omitzero"`
	// Cut closes the stream where the finish should come.
	Cut bool `json:"cut,omitzero"`
	// Stall sends only comments from there on, until the client gives up.
	Stall bool `json:"stall,omitzero"`
	// Error sends an error object there.
	Error *Failure `json:"error,omitzero"`
	// SSE is the whole stream, served byte for byte.
	SSE string `json:"sse,omitzero"`
}

// A Call is a tool call in a [Reply].
type Call struct {
	Name string `json:"name"`
	// Args is any value that marshals to a JSON object.
	Args any `json:"args,omitzero"`
	// Raw is sent in place of Args, and need not be JSON.
	Raw string `json:"raw,omitzero"`
	// ID by default is new each time that the call is sent.
	ID string `json:"id,omitzero"`
}

// Usage is the token counts to report. Input includes Cached.
type Usage struct {
	Input  int `json:"input,omitzero"`
	Cached int `json:"cached,omitzero"`
	Output int `json:"output,omitzero"`
}

// A Failure is an error object, as all four protocols nest it under "error".
type Failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Parse reads replies written as JSON objects, one after another.
func Parse(script []byte) (replies []Reply, err error) {
	in := jsontext.NewDecoder(bytes.NewReader(script))
	for int(in.InputOffset()) < len(bytes.TrimRight(script, " \t\r\n")) {
		var reply Reply
		if err := json.UnmarshalDecode(in, &reply, json.RejectUnknownMembers(true)); err != nil {
			return nil, fmt.Errorf("reply %d of the script: %w", len(replies)+1, err)
		}
		replies = append(replies, reply)
	}
	return replies, nil
}

func (r *Reply) deltas() []string { return append(words(r.Say), r.Chunks...) }

func (r *Reply) text() string { return r.Say + strings.Join(r.Chunks, "") }

func words(text string) (words []string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

// halves splits arguments, since real servers seldom send them in one piece.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// sign makes a signature that can be checked with no record of it.
func sign(protocol, text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(protocol+text)))
}

type object = map[string]any

func encode(value any) []byte {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Sprintf("scripted: a reply does not marshal: %v", err))
	}
	return text
}

// A stream collects server-sent events.
type stream struct{ bytes.Buffer }

func (s *stream) data(value any) { fmt.Fprintf(s, "data: %s\n\n", encode(value)) }

// event writes a named event, whose data repeats the name.
func (s *stream) event(name string, fields object) {
	fields["type"] = name
	fmt.Fprintf(s, "event: %s\n", name)
	s.data(fields)
}

// The numbers of a reply's blocks, for protocols that number them.
func (r *Reply) textIndex() int { return min(len(r.Think), 1) }
func (r *Reply) callIndex() int { return r.textIndex() + min(len(r.Say)+len(r.Chunks), 1) }
