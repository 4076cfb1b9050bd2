// Package settings declares every key of config.toml and merges the places
// that set them. It reads files and checks values; it acts on none of them.
//
// A key can be set only by the user's own file unless its field has a `share`
// tag, which opens it and all below it to a trusted folder and to the editor.
// With share:"replace" a later layer wins. With share:"add" lists are joined,
// so that no layer can take away a rule of the one before. The tag editor:"no"
// closes a shared key to the editor again.
package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Settings is the merged configuration of one workspace folder.
type Settings struct {
	Models
	Safety
	Memory
	Extensions

	Context Context `toml:"context"`
	Theme   string  `toml:"theme" share:"replace"`
	// AskTimeout is how many seconds a question waits for its answer.
	AskTimeout float64 `toml:"askTimeout" share:"replace"`
}

// Context says what the model is told about a project.
type Context struct {
	// FileName lists the names of instruction files.
	FileName Names `toml:"fileName" share:"replace"`
}

// Names is a list that may be written as one string.
type Names []string

// UnmarshalText takes the one-string form.
func (n *Names) UnmarshalText(text []byte) error {
	*n = Names{string(text)}
	return nil
}

// Defaults is what holds when nothing is set.
func Defaults() Settings {
	return Settings{Safety: defaultSafety(), Memory: defaultMemory(), AskTimeout: 600}
}

// oneOf is the UnmarshalText of a key that takes fixed words.
func oneOf[T ~string](into *T, text []byte, words ...string) error {
	if !slices.Contains(words, string(text)) {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
	}
	*into = T(text)
	return nil
}
