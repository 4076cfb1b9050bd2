package sandbox

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// The limits of the search for nested repositories.
const (
	maxSearched = 2000
	maxNested   = 100
)

// unsearchedGap is the gap of a system that protects only what the search finds.
const unsearchedGap = "The hooks and config of a nested repository can be written in the turn that creates it, " +
	"and wherever the search for such repositories does not go."

// rebuilt names the directories that tools fill with clones and then remove,
// which protection would keep them from. Those with a leading dot count too.
var rebuilt = []string{"node_modules", "target", "build", "_build", "dist", "out", "deps", "tmp", "venv"}

// A Search finds the working trees inside one session's folders.
type Search struct {
	mu       sync.Mutex
	occasion string
	folders  []string
	tops     []string
}

// Find returns the working trees, the shallowest first. It looks only once on
// each occasion that has a name.
func (s *Search) Find(folders []string, occasion string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if occasion == "" || occasion != s.occasion || !slices.Equal(folders, s.folders) {
		s.occasion, s.folders, s.tops = occasion, folders, surveyOf(folders).refresh()
	}
	return s.tops
}

// Survey reads the folders' directories ahead of a [Search], which then reads only those that change.
func Survey(folders []string) {
	s := surveyOf(folders)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listings == nil {
		s.descend()
	}
}

// A survey remembers what each directory held, for all the sessions in some folders.
type survey struct {
	folders []string

	mu       sync.Mutex
	listings []listing
	tops     []string
}

var surveys sync.Map

func surveyOf(folders []string) *survey {
	found, _ := surveys.LoadOrStore(strings.Join(folders, "\x00"), &survey{folders: folders})
	return found.(*survey)
}

// A listing is what the search needs of one directory.
type listing struct {
	dir            string
	stamp          stamp
	subdirectories []string
	hasGit         bool
}

// refresh reads again the directories that have changed, and returns the working trees.
func (s *survey) refresh() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changed atomic.Bool
	inParallel(s.listings, func(l *listing) {
		if now, _ := stampOf(l.dir); now == (stamp{}) || now != l.stamp {
			before := *l
			if l.read(); l.hasGit != before.hasGit || !slices.Equal(l.subdirectories, before.subdirectories) {
				changed.Store(true)
			}
		}
	})
	if changed.Load() || s.listings == nil {
		s.descend()
	}
	return s.tops
}

// descend goes down level by level, reading the directories that it has no listing of.
func (s *survey) descend() {
	known := map[string]listing{}
	for _, l := range s.listings {
		known[l.dir] = l
	}
	s.listings, s.tops = make([]listing, 0, maxSearched), nil
	for dirs := s.folders; len(dirs) > 0; {
		start := len(s.listings)
		s.listings = s.listings[:min(start+len(dirs), maxSearched)]
		level := s.listings[start:]
		for i := range level {
			level[i].dir = dirs[i]
		}
		inParallel(level, func(l *listing) {
			if old, ok := known[l.dir]; ok {
				*l = old
			} else {
				l.read()
			}
		})
		dirs = nil
		for _, l := range level {
			if dirs = append(dirs, l.subdirectories...); l.hasGit && len(s.tops) < maxNested && !slices.Contains(s.folders, l.dir) {
				s.tops = append(s.tops, l.dir)
			}
		}
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(s.folders, dir) }) // one inside another has had its turn
	}
}

func inParallel(listings []listing, visit func(*listing)) {
	const worthAThread = 32
	var next atomic.Int64
	work := func() {
		for at := next.Add(1) - 1; at < int64(len(listings)); at = next.Add(1) - 1 {
			visit(&listings[at])
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(listings)/worthAThread) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
