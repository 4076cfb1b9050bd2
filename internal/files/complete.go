package files

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// indexLife is how long one walk serves the keystrokes of a path.
	indexLife = 10 * time.Second
	// indexTime bounds a walk that a keystroke waits for; what it has found by
	// then is offered.
	indexTime = time.Second
)

// An index holds the paths under one root while someone is typing.
type index struct {
	mu    sync.Mutex
	root  string
	paths []indexed
}

type indexed struct{ path, lower string }

// Complete offers up to limit paths for what was typed after "@": first the
// entries of the directory that it names, then paths anywhere under root that
// hold it. They start from root, and a directory's ends in "/".
func (f *FS) Complete(ctx context.Context, root, typed string, limit int) []string {
	dir, start := path.Split(typed)
	var offers []string
	if resolved, err := Resolve(root, dir); err == nil {
		names, _ := f.List(Tree{Root: resolved})
		for _, name := range names {
			if strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) {
				offers = append(offers, dir+name)
			}
		}
	}
	if len(offers) < limit && (start != "" || len(offers) == 0) {
		for _, found := range rank(f.indexOf(ctx, root), strings.ToLower(typed), limit) {
			if !slices.Contains(offers, found) {
				offers = append(offers, found)
			}
		}
	}
	return offers[:max(0, min(len(offers), limit))]
}

// rank returns the paths that hold typed. Those that start their name with it
// come first, then those that have it in their name; shorter ones before longer.
func rank(paths []indexed, typed string, limit int) []string {
	type ranked struct {
		path string
		rank int
	}
	best := top[ranked]{limit: limit, compare: func(a, b ranked) int {
		return cmp.Or(a.rank-b.rank, len(a.path)-len(b.path), strings.Compare(a.path, b.path))
	}}
	for _, entry := range paths {
		if !strings.Contains(entry.lower, typed) {
			continue
		}
		found := ranked{entry.path, 2}
		if at := strings.Index(path.Base(entry.lower), typed); at >= 0 {
			found.rank = min(at, 1)
		}
		best.add(1, found)
	}
	var offers []string
	for _, found := range best.sorted() {
		offers = append(offers, found.path)
	}
	return offers
}

func (f *FS) indexOf(ctx context.Context, root string) []indexed {
	x := &f.index
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.root == root {
		return x.paths
	}
	// The next keystroke cancels this one, but wants the same walk.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), indexTime)
	defer cancel()
	var mu sync.Mutex
	var paths []indexed
	seen := map[string]bool{".": true}
	_ = f.Walk(ctx, Tree{Root: root}, func(file string) {
		mu.Lock()
		defer mu.Unlock()
		name := Short(root, file)
		paths = append(paths, indexed{name, strings.ToLower(name)})
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			paths = append(paths, indexed{dir + "/", strings.ToLower(dir) + "/"})
		}
	})
	x.root, x.paths = root, paths
	time.AfterFunc(indexLife, func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.root, x.paths = "", nil
	})
	return paths
}
