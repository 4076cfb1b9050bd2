package guidance

import (
	"path/filepath"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/repo"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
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
		s = scope{root: g.root(folder), trusted: g.config.Trusted(folder)}
		g.scopes[folder] = s
	}
	return s
}

// root is the top of a folder's repository, or else the folder. A home directory
// kept in git is no project's root: that would open all of it to includes.
func (g *Guide) root(folder string) string {
	tree, found := repo.Find(folder)
	if !found || g.config.Confined || sandbox.Within(g.config.UserHome, tree.Root) {
		return folder
	}
	return tree.Root
}

// scopeOf finds the project that a touched directory belongs to: that of the
// innermost workspace folder around it, or else this folder's repository.
func (g *Guide) scopeOf(dir string, folders []string) (scope, bool) {
	holder := ""
	for _, folder := range folders {
		if sandbox.Within(dir, folder) && len(folder) > len(holder) {
			holder = folder
		}
	}
	if holder == "" {
		holder = g.config.Dir
	}
	s := g.project(holder)
	return s, sandbox.Within(dir, s.root)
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
