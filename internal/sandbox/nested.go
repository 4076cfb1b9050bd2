package sandbox

import (
	"slices"
	"sync"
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
// The state is RADIAN_HOME.
func (s *Search) Begin(state string, folders []string, occasion string) *Finding {
	f := &Finding{
		tops: sync.OnceValue(func() []string { return s.find(state, folders, occasion) }),
		late: sync.OnceValue(func() bool { return !surveyOf(state, folders).isQuick() && Expect().holdsChanges }),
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
func (s *Search) find(state string, folders []string, occasion string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if occasion == "" || occasion != s.occasion || !slices.Equal(folders, s.folders) {
		s.occasion, s.folders, s.tops = occasion, folders, surveyOf(state, folders).refresh()
	}
	return s.tops
}
