package guidance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A File is an instruction or skill file, and what became of it.
type File struct {
	// Path is absolute, and Name is the same as people would write it here.
	Path, Name string
	Loaded     bool
	// Size is the length of the loaded text in bytes.
	Size int
	// Why is the reason that it is not loaded, or a remark on one that is.
	Why string
	// Faulty is true if the reason is a mistake that someone should mend.
	Faulty bool

	real string // Path with symlinks resolved
	note string
}

// Status says whether the file is loaded, and if not, why.
func (f File) Status() string {
	status := "not loaded"
	if f.Loaded {
		status = "loaded"
	}
	if f.Why != "" {
		status += ": " + f.Why
	}
	return status
}

func (f File) String() string { return f.Name + " is " + f.Status() }

// file starts the record of the file at path.
func (g *Guide) file(path string) File {
	return File{Path: path, Name: files.Short(g.config.Dir, path)}
}

// refused is the record of a file that could not be loaded.
func (f File) refused(err error) File {
	f.Faulty = !errors.Is(err, errUntrusted)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	f.Why = err.Error()
	return f
}

var (
	errUntrusted = errors.New("the folder is not trusted; see /trust")
	errOutside   = errors.New("it leads outside the project; copy it in")
	errDenied    = errors.New("the settings or the sandbox keep the agent from reading it")
	errNotText   = errors.New("it is not text; save it as UTF-8")
)

// exists is true of a dangling symlink too, so that one gets reported.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// readText returns a file's text with plain line ends, and its resolved path.
// Unless bound is empty, the file must lie inside it.
func readText(path, bound string) (text, resolved string, err error) {
	if resolved, err = filepath.EvalSymlinks(path); err != nil {
		return "", "", err
	}
	if bound != "" && !sandbox.Within(resolved, bound) {
		return "", "", errOutside
	}
	data, err := store.ReadText(resolved)
	if err != nil {
		return "", "", err
	}
	text = strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if strings.ContainsRune(text, 0) {
		return "", "", errNotText
	}
	return text, resolved, nil
}

// garbled is the remark on a text in which decoding had to replace bytes.
func garbled(text string) string {
	before, _, found := strings.Cut(text, "\uFFFD")
	if !found {
		return ""
	}
	return fmt.Sprintf("line %d has a character that is not UTF-8; save the file as UTF-8", strings.Count(before, "\n")+1)
}

// A cache keeps what was parsed from each file, so that an unchanged one costs a stat.
type cache[T any] map[cacheKey]cached[T]

type cacheKey struct{ path, bound string }

type cached[T any] struct {
	value    T
	resolved string
	info     fs.FileInfo
}

// settling is the coarsest tick of a file system's clock. A file younger than
// this could change again and keep its time, so it is not cached yet.
const settling = 2 * time.Second

func (c *cache[T]) load(path, bound string, parse func(text string) T) (cached[T], error) {
	key := cacheKey{path, bound}
	info, err := os.Stat(path)
	if old, ok := (*c)[key]; ok && err == nil && unchanged(old.info, info) {
		return old, nil
	}
	delete(*c, key)
	if err != nil {
		return cached[T]{}, err
	}
	settled := time.Since(info.ModTime()).Abs() > settling
	text, resolved, err := readText(path, bound)
	if err != nil {
		return cached[T]{}, err
	}
	entry := cached[T]{parse(text), resolved, info}
	if settled {
		if *c == nil {
			*c = cache[T]{}
		}
		(*c)[key] = entry
	}
	return entry, nil
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
