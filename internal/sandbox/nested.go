package sandbox

import (
	"math"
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
	// quickSearch is how many directories a command's start waits for, where it has a choice.
	quickSearch = 200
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

// A Finding is what one command gets from a [Search].
type Finding struct {
	tops func() []string
	// late reports whether the command is to start without them.
	late func() bool
}

// Begin searches in the background, but leaves a long search until it is asked for.
func (s *Search) Begin(folders []string, occasion string) *Finding {
	f := &Finding{
		tops: sync.OnceValue(func() []string { return s.find(folders, occasion) }),
		late: sync.OnceValue(func() bool { return !surveyOf(folders).isQuick() && Expect().holdsChanges }),
	}
	go f.early()
	return f
}

func (f *Finding) isLate() bool { return f != nil && f.late() }

// early is the working trees that a command starts with.
func (f *Finding) early() []string {
	if f == nil || f.late() {
		return nil
	}
	return f.tops()
}

// find returns the working trees, the shallowest first. It looks only once on
// each occasion that has a name.
func (s *Search) find(folders []string, occasion string) []string {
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
	if !s.whole.Load() {
		s.descend(math.MaxInt)
	}
}

// A survey remembers what each directory held, for all the sessions in some folders.
type survey struct {
	folders []string
	// whole is true once it has gone as far down as a search does.
	whole atomic.Bool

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

// isQuick reports whether the survey is whole, or could be made so in a moment.
func (s *survey) isQuick() bool {
	if s.mu.TryLock() {
		defer s.mu.Unlock()
		if !s.whole.Load() {
			s.descend(quickSearch)
		}
	}
	return s.whole.Load()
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
	if changed.Load() || !s.whole.Load() {
		s.descend(math.MaxInt)
	}
	return s.tops
}

// descend goes down level by level, reading the directories that it has no listing of.
// It gives up at a level that would take it past the budget.
func (s *survey) descend(budget int) {
	known := map[string]listing{}
	for _, l := range s.listings {
		known[l.dir] = l
	}
	s.listings, s.tops = make([]listing, 0, maxSearched), nil
	for dirs := s.folders; len(dirs) > 0; {
		start := len(s.listings)
		if start+len(dirs) > budget {
			return
		}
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
	s.whole.Store(true)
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
