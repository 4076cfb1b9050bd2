package scripted

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A ledger checks the rule that all APIs share: each call gets one result,
// before anything else is said. It keeps the first fault that it finds.
type ledger struct {
	open, seen []string
	err        error
}

func (l *ledger) require(ok bool, format string, args ...any) {
	if !ok && l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

func (l *ledger) call(id string, args []byte) {
	l.require(id != "" && !slices.Contains(l.seen, id), "the tool call id %q is empty or used twice", id)
	value := jsontext.Value(args)
	l.require(value.IsValid() && value.Kind() == '{', "the arguments of tool call %s are not a JSON object", id)
	l.open, l.seen = append(l.open, id), append(l.seen, id)
}

// plain reports whether text matches [a-zA-Z0-9_-]+.
func plain(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// name checks a tool's name, where it is declared and where it is called.
func (l *ledger) name(name string) {
	l.require(plain(name) && len(name) <= 64, "the tool name %q does not match [a-zA-Z0-9_-]{1,64}", name)
}

// A named is a tool, of which only the name is checked.
type named struct {
	Name string `json:"name"`
}

func (l *ledger) result(id string) {
	l.require(slices.Contains(l.open, id), "the tool result %q answers no open call", id)
	l.open = slices.DeleteFunc(l.open, func(open string) bool { return open == id })
}

// settle marks a place where no call may be open.
func (l *ledger) settle() error {
	l.require(len(l.open) == 0, "the tool calls %q have no result", l.open)
	return l.err
}
