package model

import (
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient lets a stray byte or a repeated name through, since neither should
// end a conversation. Sorted keys keep equal values byte-identical.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

type object = map[string]any

// marshal encodes one of our own values, whose raw JSON has been checked.
func marshal(value any) []byte {
	text, err := json.Marshal(value, lenient)
	if err != nil {
		panic(fmt.Sprintf("model: cannot encode a request: %v", err))
	}
	return text
}

func marshalEach(values []object) [][]byte {
	texts := make([][]byte, len(values))
	for i, value := range values {
		texts[i] = marshal(value)
	}
	return texts
}

func unmarshal(text []byte, into any) error { return json.Unmarshal(text, into, lenient) }

// A body is a JSON object whose last member is the history. It is kept in
// pieces, so that a long history is sent without being copied.
type body struct {
	pieces net.Buffers
	size   int64
	filled bool // the innermost open array has an element
}

var comma, closer = []byte(","), []byte("]}")

// newBody opens the object, and in it the array of this name. It makes room for
// a value and a comma for each run, since growing to that costs more than sending them.
func newBody(fields object, array string, runs int) *body {
	head := marshal(fields)
	b := &body{pieces: make(net.Buffers, 0, 2*runs+8)}
	b.open(append(head[:len(head)-1], `,"`+array+`":[`...))
	return b
}

func (b *body) write(piece []byte) {
	b.pieces = append(b.pieces, piece)
	b.size += int64(len(piece))
}

// add appends values to the open array.
func (b *body) add(values ...[]byte) {
	for _, value := range values {
		if b.filled {
			b.write(comma)
		}
		b.write(value)
		b.filled = true
	}
}

// addRun appends a run's values, and may put a cache mark on the last.
func (b *body) addRun(r run, mark bool, depth int) {
	b.add(r.values...)
	if mark {
		last := &b.pieces[len(b.pieces)-1]
		b.size -= int64(len(*last))
		*last = marked(*last, depth)
		b.size += int64(len(*last))
	}
}

// open starts an object whose text so far ends in an open array.
func (b *body) open(start []byte) {
	b.add(start)
	b.filled = false
}

// close ends the innermost array and its object.
func (b *body) close() *body {
	b.write(closer)
	b.filled = true
	return b
}

func (b *body) reader() (io.ReadCloser, error) {
	pieces := slices.Clone(b.pieces)
	return io.NopCloser(&pieces), nil
}

// marked returns a copy of value with a cache mark on the object that ends
// depth bytes before the value does.
func marked(value []byte, depth int) []byte {
	end := len(value) - depth - 1
	return slices.Concat(value[:end], []byte(`,"cache_control":{"type":"ephemeral"}`), value[end:])
}

func setNonZero[T comparable](fields object, name string, value T) {
	var zero T
	if value != zero {
		fields[name] = value
	}
}

// setTools leaves out an empty list, which some servers refuse.
func setTools(fields object, r *Request, describe func(Tool) object) {
	var tools []object
	for _, tool := range r.Tools {
		if len(tool.Schema) == 0 {
			tool.Schema = jsontext.Value(`{"type":"object","properties":{}}`)
		}
		tools = append(tools, describe(tool))
	}
	if tools != nil {
		fields["tools"] = tools
	}
}
