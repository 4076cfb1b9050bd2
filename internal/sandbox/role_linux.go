package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// A role is what git makes of a path. It follows from the name alone, and so
// covers the repositories that no rule does: those that a command makes itself,
// and those that no search has found.
type role byte

const (
	ordinary role = iota
	// closed paths can only be made as directories: hooks, and the way to further git directories.
	closed
	// barred paths cannot be made at all.
	barred
	// The rest are files that git cannot make a repository without, and that may
	// be written if their text is plain.
	configFile
	commondirFile
	gitFile
)

// roleOf also reports whether the path is among the git directories of submodules.
func (p *Policy) roleOf(path string) (_ role, inModules bool) {
	if strings.EqualFold(filepath.Base(path), ".git") {
		if slices.ContainsFunc(p.unborn, func(dir string) bool { return strings.EqualFold(dir, path) }) {
			return closed, false
		}
		return gitFile, false
	}
	names := p.namesInGitDir(path)
	if len(names) == 0 {
		return ordinary, false
	}
	// What passes for a submodule's git directory may be only the start of another's name.
	if p.inModules(ancestor(path, len(names))) {
		return cmp.Or(roleWithin(names), roleInModules(names)), true
	}
	return roleWithin(names), p.inModules(path)
}

func (p *Policy) inModules(path string) bool {
	names := p.namesInGitDir(path)
	return len(names) > 0 && (names[0] == "modules" || len(names) > 2 && names[0] == "worktrees" && names[2] == "modules" ||
		p.inModules(ancestor(path, len(names))))
}

func ancestor(path string, levels int) string {
	for range levels {
		path = filepath.Dir(path)
	}
	return path
}

// namesInGitDir is the way down to a path from the nearest git directory above
// it, in lower case. It is empty if there is none.
func (p *Policy) namesInGitDir(path string) []string {
	path = strings.ToLower(path)
	rest := ""
	if at := strings.LastIndex(path, "/.git/"); at >= 0 {
		rest = path[at+len("/.git/"):]
	}
	for _, dir := range p.gitDirs {
		if n := len(dir) + 1; n < len(path) && path[n-1] == '/' && (rest == "" || len(path)-n < len(rest)) && strings.EqualFold(path[:n-1], dir) {
			rest = path[n:]
		}
	}
	return strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
}

func roleWithin(names []string) role {
	first, last := names[0], names[len(names)-1]
	switch {
	case first == "hooks" && (len(names) == 1 || !strings.Contains(last, ".sample")): // rsync adds to the name at first
		return closed
	case len(names) == 1 && (first == "config" || first == "config.worktree"):
		return configFile
	case len(names) == 1 && (first == "commondir" || first == "modules") || first == "worktrees" && len(names) <= 2:
		return closed
	case first == "worktrees" && len(names) == 3 && last == "commondir":
		return commondirFile
	case first == "worktrees":
		return roleWithin(names[2:])
	case first == "modules":
		return roleInModules(names[1:])
	}
	return ordinary
}

// roleInModules tries each place at which a submodule's git directory could end,
// since its name may hold slashes.
func roleInModules(names []string) role {
	for at := 1; at < len(names); at++ {
		// Further down a branch may be called config. So no git directory may be there,
		// and git takes none for one that lacks both of these.
		if at > 1 && names[at-2] == "refs" {
			if last := names[len(names)-1]; last == "objects" || last == "commondir" {
				return barred
			}
			break
		} else if found := roleWithin(names[at:]); found != ordinary {
			return found
		}
	}
	return ordinary
}
