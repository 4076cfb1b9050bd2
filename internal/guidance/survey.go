package guidance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// surveyLimit bounds the directory entries that [Guide.Files] looks at.
const surveyLimit = 50_000

// Files lists the instruction files that a session with these touched
// directories has loaded, and those that it has not. To find the nested ones it
// searches the folder, so it is for a command and not for a turn.
func (g *Guide) Files(touched []string) []File {
	g.mu.Lock()
	files := g.instructions(touched)
	trusted := g.project(g.config.Dir).trusted
	g.mu.Unlock()

	listed := map[string]bool{}
	for _, file := range files {
		listed[file.Path], listed[file.real] = true, true
	}
	for _, path := range g.survey() {
		if !listed[path] {
			file := g.file(path)
			file.Why = g.whyUnloaded(path, trusted)
			files = append(files, file)
		}
	}
	return files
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
func (g *Guide) survey() (paths []string) {
	names := append([]string{usualName, fallbackName}, g.config.Names()...)
	queue := []string{g.config.Dir}
	for budget := surveyLimit; len(queue) > 0 && budget > 0; queue = queue[1:] {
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
	return paths
}
