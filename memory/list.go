package memory

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Filter picks records. The zero Filter picks all that are active.
type Filter struct {
	Scope Scope
	// Archived adds the archived records.
	Archived bool
	// Agent keeps only that subagent's records.
	Agent string
	// Words must each occur in the content or the key, in any letter case.
	Words []string
}

// List returns the project's records and then the global ones, each in the
// order of their last change.
func (v *View) List(f Filter) (records []Record, err error) {
	words := strings.Fields(fold(strings.Join(f.Words, " ")))
	err = v.read(func(s sight) {
		records = []Record{}
		for _, shelf := range s.shelves(f.Scope) {
			if len(words) == 0 && f.Agent == "" {
				records = slices.Grow(records, shelf.Active)
			}
			for e := range shelf.all() {
				shown := e.Status == Active || f.Archived && e.Status == Archived
				if shown && (f.Agent == "" || e.Agent == f.Agent) && e.holds(words) {
					records = append(records, s.record(e))
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

func (r *Record) holds(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := fold(r.searchable())
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// fold gives equal results for texts that differ only in case or in how accents are encoded.
func fold(text string) string {
	if utf8.RuneCountInString(text) != len(text) {
		text = strings.ToUpper(norm.NFC.String(text))
	}
	return strings.ToLower(text)
}

// A Guess is what is known of a record whose id is being typed.
type Guess struct {
	// Project is any project's id. Without it the record is of the view, and of Scope if that is set.
	Project string
	Scope   Scope
	// Start is how the id starts.
	Start            string
	Active, Archived bool
}

// Candidates returns up to limit records that fit a guess, the latest first.
func (v *View) Candidates(g Guess, limit int) (records []Record, err error) {
	err = v.read(func(s sight) {
		shelves := s.shelves(g.Scope)
		if g.Project != "" {
			shelves = []*shelf{s.shelf(g.Project)}
		}
		var found []*entry
		for _, shelf := range shelves {
			for _, source := range g.sources(shelf) {
				taken := 0
				for e := range source {
					if taken == limit {
						break
					} else if g.Active && e.Status == Active || g.Archived && e.Status == Archived {
						found, taken = append(found, e), taken+1
					}
				}
			}
		}
		slices.SortFunc(found, func(a, b *entry) int { return cmp.Compare(b.seq, a.seq) })
		records = nil
		for _, e := range found[:min(len(found), limit)] {
			records = append(records, e.Record)
		}
	})
	return records, err
}

// sources lists the indexes that find a guess's records fastest.
func (g Guess) sources(s *shelf) (sources []iter.Seq[*entry]) {
	if !strings.HasPrefix(recordIDs, g.Start) {
		return append(sources, s.starting(g.Start))
	}
	if g.Active {
		for _, label := range append(tierLabels(""), agentsLabel) {
			sources = append(sources, s.labelled(label))
		}
	}
	if g.Archived {
		sources = append(sources, s.labelled(archivedLabel))
	}
	return sources
}

// starting yields the shelf's records whose ids start so.
func (s *shelf) starting(start string) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, place := range s.tx.Scan(idPrefix + start) {
			if seq, shelf := parsePlace(place); shelf == s.name && !yield(s.at(seq)) {
				return
			}
		}
	}
}
