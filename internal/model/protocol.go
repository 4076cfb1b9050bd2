package model

import (
	"net/http"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A protocol translates for one API. Retries, time-outs, SSE, errors and the
// rules of a valid history are the client's, and the same for all.
type protocol interface {
	// path follows the base URL.
	path(model string) string
	sign(header http.Header, key string)
	// encode gives the JSON values that stand for a prepared message.
	encode(c *client, m *Message) [][]byte
	// request puts a body together from the encoded history.
	request(c *client, r *Request, history []run) *body
	// decoder returns the reader of one stream's events.
	decoder(a *answer) decoder
}

// A decoder adds one server-sent event to its answer.
type decoder interface {
	decode(name string, data []byte) error
}

var protocols = map[settings.Protocol]protocol{
	"chat":      chat{},
	"responses": responses{},
	"anthropic": anthropic{},
	"gemini":    gemini{},
}

// bearer signs requests as both of OpenAI's protocols do.
type bearer struct{}

func (bearer) sign(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}
