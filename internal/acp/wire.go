package acp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxLine is the SDK's limit on a message.
const maxLine = 10 << 20

// A wire stands between the client and the SDK, which would hang up on a line
// that is too long, and leave one that is not JSON unanswered.
type wire struct {
	mu  sync.Mutex
	out io.Writer
	// broken is called when the client has stopped reading.
	broken func()
}

// Write sends one whole message.
func (w *wire) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	n, err := w.out.Write(message)
	if err != nil {
		w.broken()
	}
	return n, err
}

func lenient() json.Options {
	return json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// screen passes on the lines that the SDK can take, until the input ends.
func (w *wire) screen(in io.Reader, admit io.Writer) error {
	const parseError, invalidRequest = -32700, -32600
	for reader := bufio.NewReader(in); ; {
		line, err := readLine(reader)
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case len(line) >= maxLine:
			id, isResponse := identify(line)
			to := io.Writer(w)
			if isResponse {
				to = admit // it is our own request that fails
			}
			fail(to, id, invalidRequest, fmt.Sprintf("the message is larger than the limit of %d MiB; name the file instead of attaching it", maxLine>>20))
		case !jsontext.Value(line).IsValid(lenient()):
			fail(w, nil, parseError, "the line is not JSON; send one message on each line")
		default:
			_, _ = admit.Write(line)
		}
		if err != nil {
			return err
		}
	}
}

// readLine reads a whole line, and keeps little more of it than maxLine.
func readLine(reader *bufio.Reader) (line []byte, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		if len(line) < maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// identify reads what it can from the start of a message.
func identify(head []byte) (id any, isResponse bool) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), lenient())
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	for {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			return id, isResponse
		}
		name := token.String()
		isResponse = isResponse || name == "result" || name == "error"
		value, err := decoder.ReadValue()
		if err != nil {
			return id, isResponse
		}
		if name == "id" {
			id = value.Clone()
		}
	}
}

func fail(to io.Writer, id any, code int, message string) {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": message}}, lenient())
	_, _ = to.Write(append(line, '\n'))
}
