package memory

import (
	"os"
	"path"
	"path/filepath"
	"strings"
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
	common, within := repository(dir)
	if common == "" {
		return identity{own, []string{own}}
	}
	// No clean path holds a double slash, so the two halves cannot run together.
	key := func(within string) string { return "git:" + common + "//" + within }
	// The plain path comes second so that a folder keeps its memory through git init.
	uses := []string{key(within), own}
	for within != "." {
		within = path.Dir(within)
		uses = append(uses, key(within))
	}
	return identity{uses[0], uses}
}

// repository reads what git rev-parse would print, without the cost of running
// it: the common directory, and the path of dir below the top of its worktree.
func repository(dir string) (common, within string) {
	for top := dir; ; top = filepath.Dir(top) {
		git := follow(filepath.Join(top, ".git"), "gitdir: ")
		if _, err := os.Stat(filepath.Join(git, "HEAD")); err == nil {
			if _, err := os.Stat(filepath.Join(git, "commondir")); err == nil {
				git = follow(filepath.Join(git, "commondir"), "")
			}
			common, _ = filepath.EvalSymlinks(git)
			within, _ = filepath.Rel(top, dir)
			return common, filepath.ToSlash(within)
		}
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
}

// follow returns the path that a one-line file points to, and any other path as it is.
func follow(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return file
	}
	line, _ := os.ReadFile(file)
	target := strings.TrimPrefix(strings.TrimRight(string(line), "\r\n"), prefix)
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}
