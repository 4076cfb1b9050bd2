package sandbox

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A survey remembers what each directory held, for all the sessions in some folders.
type survey struct {
	folders []string
	// file keeps it for later processes.
	file string
	// whole is true once it has gone as far down as a search does.
	whole atomic.Bool
	// unsaved counts the directories that have been read since it was last saved.
	unsaved atomic.Int64

	mu       sync.Mutex
	listings []listing
	tops     []string
}

// A listing is what the search needs of one directory.
type listing struct {
	Dir            string
	Stamp          stamp
	Subdirectories []string
	HasGit         bool
}

// holds reports whether the directory is still as it was read.
func (l listing) holds() bool {
	now, _ := stampOf(l.Dir)
	return now != (stamp{}) && now == l.Stamp
}

var surveys sync.Map

func surveyOf(state string, folders []string) *survey {
	key := strings.Join(folders, "\x00")
	found, _ := surveys.LoadOrStore(key, &survey{folders: folders, file: surveyFile(state, key)})
	return found.(*survey)
}

// Survey reads the folders' directories ahead of a [Search], which then reads only those that change.
// The state is RADIAN_HOME.
func Survey(state string, folders []string) {
	s := surveyOf(state, folders)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.begin(math.MaxInt)
	s.save()
}

// isQuick reports whether the survey is whole, or could be made so in a moment.
func (s *survey) isQuick() bool {
	if s.mu.TryLock() {
		defer s.mu.Unlock()
		s.begin(quickSearch)
	}
	return s.whole.Load()
}

func (s *survey) begin(budget int) {
	if !s.whole.Load() && !s.load() {
		s.descend(budget)
	}
}

// refresh reads again the directories that have changed, and returns the working trees.
func (s *survey) refresh() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var changed atomic.Bool
	inParallel(s.listings, func(l *listing) {
		if !l.holds() {
			before := *l
			if s.read(l); l.HasGit != before.HasGit || !slices.Equal(l.Subdirectories, before.Subdirectories) {
				changed.Store(true)
			}
		}
	})
	if changed.Load() || !s.whole.Load() {
		s.descend(math.MaxInt)
	}
	s.save()
	return s.tops
}

func (s *survey) read(l *listing) {
	s.unsaved.Add(1)
	l.read()
}

// descend goes down level by level, reading the directories that it has no listing of.
// It gives up at a level that would take it past the budget.
func (s *survey) descend(budget int) {
	known := map[string]listing{}
	for _, l := range s.listings {
		known[l.Dir] = l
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
			level[i].Dir = dirs[i]
		}
		inParallel(level, func(l *listing) {
			if old, ok := known[l.Dir]; ok {
				*l = old
			} else {
				s.read(l)
			}
		})
		dirs = nil
		for _, l := range level {
			if dirs = append(dirs, l.Subdirectories...); l.HasGit && len(s.tops) < maxNested && !slices.Contains(s.folders, l.Dir) {
				s.tops = append(s.tops, l.Dir)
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
