package theme

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const key = "theme"

// Save sets the key theme in the settings file at path, and changes no other
// byte. A file that is not valid TOML is left alone.
func Save(path, name string) error {
	// Settings are often a link into a repository of dotfiles, and must stay one.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	text, err := store.ReadBytes(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	changed, err := withTheme(body, name)
	if err != nil {
		return event.Errorf(event.CodeSettings, "cannot write the theme to %s: %v", path, err)
	}
	return store.Write(path, slices.Concat(text[:len(text)-len(body)], changed))
}

func withTheme(text []byte, name string) ([]byte, error) {
	var old map[string]any
	if err := toml.Unmarshal(text, &old); err != nil {
		return nil, err
	}
	for existing, value := range old {
		if _, isString := value.(string); !isString && strings.EqualFold(existing, key) {
			return nil, fmt.Errorf("its key %s is not a string", existing)
		}
	}
	// A JSON string is also a TOML one.
	quoted, err := jsontext.AppendQuote(nil, name)
	if err != nil {
		return nil, err
	}
	start, end, found := place(text)
	if found {
		return slices.Concat(text[:start], quoted, text[end:]), nil
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	line := key + " = " + string(quoted) + newline
	if start > 0 && text[start-1] != '\n' {
		line = newline + line
	}
	return slices.Concat(text[:start], []byte(line), text[start:]), nil
}

// place finds the value of the key. Failing that, start is where a line
// for it can go: above the first key or table and the comment that heads it,
// so that no comment comes to describe the wrong thing.
func place(text []byte) (start, end int, found bool) {
	var parser unstable.Parser
	parser.Reset(text)
	first := len(text)
	for parser.NextExpression() {
		expression := parser.Expression()
		names := expression.Key()
		names.Next()
		first = min(first, int(names.Node().Raw.Offset))
		if expression.Kind != unstable.KeyValue {
			break
		}
		if strings.EqualFold(string(names.Node().Data), key) {
			value := expression.Value().Raw
			return int(value.Offset), int(value.Offset + value.Length), true
		}
	}
	if first == len(text) {
		return first, first, false
	}
	start = lineStart(text, first)
	for start > 0 && isHeading(text[lineStart(text, start-1):start]) {
		start = lineStart(text, start-1)
	}
	return start, start, false
}

func lineStart(text []byte, offset int) int {
	return bytes.LastIndexByte(text[:offset], '\n') + 1
}

// isHeading is true of a comment, except a directive such as #:schema, which must stay on top.
func isHeading(line []byte) bool {
	line = bytes.TrimSpace(line)
	return bytes.HasPrefix(line, []byte("#")) && !bytes.HasPrefix(line, []byte("#:"))
}
