package e2e

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A ChatRequest is the part of a chat request that a prompt cache sees.
type ChatRequest struct {
	Tools    jsontext.Value   `json:"tools"`
	Messages []jsontext.Value `json:"messages"`
}

// ParseRequest reads a chat request. That of another protocol may come out empty.
func ParseRequest(body string) (request ChatRequest) {
	_ = json.Unmarshal([]byte(body), &request)
	return request
}

// Extends returns nil if the request starts with all of an earlier one, byte for byte.
func (r ChatRequest) Extends(earlier ChatRequest) error {
	if !bytes.Equal(r.Tools, earlier.Tools) {
		return fmt.Errorf("the tools changed from %s to %s", earlier.Tools, r.Tools)
	}
	for i, message := range earlier.Messages {
		if i >= len(r.Messages) || !bytes.Equal(message, r.Messages[i]) {
			return fmt.Errorf("message %d was %s, and is not any more:\n%s", i, message, r)
		}
	}
	return nil
}

// String writes each message as "role: text", and each call as "call: name arguments".
func (r ChatRequest) String() string {
	var text strings.Builder
	for _, raw := range r.Messages {
		var message struct {
			Role    string `json:"role"`
			Content any    `json:"content"`
			Calls   []struct {
				Function struct {
					Name      string `json:"name"`
					Arguments string `json:"arguments"`
				} `json:"function"`
			} `json:"tool_calls"`
		}
		_ = json.Unmarshal(raw, &message)
		if content := textOf(message.Content); content != "" {
			fmt.Fprintf(&text, "%s: %s\n", message.Role, strings.TrimRight(content, "\n"))
		}
		for _, call := range message.Calls {
			fmt.Fprintf(&text, "call: %s %s\n", call.Function.Name, call.Function.Arguments)
		}
	}
	return text.String()
}

func textOf(content any) (text string) {
	switch content := content.(type) {
	case string:
		return content
	case map[string]any:
		return textOf(content["text"])
	case []any:
		for _, part := range content {
			text += textOf(part)
		}
	}
	return text
}
