package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/repo"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A repository is the git repository that holds a folder, or would.
type repository struct {
	// top is the root of the working tree, and dir the git directory that all
	// its worktrees share.
	top, dir string
	exists   bool
}

// findRepository follows a .git file only to a directory that points back at
// it, as those of worktrees and submodules do. The file could name any
// directory, and what it names becomes writable.
func findRepository(folder string) repository {
	found, ok := repo.Find(folder)
	isOwn, isWorktree := found.GitDir == filepath.Join(found.Root, ".git"), found.Common != found.GitDir
	if ok && (isOwn || isWorktree && !Within(found.GitDir, found.Root) || pointer(found.GitDir, configValue(found.GitDir, "worktree")) == found.Root) {
		return repository{top: found.Root, dir: found.Common, exists: true}
	}
	return repository{top: folder, dir: filepath.Join(folder, ".git")}
}

// pointer resolves a path that git stores, relative to base.
func pointer(base, path string) string {
	if path = strings.TrimSpace(path); path == "" {
		return ""
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return Resolve(path)
}

func readString(path string) string {
	text, _ := store.ReadText(path) // a file that cannot be read says nothing
	return string(text)
}

// configValue is for a key whose name only one section of git's config uses.
func configValue(dir, key string) string {
	return valueOf(readString(filepath.Join(dir, "config")), key)
}

// valueOf is the last value of a key among lines of the form key = value.
func valueOf(text, key string) (value string) {
	for line := range strings.Lines(text) {
		if name, rest, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(name), key) {
			value = strings.Trim(strings.TrimSpace(rest), `"`)
		}
	}
	return value
}

// protect covers whatever tells git to run a program, or where to find more of that.
func (r repository) protect(p *Policy) {
	if entry := filepath.Join(r.top, ".git"); p.Level(entry) == Writable {
		p.watched = append(p.watched, entry)
		if info, err := os.Lstat(entry); err == nil && !info.IsDir() {
			p.protect(entry)
		}
	}
	// With a HEAD, a working tree can pass for a bare repository, and its files for
	// hooks and config. Where case does not count, the name is too common to take.
	if head := filepath.Join(r.top, "HEAD"); runtime.GOOS == "linux" && occupant(head) == nil {
		p.protect(head)
	}
	config := readString(filepath.Join(r.dir, "config"))
	for line := range strings.Lines(config) {
		if included := valueOf(line, "path"); included != "" { // under [include] or [includeIf]
			if included = pointer(r.dir, included); p.Level(included) == Writable {
				p.protect(included)
				p.watched = append(p.watched, included)
			}
		}
	}
	if hooks := valueOf(config, "hookspath"); hooks != "" {
		if hooks = pointer(r.top, hooks); p.Level(hooks) == Writable && !Within(r.top, hooks) {
			p.protect(hooks)
			p.watched = append(p.watched, hooks, filepath.Join(hooks, "*"))
		}
	}
	if p.Level(r.dir) != Writable { // but its links may lead to what is
		p.protect(Resolve(filepath.Join(r.dir, "config")), Resolve(filepath.Join(r.dir, "hooks")))
		return
	}
	if r.exists {
		p.reserved = append(p.reserved, filepath.Join(r.dir, "hooks"))
	} else {
		p.unborn = append(p.unborn, r.dir)
	}
	protectGitDir(p, r.dir)
}

func protectGitDir(p *Policy, dir string) {
	p.gitDirs = append(p.gitDirs, dir)
	p.protect(under(dir, "config config.worktree commondir hooks")...)
	p.watched = append(p.watched, under(dir, "config config.worktree commondir hooks hooks/*")...)
	for _, worktree := range subdirectories(filepath.Join(dir, "worktrees")) {
		p.protect(under(worktree, "config.worktree commondir gitdir")...)
		p.watched = append(p.watched, under(worktree, "config.worktree commondir")...)
	}
	protectModules(p, filepath.Join(dir, "modules"))
}

// protectModules descends, because a submodule's name may hold slashes. It
// reports whether it found any.
func protectModules(p *Policy, parent string) (found bool) {
	for _, dir := range subdirectories(parent) {
		head := filepath.Join(dir, "HEAD")
		if info := occupant(head); info != nil && !info.IsDir() {
			protectGitDir(p, dir)
			found = true
		} else if protectModules(p, dir) {
			if found = true; info == nil { // a HEAD here would end the next descent
				p.protect(head)
				p.watched = append(p.watched, head)
			}
		}
	}
	return found
}

// occupant is what is at a path, or nil. A socket does not count, since a command
// can make one even where it cannot write.
func occupant(path string) fs.FileInfo {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket == 0 {
		return info
	}
	return nil
}

func subdirectories(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
