package guidance

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// With no setting, the first of these that a directory has is loaded.
const (
	usualName    = "AGENTS.md"
	fallbackName = "CLAUDE.md"
)

// instructions lists the files in the order of their notes. A file that is
// reached in several ways appears once.
func (g *Guide) instructions(touched []string) []File {
	var files []File
	visited, listed := map[string]bool{}, map[string]bool{}
	visit := func(dir string, s scope) {
		if visited[dir] {
			return
		}
		visited[dir] = true
		for _, file := range g.directory(dir, s) {
			if !listed[file.Path] && !listed[file.real] {
				files = append(files, file)
			}
			listed[file.Path] = true
			if file.Loaded {
				listed[file.real] = true
			}
		}
	}
	if g.config.Home != "" {
		visit(g.config.Home, personal)
	}
	folders := g.config.Folders()
	for _, target := range append([]string{g.config.Dir}, touched...) {
		if s, ok := g.scopeOf(target, folders); ok && !visited[target] {
			for _, dir := range s.descent(target) {
				visit(dir, s)
			}
		}
	}
	return files
}

// directory returns the instruction files of one directory, each followed by
// those that it includes.
func (g *Guide) directory(dir string, s scope) []File {
	if files, ok := g.dirs[dir]; ok {
		return files
	}
	chosen, shadowed := g.choose(dir)
	reader := includer{guide: g, scope: s, reach: g.reach(dir, s), seen: map[string]bool{}}
	for _, path := range chosen {
		reader.load(path, "")
	}
	if shadowed != "" && !reader.seen[shadowed] {
		file := g.file(shadowed)
		file.Why = usualName + " beside it takes its place"
		reader.files = append(reader.files, file)
	}
	g.dirs[dir] = reader.files
	return reader.files
}

// choose returns the files of dir that the settings name, and the one that
// would have been used in their absence.
func (g *Guide) choose(dir string) (chosen []string, shadowed string) {
	for _, name := range g.names() {
		if path := filepath.Join(dir, name); exists(path) {
			chosen = append(chosen, path)
		}
	}
	if len(g.config.Names()) == 0 && len(chosen) > 1 {
		return chosen[:1], chosen[1]
	}
	return chosen, ""
}

func (g *Guide) names() []string {
	if names := g.config.Names(); len(names) > 0 {
		return names
	}
	return []string{usualName, fallbackName}
}

// reach words what the files of dir apply to.
func (g *Guide) reach(dir string, s scope) string {
	switch {
	case s == personal:
		return "The user's instructions for every project"
	case sandbox.Within(g.config.Dir, dir):
		return "Project instructions"
	default:
		return "Instructions for the files under " + g.file(dir).Name + "/"
	}
}

// An includer loads the files of one directory and follows their @ lines.
type includer struct {
	guide *Guide
	scope scope
	reach string
	seen  map[string]bool // ends cycles
	files []File
}

func (r *includer) load(path, includedBy string) {
	file := r.guide.file(path)
	entry, err := r.read(path, includedBy != "")
	switch {
	case errors.Is(err, fs.ErrNotExist) && includedBy != "":
		err = fmt.Errorf("%s includes it, but there is no such file", includedBy)
		fallthrough
	case err != nil:
		r.files = append(r.files, file.refused(err))
		return
	case r.seen[entry.resolved]:
		return
	}
	r.seen[entry.resolved] = true
	r.files = append(r.files, r.describe(file, entry, includedBy))
	for _, target := range entry.value.includes {
		next := r.resolve(target, filepath.Dir(entry.resolved))
		// "@ana owns this package" is prose, unless a file has that name.
		if !strings.Contains(target, " ") || exists(next) {
			r.load(next, file.Name)
		}
	}
}

func (r *includer) read(path string, included bool) (cached[instructionText], error) {
	if !r.scope.trusted {
		return cached[instructionText]{}, errUntrusted
	}
	entry, err := r.guide.texts.load(path, r.scope.root, parseInstructions)
	if err == nil && r.scope != personal && (included || entry.resolved != path) && r.guide.denied(entry.resolved) {
		err = errDenied
	}
	return entry, err
}

func (r *includer) describe(file File, entry cached[instructionText], includedBy string) File {
	text := entry.value
	if text.body == "" {
		file.Why = "it is empty"
		return file
	}
	file.Loaded, file.Size, file.real = true, len(text.body), entry.resolved
	file.note = r.reach + ", from " + file.Name + ":\n" + text.body
	if includedBy != "" {
		file.Why = "included by " + includedBy
	}
	if text.remark != "" {
		file.Why, file.Faulty = text.remark, true
	}
	return file
}

func (r *includer) resolve(target, dir string) string {
	if rest, ok := strings.CutPrefix(target, "~/"); ok {
		return filepath.Join(r.guide.config.UserHome, rest)
	}
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(dir, target)
}

// instructionText is the content of an instruction file.
type instructionText struct {
	body, remark string
	includes     []string
}

func parseInstructions(text string) instructionText {
	parsed := instructionText{body: strings.TrimSpace(text), remark: garbled(text)}
	fence := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			// With more backticks further on, the line is inline code.
			if info := strings.TrimLeft(line, line[:1]); !strings.Contains(info, "`") {
				fence = line[:len(line)-len(info)]
			}
		default:
			line = strings.TrimPrefix(strings.TrimPrefix(line, "- "), "* ")
			if target, ok := strings.CutPrefix(line, "@"); ok && target != "" {
				parsed.includes = append(parsed.includes, target)
			}
		}
	}
	return parsed
}
