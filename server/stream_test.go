package server

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// lastMethod reads an input to its end, and returns the method of its last notification.
func lastMethod(t *testing.T, input string) (method string) {
	s := newStream(strings.NewReader(input), io.Discard, func() {})
	for {
		message, _, err := s.Read(t.Context())
		if err != nil {
			return method
		}
		if notification, ok := message.(*jsonrpc2.Notification); ok {
			method = notification.Method()
		}
	}
}

func FuzzFrames(f *testing.F) {
	good := framed(`{"jsonrpc":"2.0","method":"last"}`)
	for _, text := range []string{"", good, `{"id":1,"method":`, `[{"id":"a"}]`, "Content-Length: -1\r\n\r\n", "content-length:99999999999\n\n{\"id\":2"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lastMethod(t, text)
		if lastMethod(t, framed(text)+good) != "last" {
			t.Errorf("the body %q hid the message after it", text)
		}
	})
}
