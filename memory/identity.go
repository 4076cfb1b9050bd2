package memory

import (
	"path"
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/repo"
)

// An identity says which folder a path is, however it was reached.
type identity struct {
	// key is the git common directory and the path within the repository, or
	// outside git the canonical path. It is never shortened or escaped, so two
	// folders cannot share one.
	key string
	// uses lists the keys whose project the folder would use, nearest first.
	uses []string
}

func identify(dir string) identity {
	if canonical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = canonical
	}
	own := "path:" + dir
	tree, inGit := repo.Find(dir)
	if !inGit {
		return identity{own, []string{own}}
	}
	within, _ := filepath.Rel(tree.Root, dir)
	within = filepath.ToSlash(within)
	// No clean path holds a double slash, so the two halves cannot run together.
	key := func(within string) string { return "git:" + tree.Common + "//" + within }
	// The plain path comes second so that a folder keeps its memory through git init.
	uses := []string{key(within), own}
	for within != "." {
		within = path.Dir(within)
		uses = append(uses, key(within))
	}
	return identity{uses[0], uses}
}
