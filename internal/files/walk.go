package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// maxWorkers is where more threads stop making a walk faster.
const maxWorkers = 12

// A Tree is the files under a root, less those that ignore files leave out.
// Symlinks in it are listed, and never followed.
type Tree struct {
	// Root is a directory, or a single file.
	Root string
	// Glob, if set, picks files: by name if it has no slash, and otherwise by
	// their path from Root. With a leading "!" it leaves them out.
	Glob string
	// Hidden, if set, reports the files and directories to leave out.
	Hidden func(path string) bool
}

func (t Tree) hides(path string) bool { return t.Hidden != nil && t.Hidden(path) }

func (t Tree) picks(file string) bool {
	if t.Glob == "" {
		return true
	}
	glob, negated := strings.CutPrefix(t.Glob, "!")
	subject, ok := below(t.Root, file)
	if !ok || !strings.Contains(glob, "/") {
		subject = filepath.Base(file)
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), subject) != negated
}

// Walk calls visit for each file of a tree, in no order and from several
// goroutines. It includes the documents that are not on disk yet.
func (f *FS) Walk(ctx context.Context, tree Tree, visit func(path string)) error {
	if !doublestar.ValidatePattern(tree.Glob) {
		return fmt.Errorf("%q is not a valid glob: check its brackets and braces", tree.Glob)
	}
	if mount, name, ok := f.mounted(tree.Root); ok {
		return walkMount(mount, name, tree, visit)
	}
	unwritten := false
	for _, open := range f.openPaths() {
		if _, inside := below(tree.Root, open); (inside || open == tree.Root) && f.onlyInBuffer(open) {
			if unwritten = true; tree.picks(open) && !tree.hides(open) {
				visit(open)
			}
		}
	}
	switch info, err := os.Stat(tree.Root); {
	case errors.Is(err, fs.ErrNotExist) && unwritten:
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		if tree.picks(tree.Root) && !tree.hides(tree.Root) {
			visit(tree.Root)
		}
		return nil
	}
	return walkDisk(ctx, tree, visit)
}

func (f *FS) onlyInBuffer(path string) bool {
	if exists(path) {
		return false
	}
	file, ok := f.overlay(path, File{Missing: true}, nil)
	return ok && !file.Missing
}

func walkMount(mount fs.FS, root string, tree Tree, visit func(path string)) error {
	return fs.WalkDir(mount, root, func(name string, entry fs.DirEntry, err error) error {
		if root != "." {
			name = strings.TrimPrefix(name, root)
		}
		if full := path.Join(tree.Root, name); err == nil && !entry.IsDir() && tree.picks(full) {
			visit(full)
		}
		return err
	})
}

// A folder is a directory that waits to be read, with the rules that reach it.
type folder struct {
	path  string
	rules *rules
}

// A walker shares a stack of folders among its workers.
type walker struct {
	tree  Tree
	visit func(path string)

	mu      sync.Mutex
	stirred sync.Cond
	stack   []folder
	busy    int
}

func walkDisk(ctx context.Context, tree Tree, visit func(path string)) error {
	w := &walker{tree: tree, visit: visit}
	w.stirred.L = &w.mu
	var err error
	if w.stack, err = w.read(ctx, folder{tree.Root, rulesAbove(tree.Root)}); err != nil {
		return err
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() { w.work(ctx) })
	}
	workers.Wait()
	return ctx.Err()
}

func (w *walker) work(ctx context.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.stack) > 0 || w.busy > 0 {
		if len(w.stack) == 0 {
			w.stirred.Wait()
			continue
		}
		next := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		w.busy++
		w.mu.Unlock()
		// A directory that we may not read has nothing to show.
		found, _ := w.read(ctx, next)
		w.mu.Lock()
		w.stack = append(w.stack, found...)
		w.busy--
		w.stirred.Broadcast()
	}
}

// read visits a folder's files and returns its subfolders.
func (w *walker) read(ctx context.Context, dir folder) ([]folder, error) {
	entries, rules, err := dir.entries()
	var found []folder
	for _, entry := range entries {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		switch path := dir.join(entry.Name()); {
		case !entry.IsDir() && !w.tree.picks(path), w.tree.hides(path):
		case entry.IsDir():
			found = append(found, folder{path, rules})
		default:
			w.visit(path)
		}
	}
	return found, err
}

func (d folder) join(name string) string {
	return strings.TrimSuffix(d.path, string(filepath.Separator)) + string(filepath.Separator) + name
}

// entries returns what a folder holds that is not ignored, and the rules for
// its subfolders.
func (d folder) entries() ([]fs.DirEntry, *rules, error) {
	entries, err := os.ReadDir(d.path)
	rules := d.rules.enter(d.path, func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	})
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		name := entry.Name()
		return name == ".git" || name == ".hg" || name == ".jj" || name == ".svn" ||
			rules != nil && rules.ignores(d.join(name), name, entry.IsDir())
	}), rules, err
}

// List returns the names in a tree's root, sorted. A directory's ends in "/".
func (f *FS) List(tree Tree) ([]string, error) {
	var entries []fs.DirEntry
	var err error
	if mount, name, ok := f.mounted(tree.Root); ok {
		entries, err = fs.ReadDir(mount, name)
	} else {
		entries, _, err = folder{tree.Root, rulesAbove(tree.Root)}.entries()
	}
	var names []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case tree.hides(filepath.Join(tree.Root, name)):
		case entry.IsDir():
			names = append(names, name+"/")
		default:
			names = append(names, name)
		}
	}
	return names, err
}

// Find returns the first files of a tree in the order of their paths, and how
// many there are in all.
func (f *FS) Find(ctx context.Context, tree Tree, limit int) (paths []string, total int, err error) {
	first := top[string]{limit: limit, compare: strings.Compare}
	err = f.Walk(ctx, tree, func(path string) { first.add(1, path) })
	return first.sorted(), first.total, err
}

// A top keeps the least of the values that it is given, in bounded memory.
type top[T any] struct {
	limit   int
	compare func(a, b T) int

	mu     sync.Mutex
	values []T
	// full is true once values[limit-1] is the value to beat.
	full  bool
	total int
}

// add offers some of a number of values.
func (t *top[T]) add(count int, values ...T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += count
	for _, value := range values {
		if !t.full || t.compare(value, t.values[t.limit-1]) < 0 {
			t.values = append(t.values, value)
		}
	}
	if len(t.values) > 2*t.limit {
		t.values, t.full = t.sorted(), true
	}
}

func (t *top[T]) sorted() []T {
	slices.SortFunc(t.values, t.compare)
	return t.values[:min(len(t.values), t.limit)]
}
