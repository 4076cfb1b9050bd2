// Package model talks to language models: one adapter per protocol, the
// catalog and the credentials. It knows nothing of sessions, tools or editors.
package model

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Client is one model at one provider. It is safe for concurrent use.
type Client interface {
	Info() Info
	// Stream sends the request and calls progress, on the caller's goroutine, for
	// each piece of the answer. It retries what is worth retrying. A reply comes
	// back only from a stream that ended whole; on an error it holds at most the
	// usage that was reported.
	Stream(ctx context.Context, request *Request, progress func(Progress)) (Reply, error)
}

// Info describes a model.
type Info struct {
	// Name is provider/model.
	Name string
	// Window is the context window in tokens. It is never 0.
	Window int
	// MaxOutput is the most tokens that a reply may take, or 0 if unknown.
	MaxOutput int
	// Levels lists the thinking levels on offer, lowest first.
	Levels []string
	// Priced is true if the cost of a reply can be told, even if that is 0.
	Priced bool
	// Unlisted is true if the catalog has the provider but not the model.
	Unlisted bool
}

// A Request is a whole conversation. Its system text, tools and messages are
// never changed once sent, so an adapter may keep their encodings.
type Request struct {
	System   string
	Tools    []Tool
	Messages []*Message
	// Epoch is the index of the first message that was made under this prefix.
	// Signed reasoning before it is bound to a prefix that has since changed.
	Epoch int
	// Thinking is a level for the client to clamp, or empty to send none.
	Thinking string
	// CacheKey is the same for all requests of a session.
	CacheKey string
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Schema      jsontext.Value
}

// Progress is one piece of a streamed answer. One field is set.
type Progress struct {
	Text      string
	Reasoning string
	// Retry tells the user why the request will be sent again, and when. The
	// pieces before it are void.
	Retry string
}

// Stop says why a reply ended.
type Stop int

// The reasons to stop.
const (
	Finished Stop = iota
	// Truncated: the output limit cut the reply.
	Truncated
	// Refused: the model or a filter declined, and the reply holds no call.
	// Reply.Reason says more.
	Refused
)

// A Reply is a whole answer.
type Reply struct {
	// Message has the role Assistant. A call in it has a non-empty id, and its
	// Args are as the model wrote them, which need not be JSON.
	Message *Message
	Stop    Stop
	Reason  string
	Usage   Usage
	// Size is the request's tokens as the provider counted them. Usage also has those of failed tries.
	Size int
	// Limits holds the rate windows that the provider reported.
	Limits []Limit
}

// Usage counts tokens. It is stored in journals.
type Usage struct {
	// Input includes the tokens read from and written to the cache.
	Input  int `json:"input,omitzero"`
	Cached int `json:"cached,omitzero"`
	// Output includes reasoning.
	Output int `json:"output,omitzero"`
	// Cost is in US dollars, and 0 where prices are unknown.
	Cost float64 `json:"cost,omitzero"`
}

// Plus is the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Cached + v.Cached, u.Output + v.Output, u.Cost + v.Cost}
}

// A Limit is one rate window, such as requests or input tokens.
type Limit struct {
	Name             string
	Limit, Remaining int
	Reset            time.Time
	// Provider is who reported it.
	Provider string
}

// A Fault is a failure that the caller can mend by changing the request.
// Stream's errors match one with errors.Is.
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults.
const (
	// ErrOverflow asks for a shorter conversation.
	ErrOverflow Fault = "the conversation does not fit the model's context window"
	// ErrUnbound asks for a new epoch.
	ErrUnbound Fault = "signed reasoning belongs to a different conversation"
)
