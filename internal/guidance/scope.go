package guidance

import (
	"path/filepath"
	"slices"
)

// A scope is where files come from: a project, or the user's own directories.
type scope struct {
	// root is the top of the project, which no link or include may leave. It is
	// empty for the user's own files, which are often links into a dotfiles folder.
	root    string
	trusted bool
}

var personal = scope{trusted: true}

// project is the scope of a workspace folder. Trust in the folder extends to
// the directories above it in the same repository.
func (g *Guide) project(folder string) scope {
	s, ok := g.scopes[folder]
	if !ok {
		s = scope{root: repositoryRoot(folder, g.config.UserHome), trusted: g.config.Trusted(folder)}
		g.scopes[folder] = s
	}
	return s
}

// repositoryRoot is the nearest directory at or above folder that holds .git,
// or else folder. A home directory kept in git is no project's root: that would
// open all of it to includes.
func repositoryRoot(folder, userHome string) string {
	for dir := folder; dir != userHome && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return dir
		}
	}
	return folder
}

// scopeOf finds the project that a touched directory belongs to: that of the
// innermost workspace folder around it, or else this folder's repository.
func (g *Guide) scopeOf(dir string, folders []string) (scope, bool) {
	holder := ""
	for _, folder := range folders {
		if inside(folder, dir) && len(folder) > len(holder) {
			holder = folder
		}
	}
	if holder == "" {
		holder = g.config.Dir
	}
	s := g.project(holder)
	return s, inside(s.root, dir)
}

// descent lists the directories from the scope's root down to dir.
func (s scope) descent(dir string) []string {
	dirs := []string{dir}
	for len(dir) > len(s.root) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}
