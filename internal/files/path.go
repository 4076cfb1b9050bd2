package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// maxLinks ends a loop of dangling symlinks.
const maxLinks = 40

// Resolve makes a path absolute, from dir, and follows its symlinks. The path
// need not exist: a dangling link resolves to where a write through it would land.
func Resolve(dir, path string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return follow(filepath.Clean(path), maxLinks)
}

func follow(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	parent, err := follow(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path, nil
	case links == 0:
		return "", fmt.Errorf("%s: too many levels of symbolic links", path)
	case !filepath.IsAbs(target):
		target = filepath.Join(parent, target)
	}
	return follow(filepath.Clean(target), links-1)
}

// Short is a path as it is shown: from dir if it lies inside, with slashes.
func Short(dir, path string) string {
	if path == dir {
		return "."
	}
	if rest, ok := below(dir, path); ok {
		return rest
	}
	return path
}

// below is the part of path after dir, with slashes.
func below(dir, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(filepath.ToSlash(path), strings.TrimSuffix(filepath.ToSlash(dir), "/")+"/")
	return rest, ok
}

// fold is the same for two spellings of one path, on the systems that ignore case.
func fold(path string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(path)
	}
	return path
}
