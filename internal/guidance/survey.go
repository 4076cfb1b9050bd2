package guidance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// Dirs returns the directories, at or above the touched ones, that hold instructions.
func (g *Guide) Dirs(touched []string) (dirs []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, file := range g.instructions(touched) {
		dir := filepath.Dir(file.Path)
		if !slices.Contains(dirs, dir) && slices.ContainsFunc(touched, func(below string) bool { return sandbox.Within(below, dir) }) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Files lists the instruction files that a session with these touched
// directories has loaded, and those that it has not. To find the nested ones it
// searches the folder, so it is for a command and not for a turn. It opens no
// further directory once it has seen limit names, and reports whether any was left.
func (g *Guide) Files(touched []string, limit int) (files []File, more bool) {
	g.mu.Lock()
	files = g.instructions(touched)
	trusted := g.project(g.config.Dir).trusted
	g.mu.Unlock()

	listed := map[string]bool{}
	for _, file := range files {
		listed[file.Path], listed[file.real] = true, true
	}
	paths, more := g.survey(limit)
	for _, path := range paths {
		if !listed[path] {
			file := g.file(path)
			file.Why = g.whyUnloaded(path, trusted)
			files = append(files, file)
		}
	}
	return files, more
}

func (g *Guide) whyUnloaded(path string, trusted bool) string {
	chosen, shadowed := g.choose(filepath.Dir(path))
	switch {
	case !trusted:
		return errUntrusted.Error()
	case path == shadowed:
		return usualName + " beside it takes its place"
	case !slices.Contains(chosen, path):
		return "the name must be exactly " + strings.Join(g.names(), " or ") + "; see the setting context.fileName"
	case filepath.Dir(path) == g.config.Dir:
		return "it is the same file as another"
	default:
		return "no tool has touched its directory yet"
	}
}

// survey finds what looks like an instruction file, nearest first.
func (g *Guide) survey(budget int) (paths []string, more bool) {
	names := append([]string{usualName, fallbackName}, g.config.Names()...)
	queue := []string{g.config.Dir}
	for ; len(queue) > 0 && budget > 0; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0]) // what cannot be listed has nothing to show
		budget -= len(entries)
		for _, entry := range entries {
			name := entry.Name()
			switch {
			case !entry.IsDir():
				if slices.ContainsFunc(names, func(wanted string) bool { return strings.EqualFold(name, wanted) }) {
					paths = append(paths, filepath.Join(queue[0], name))
				}
			case name[0] != '.' && name != "node_modules" && name != "vendor":
				queue = append(queue, filepath.Join(queue[0], name))
			}
		}
	}
	return paths, len(queue) > 0
}
