package memory

import (
	"fmt"
	"iter"

	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// A shelf holds the records of the global scope or of one project, in one edition.
type shelf struct {
	*edition
	name string // "global", or a project's id; empty for a folder that has no project
	tally

	entries  map[uint32]*entry // by seq
	holders  map[slot]*entry
	postings map[indexed][]rank.Posting
}

// An entry is one stored revision. Its Record never changes.
type entry struct {
	Record
	seq    uint32 // zero for a revision that is not the latest
	tokens int    // what cost has worked out
}

// A slot is what at most one active record of a shelf may fill.
type slot struct{ agent, key string }

// A tally is the stored counts of a shelf.
type tally struct {
	Counts
	keyed  int // active records that have a key
	length int // of the active records, in terms
}

func (t tally) String() string {
	return fmt.Sprint(t.Active, t.Unverified, t.Agents, t.Archived, t.Unpurged, t.keyed, t.length)
}

func recordPrefix(shelf string) string { return "n/" + shelf + "/" }
func tallyKey(shelf string) string     { return "c/" + shelf }

func (e *edition) shelf(name string) *shelf {
	return keep(e, e.shelves, name, func() *shelf {
		s := &shelf{edition: e, name: name, entries: map[uint32]*entry{}, holders: map[slot]*entry{}, postings: map[indexed][]rank.Posting{}}
		if counts, found := e.tx.Get(tallyKey(name)); found {
			if _, err := fmt.Sscan(counts, &s.Active, &s.Unverified, &s.Agents, &s.Archived, &s.Unpurged, &s.keyed, &s.length); err != nil {
				e.tx.Damaged(tallyKey(name))
			}
		}
		return s
	})
}

// at is the record that an index names. If the Tx fails, it is one that nobody is told.
func (s *shelf) at(seq uint32) *entry {
	return keep(s.edition, s.entries, seq, func() *entry {
		value, _ := s.tx.Get(recordPrefix(s.name) + ordinal(seq))
		e := s.decode(s.name, seq, value)
		if !s.tx.Failed() {
			s.byID[e.ID] = e
		}
		return e
	})
}

// all yields the records in the order of their last change, forgotten ones too. It keeps none.
func (s *shelf) all() iter.Seq[*entry] { return s.decodeAll(s.tx.Scan(recordPrefix(s.name))) }

// newest is all in reverse.
func (s *shelf) newest() iter.Seq[*entry] { return s.decodeAll(s.tx.Back(recordPrefix(s.name))) }

func (s *shelf) decodeAll(stored iter.Seq2[string, string]) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for seq, value := range stored {
			if !yield(s.decode(s.name, parseOrdinal(seq), value)) {
				return
			}
		}
	}
}

// labelled yields the records that have a label, the newest first.
func (s *shelf) labelled(label string) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		if s.Active+s.Archived == 0 {
			return
		}
		for seq := range s.tx.Back(labelPrefix(s.name, label)) {
			if !yield(s.at(parseOrdinal(seq))) {
				return
			}
		}
	}
}

// holder is the active record that fills a slot, or nil.
func (s *shelf) holder(slot slot) *entry {
	if slot.key == "" || s.keyed == 0 {
		return nil
	}
	return keep(s.edition, s.holders, slot, func() *entry {
		for e := range s.labelled(slot.label()) {
			return e
		}
		return nil
	})
}

// stored is this shelf's record with an id, forgotten or not, or nil.
func (s *shelf) stored(id string) *entry {
	if e := s.latest(id); e != nil && e.shelf() == s.name {
		return e
	}
	return nil
}

// visible is stored, for a record that is not forgotten.
func (s *shelf) visible(id string) *entry {
	if e := s.stored(id); e != nil && e.kept() {
		return e
	}
	return nil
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

// kept is true until a record is forgotten.
func (r *Record) kept() bool { return r.Status == Active || r.Status == Archived }

func (r *Record) slot() slot { return slot{r.Agent, r.Key} }
