package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// ReadJSON reads a settings file that we share with other agents. Keys match in
// any letter case, unknown ones are left to their owners, and an empty file
// sets nothing.
func ReadJSON(path string, into any) error {
	if absent(path) {
		return fs.ErrNotExist
	}
	text, err := store.ReadText(path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err
	}
	err = json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
		return fmt.Errorf("%s is not valid JSON at line %d: %w", filepath.Base(path), line, syntax.Err)
	} else if err != nil {
		return fmt.Errorf("%s is wrong: %s", filepath.Base(path), JSONFault(err))
	}
	return nil
}

// Mentions reports whether a file holds one of these words, in any letter case,
// or is there but cannot be read. It parses nothing, and so may be asked of a
// broken file or an untrusted one.
func Mentions(path string, words ...string) bool {
	if absent(path) {
		return false
	}
	text, err := store.ReadText(path)
	// UTF-16 with no byte order mark has a NUL beside each letter.
	plain := strings.ToLower(strings.ReplaceAll(string(text), "\x00", ""))
	return err != nil || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(plain, strings.ToLower(word)) })
}

// While a command runs, the sandbox holds the place of a missing file with a directory.
func absent(path string) bool {
	info, err := os.Stat(path)
	return err != nil && !os.IsPermission(err) || err == nil && info.IsDir()
}

// JSONFault words a decoding error without the names of Go types.
func JSONFault(err error) string {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Sprintf("the value at /%s has the wrong type", bytes.TrimPrefix([]byte(semantic.JSONPointer), []byte("/")))
	}
	return err.Error()
}

// Timeout turns a setting in seconds into a duration of at most a day.
func Timeout(seconds float64, unset time.Duration) time.Duration {
	if seconds > 0 {
		return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
	}
	return unset
}
