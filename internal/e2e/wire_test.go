package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A rawEditor writes bytes that no JSON-RPC library would.
type rawEditor struct {
	t   *testing.T
	in  io.Writer
	out *textproto.Reader
}

func startRaw(t *testing.T, w *World) *rawEditor {
	cmd := w.Command()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	stuck := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		_ = in.Close()
		if err := cmd.Wait(); !stuck.Stop() || err != nil {
			t.Errorf("the server did not exit well at the end of its input: %v", err)
		}
	})
	return &rawEditor{t, in, textproto.NewReader(bufio.NewReader(out))}
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func (r *rawEditor) write(text string) {
	_, err := io.WriteString(r.in, text)
	must(r.t, err)
}

// exchange writes text, and checks that the next response holds each of the wanted parts.
func (r *rawEditor) exchange(text string, wanted ...string) {
	r.t.Helper()
	r.write(text)
	var body []byte
	for len(body) == 0 || strings.Contains(string(body[:min(30, len(body))]), `"method"`) {
		header, err := r.out.ReadMIMEHeader()
		must(r.t, err)
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body = make([]byte, length)
		_, err = io.ReadFull(r.out.R, body)
		must(r.t, err)
	}
	for _, part := range wanted {
		if !strings.Contains(string(body), part) {
			r.t.Fatalf("%.100q got %.300s, which lacks %s", text, body, part)
		}
	}
}

const rawInitialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"processId":null,"rootUri":null,` +
	`"capabilities":{"workspace":[],"textDocument":{"synchronization":[]},"experimental":{"radian":{"version":1}}}}}`

func TestMalformedMessagesAreAnsweredAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	r := startRaw(t, NewWorld(t))
	open := frame(`{"jsonrpc":"2.0","id":"last","method":"radian/open"}`)
	r.exchange(open, "-32002")
	r.exchange(frame(rawInitialize), `"serverInfo"`)
	r.exchange(frame(`{"jsonrpc":"2.0","id":2,"method":`), "-32700", `"id":null`)
	r.exchange(frame(""), "-32700")
	r.exchange(frame(`[1,2]`), "-32600")
	r.exchange(frame(`{"jsonrpc":"2.0","id":3,"method":7}`), "-32600", `"id":3`)
	r.exchange("Content-Length: many\r\n\r\n{}", "-32700")
	r.exchange(open, `"id":"last"`, `"status":"idle"`)
	r.exchange(frame(`{"jsonrpc":"2.0","id":4,"method":"radian/complete","params":{"text":"lone \ud800 `+"\xff"+` /"}}`), `"items":[]`)

	// The refusal comes before the body does.
	const size = 64<<20 + 1
	start := `{"jsonrpc":"2.0","id":5,"params":"`
	r.exchange(fmt.Sprintf("Content-Length: %d\r\n\r\n%s", size, start), "the limit is 64 MiB", `"id":5`)
	r.write(strings.Repeat("x", size-len(start)))
	r.exchange(open, `"status":"idle"`)

	r.exchange(frame(`{"jsonrpc":"2.0","id":6,"method":"shutdown"}`), `"result":null`)
	r.exchange(open, "-32600", "shutting down")
}
