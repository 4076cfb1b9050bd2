package memory

import (
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/repo"
)

// An identity says which folder a path is, however it was reached.
type identity struct {
	// key is the git common directory and the path within the repository, or
	// outside git the canonical path. It is never shortened or escaped, so two
	// folders cannot share one.
	key string
	// own lists the keys of the folder itself, and above those of the folders
	// above it in its repository, nearest first.
	own, above []string
}

func identify(dir string) identity {
	if canonical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = canonical
	}
	tree, inGit := repo.Find(dir)
	if !inGit {
		return identity{key: "path:" + dir, own: []string{"path:" + dir}}
	}
	// No clean path holds a double slash, so the halves of the first key cannot run together.
	// The second is the one from before git init, through which a folder keeps its memory.
	keys := func(dir string) []string {
		within, _ := filepath.Rel(tree.Root, dir)
		return []string{"git:" + tree.Common + "//" + filepath.ToSlash(within), "path:" + tree.Origin(dir)}
	}
	own := keys(dir)
	var above []string
	for dir != tree.Root {
		dir = filepath.Dir(dir)
		above = append(above, keys(dir)...)
	}
	return identity{own[0], own, above}
}
