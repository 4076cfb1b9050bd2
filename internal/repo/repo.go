// Package repo finds the git repository around a folder from the files that git
// keeps, without running git or reading its configuration.
package repo

import (
	"os"
	"path/filepath"
	"strings"
)

// A Repo is one working tree. Its paths have their symlinks resolved.
type Repo struct {
	// Root is the top of the working tree.
	Root string
	// GitDir is the tree's own git directory.
	GitDir string
	// Common is the directory that all worktrees share. It differs from GitDir
	// only in a worktree that the repository itself lists, so that a folder
	// cannot claim to belong to a repository by writing a .git file.
	Common string
}

// Find returns the working tree that holds dir, whose symlinks are resolved.
func Find(dir string) (Repo, bool) {
	for ; ; dir = filepath.Dir(dir) {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
			return Repo{Root: dir, GitDir: dotGit, Common: dotGit}, true
		}
		if gitDir := pointer(dotGit, "gitdir:"); gitDir != "" {
			repo := Repo{Root: dir, GitDir: gitDir, Common: gitDir}
			common := pointer(filepath.Join(gitDir, "commondir"), "")
			if pointer(filepath.Join(gitDir, "gitdir"), "") == dotGit && filepath.Dir(gitDir) == filepath.Join(common, "worktrees") {
				repo.Common = common
			}
			return repo, true
		}
		if filepath.Dir(dir) == dir {
			return Repo{}, false
		}
	}
}

// pointer follows a file that holds one path, or returns "".
func pointer(file, prefix string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	text, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(string(text), prefix)
	if path = strings.TrimSpace(path); !ok || path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// Origin returns the place in the main working tree, or in the bare repository,
// that corresponds to a path in a linked worktree. Any other path is its own origin.
func (r Repo) Origin(path string) string {
	relative, err := filepath.Rel(r.Root, path)
	if r.Common == r.GitDir || err != nil {
		return path
	}
	if filepath.Base(r.Common) == ".git" {
		return filepath.Join(filepath.Dir(r.Common), relative)
	}
	return filepath.Join(r.Common, relative)
}
