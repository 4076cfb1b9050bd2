package memory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// A shelf holds the records of the global scope or of one project: a fold over
// its entries on disk.
type shelf struct {
	name   string // "global", or a project's id
	log    []*entry
	latest map[string]*entry // by id, forgotten records too
	// keys has the active records. A slot has two only in the middle of a commit,
	// as when an import swaps keys or a record arrives with its history.
	keys map[slot][]*entry
	// tiers lists the active entries as they were written, by their claim on the model's attention.
	tiers [3][]*entry
	index *rank.Index // nil until the first ranked search
}

// An entry is one stored revision. Its Record never changes.
type entry struct {
	Record
	seq      uint64 // its place among all entries of the store
	position int    // its place in the shelf's log
	previous *entry
	replaced bool
	tokens   int // what cost has worked out
}

// A slot is what at most one active record of a shelf may fill.
type slot struct{ agent, key string }

func newShelf(name string) *shelf {
	return &shelf{name: name, latest: map[string]*entry{}, keys: map[slot][]*entry{}}
}

func entryKey(shelf string, seq uint64) string { return fmt.Sprintf("r/%s/%016x", shelf, seq) }

// seq is that of the last entry.
func (s *shelf) seq() uint64 {
	if len(s.log) == 0 {
		return 0
	}
	return s.log[len(s.log)-1].seq
}

// readOn takes in the entries that were written since it last ran.
func (s *shelf) readOn(tx *disk.Tx) error {
	prefix := "r/" + s.name + "/"
	return tx.Scan(prefix, entryKey(s.name, s.seq()+1), func(key, value string) (err error) {
		e := &entry{position: len(s.log)}
		if e.seq, err = strconv.ParseUint(strings.TrimPrefix(key, prefix), 16, 64); err != nil || !e.decode(value) {
			return tx.Damaged(key)
		}
		e.place(s.name)
		s.apply(e)
		return nil
	})
}

// place sets the fields that follow from the shelf, and so are not stored.
func (r *Record) place(shelf string) {
	r.Scope, r.Project = Project, shelf
	if shelf == string(Global) {
		r.Scope, r.Project = Global, ""
	}
}

func (r *Record) shelf() string {
	if r.Scope == Global {
		return string(Global)
	}
	return r.Project
}

func (s *shelf) apply(e *entry) {
	s.log = append(s.log, e)
	if e.previous = s.latest[e.ID]; e.previous != nil {
		s.retire(e.previous)
	}
	s.latest[e.ID] = e
	switch e.Status {
	case moved:
		e.replaced = true
		delete(s.latest, e.ID)
	case Active:
		s.enlist(e)
	}
}

func (s *shelf) enlist(e *entry) {
	s.tiers[e.tier()] = append(s.tiers[e.tier()], e)
	if e.Key != "" {
		s.keys[e.slot()] = append(s.keys[e.slot()], e)
	}
	if s.index != nil {
		s.index.Add(e.position, e.searchable())
	}
}

func (s *shelf) retire(e *entry) {
	e.replaced = true
	if e.Status != Active {
		return
	}
	if e.Key != "" {
		s.keys[e.slot()] = slices.DeleteFunc(s.keys[e.slot()], func(other *entry) bool { return other == e })
	}
	if s.index != nil {
		s.index.Remove(e.position, e.searchable())
	}
}

func (s *shelf) ranked() *rank.Index {
	if s.index == nil {
		s.index = new(rank.Index)
		for _, e := range s.log {
			if e.live() {
				s.index.Add(e.position, e.searchable())
			}
		}
	}
	return s.index
}

// holder is the active record that fills a slot, or nil.
func (s *shelf) holder(slot slot) *entry {
	if holders := s.keys[slot]; len(holders) > 0 {
		return holders[0]
	}
	return nil
}

// visible is the latest revision of a record that is not forgotten, or nil.
func (s *shelf) visible(id string) *entry {
	if e := s.latest[id]; e != nil && e.Status != forgotten {
		return e
	}
	return nil
}

func (e *entry) live() bool { return !e.replaced && e.Status == Active }

// history lists the record's revisions up to this one, oldest first.
func (e *entry) history() (revisions []*entry) {
	for ; e != nil; e = e.previous {
		revisions = append(revisions, e)
	}
	slices.Reverse(revisions)
	return revisions
}

func (r *Record) slot() slot { return slot{r.Agent, r.Key} }

func (r *Record) searchable() string {
	if r.Key == "" {
		return r.Content
	}
	return r.Key + "\n" + r.Content
}

func (r *Record) tier() int {
	switch {
	case r.Kind == preference:
		return 0
	case r.Verified:
		return 1
	}
	return 2
}
