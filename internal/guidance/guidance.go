// Package guidance finds what people have written down for the agent:
// instruction files, skills and named agents. It says what holds now and why a
// file was left out. It does not know what a model has been told already, and
// nothing that a turn calls walks the project.
package guidance

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Config says where to look. Its paths have their symlinks resolved, and its
// functions give the value of the moment.
type Config struct {
	// Dir is the workspace folder.
	Dir string
	// Home is RADIAN_HOME, and UserHome the user's home directory. Either may be
	// empty, to load nothing from there.
	Home, UserHome string
	// Confined is true if nothing above Dir may be loaded.
	Confined bool
	// Folders lists every workspace folder of the process.
	Folders func() []string
	Trusted func(folder string) bool
	// Names gives the setting context.fileName.
	Names func() []string
}

// A Guide answers for one workspace folder, and is safe for concurrent use. It
// looks at each place once, and again after [Guide.Refresh].
type Guide struct {
	config Config

	mu     sync.Mutex
	denied func(path string) bool
	texts  cache[instructionText]
	pages  cache[page]
	scopes map[string]scope  // by workspace folder
	dirs   map[string][]File // the instruction files of each directory
	skills *catalog
}

// New returns a guide without touching the disk.
func New(config Config) *Guide {
	return &Guide{config: config, denied: func(string) bool { return false }, scopes: map[string]scope{}, dirs: map[string][]File{}}
}

// Refresh makes the next answer notice new, changed and deleted files, and a
// change of trust or settings. The model can write instruction files, so no
// include or link of a project's may lead to a path for which denied is true.
func (g *Guide) Refresh(denied func(path string) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.denied = denied
	clear(g.scopes)
	clear(g.dirs)
	g.skills = nil
}

// A Note is one thing for the model to know. Its key stays while its text changes.
type Note struct {
	Key, Category, Text string
}

// The categories of note, as /context names them.
const (
	CategoryInstructions = "instructions"
	CategorySkills       = "skills"
)

// Notes returns what holds for a session whose tools have touched these
// directories, from the most general to the most specific.
func (g *Guide) Notes(touched []string) []Note {
	g.mu.Lock()
	defer g.mu.Unlock()
	var notes []Note
	if text := g.catalog().text; text != "" {
		notes = append(notes, Note{"the list of skills", CategorySkills, text})
	}
	for _, file := range g.instructions(touched) {
		if file.Loaded {
			notes = append(notes, Note{file.Name, CategoryInstructions, file.note})
		}
	}
	return notes
}

// Warnings names each file that its author meant to load and that did not, or
// not as written.
func (g *Guide) Warnings(touched []string) []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	var warnings []string
	for _, file := range slices.Concat(g.instructions(touched), g.catalog().skipped) {
		if file.Faulty {
			warnings = append(warnings, file.String())
		}
	}
	return warnings
}

func blank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// OneLine folds text onto a single line of at most limit characters, with none
// that would steer a terminal.
func OneLine(text string, limit int) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, blank), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}
