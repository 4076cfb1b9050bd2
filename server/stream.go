package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxFrame is the size limit of one JSON-RPC message.
const maxFrame = 64 << 20

// A stream frames messages. The library's own ends the connection at the first
// bad frame, takes frames of up to 1 GiB, and never frees its buffers.
type stream struct {
	in *bufio.Reader
	// ended is called when the editor can no longer be read or written.
	ended func()

	mu  sync.Mutex
	out io.Writer
}

func newStream(in io.Reader, out io.Writer, ended func()) *stream {
	return &stream{in: bufio.NewReaderSize(in, 64<<10), out: out, ended: ended}
}

// Read returns the next good message, and answers each bad one before it.
func (s *stream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, refusal, err := s.frame()
		if err != nil {
			s.ended()
			return nil, 0, err
		}
		if refusal == nil {
			message, err := jsonrpc2.DecodeMessage(body)
			switch {
			case err == nil:
				return message, int64(len(body)), nil
			case jsontext.Value(body).IsValid(lenient):
				refusal = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "not a JSON-RPC 2.0 message: "+err.Error())
			default:
				body, refusal = nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the message is not valid JSON")
			}
		}
		_ = s.send(jsonrpc2.NewResponse(idIn(body), nil, refusal))
	}
}

// frame reads one message's header and body.
func (s *stream) frame() (body []byte, refusal, err error) {
	length, err := s.header()
	switch {
	case err != nil:
		return nil, nil, err
	case length < 0:
		return nil, jsonrpc2.NewError(jsonrpc2.ParseError, "the header has no valid Content-Length"), nil
	case length > maxFrame:
		// The answer goes out first, in case the rest never comes.
		start, _ := s.in.Peek(min(s.in.Buffered(), 256))
		refusal := jsonrpc2.NewError(jsonrpc2.InvalidRequest, fmt.Sprintf("the message has %d bytes, and the limit is %d MiB", length, maxFrame>>20))
		_ = s.send(jsonrpc2.NewResponse(idIn(start), nil, refusal))
		if _, err := io.CopyN(io.Discard, s.in, length); err != nil {
			return nil, nil, err
		}
		return s.frame()
	}
	body = make([]byte, length)
	_, err = io.ReadFull(s.in, body)
	return body, nil, err
}

// header returns the Content-Length, or -1. It finds the field behind whatever
// an earlier bad frame left over, which puts the stream back in step.
func (s *stream) header() (length int64, err error) {
	length = -1
	for seen := false; ; seen = true {
		line, _, err := s.in.ReadLine()
		if err != nil {
			return 0, err
		}
		if len(line) == 0 && seen {
			return length, nil
		}
		if _, value, found := bytes.Cut(bytes.ToLower(line), []byte("content-length:")); found {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64); err != nil {
				length = -1
			}
		}
	}
}

// idIn returns the member "id" of an object, which need not be whole.
func idIn(body []byte) jsonrpc2.ID {
	var start struct {
		ID any `json:"id"`
	}
	_ = json.Unmarshal(body, &start, lenient) // it keeps what it read before the fault
	switch id := start.ID.(type) {
	case float64:
		return jsonrpc2.NewNumberID(int64(id))
	case string:
		return jsonrpc2.NewStringID(id)
	}
	return jsonrpc2.ID{}
}

func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	return 0, s.send(message)
}

// send writes messages with one system call, or a backlog with one for each MiB.
func (s *stream) send(messages ...jsonrpc2.Message) error {
	var frames, body []byte
	for i, message := range messages {
		body = jsonrpc2.AppendMessage(body[:0], message)
		frames = append(fmt.Appendf(frames, "Content-Length: %d\r\n\r\n", len(body)), body...)
		if len(frames) >= 1<<20 || i == len(messages)-1 {
			if err := s.write(frames); err != nil {
				return err
			}
			frames = frames[:0]
		}
	}
	return nil
}

func (s *stream) write(frames []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.out.Write(frames)
	if err != nil {
		s.ended()
	}
	return err
}

func (s *stream) Close() error { return nil }

// lenient takes text that is not quite Unicode, as editors hold it, for U+FFFD.
var lenient = jsontext.AllowInvalidUTF8(true)

// codec encodes LSP's union types and ours alike.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error) {
	if raw, ok := value.(jsonrpc2.RawMessage); ok {
		return raw, nil
	}
	return protocol.Marshal(value)
}

func (codec) Unmarshal(data []byte, into any) error { return protocol.Unmarshal(data, into) }
