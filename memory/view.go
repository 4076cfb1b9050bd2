package memory

import (
	"cmp"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// A View is the store as one folder sees it: its project's records and the
// global ones. It is safe for concurrent use.
type View struct {
	store    *Store
	dir      string
	audience Audience

	// The store's lock guards these, which hold for the data of one stamp.
	located  disk.Stamp
	identity identity
	project  string
}

// An Audience says whose model a View serves. It limits recall and the tools,
// never what a person can list.
type Audience struct {
	// Agent names a subagent that has records of its own.
	Agent string
	// NoGlobal keeps the global scope from the model.
	NoGlobal bool
}

// View returns the view from an absolute path. It touches no file.
func (s *Store) View(dir string, audience Audience) *View {
	return &View{store: s, dir: dir, audience: audience}
}

// locate finds the folder's project in the store's present edition.
func (v *View) locate() {
	v.located, v.identity, v.project = v.store.edition.stamp, identify(v.dir), ""
	for _, key := range slices.Concat(v.identity.own, v.identity.above) {
		if v.project = v.store.edition.projectOf(key); v.project != "" {
			return
		}
	}
}

// A sight is a view at one moment. It is valid while the store's lock is held.
type sight struct {
	Audience
	*edition
	searcher        *rank.Searcher
	project, global *shelf
}

// read runs fn on the view as it is now. It may run it twice, or if the disk
// cannot be read not at all or on a part of the data.
func (v *View) read(fn func(sight)) error {
	s := v.store
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.read(func() {
		if v.located != s.edition.stamp {
			v.locate()
		}
		fn(v.sight())
	})
}

func (v *View) sight() sight {
	e := v.store.edition
	return sight{v.audience, e, &v.store.searcher, e.shelf(v.project), e.shelf(string(Global))}
}

// shelves lists those of a scope, the project's first.
func (s sight) shelves(scope Scope) []*shelf {
	switch scope {
	case Global:
		return []*shelf{s.global}
	case Project:
		return []*shelf{s.project}
	}
	return []*shelf{s.project, s.global}
}

func (s sight) find(scope Scope, id string) (*entry, error) {
	for _, shelf := range s.shelves(scope) {
		if e := shelf.visible(id); e != nil {
			return e, nil
		}
	}
	if scope != "" {
		return nil, event.Errorf(event.CodeNotFound, "there is no memory %q in the %s scope; run /memory list --all", id, scope)
	}
	return nil, event.Errorf(event.CodeNotFound, "there is no memory %q here; run /memory list --all", id)
}

// hider is the nearer record that has the same key, or nil.
func (s sight) hider(r *Record) *entry {
	if r.Key == "" || r.Agent != "" {
		return nil
	}
	if own := s.project.holder(slot{s.Agent, r.Key}); own != nil && s.Agent != "" {
		return own
	}
	if r.Scope == Global {
		return s.project.holder(r.slot())
	}
	return nil
}

// record is the copy of an entry that leaves the package.
func (s sight) record(e *entry) Record {
	r := e.Record
	if hider := s.hider(&r); hider != nil && r.Status == Active {
		r.HiddenBy = hider.ID
	}
	return r
}

// tells reports whether the model may be told of a record, given as it is now.
func (s sight) tells(e *entry) bool {
	return e.Status == Active && (e.Agent == "" || e.Agent == s.Agent) &&
		(e.Scope != Global || !s.NoGlobal) && s.hider(&e.Record) == nil
}

// best ranks what the model may be told against a query.
func (s sight) best(query string, limit int) (entries []*entry, scores []float32) {
	shelves, corpora := s.shelves(""), []rank.Corpus{s.project.corpus(), s.global.corpus()}
	if s.Agent != "" {
		shelves, corpora = append(shelves, s.project), append(corpora, rank.Corpus{Postings: s.project.postingsOf(s.Agent)})
	}
	for hit := range s.searcher.Search(corpora, query) {
		if e := shelves[hit.Corpus].at(hit.Text); s.tells(e) {
			entries, scores = append(entries, e), append(scores, hit.Score)
		}
		if len(entries) >= limit || s.tx.Failed() {
			break
		}
	}
	return entries, scores
}

// Get returns a record that is active or archived, and the revision before it, which is zero if there is none.
func (v *View) Get(scope Scope, id string) (r, previous Record, err error) {
	failed := v.read(func(s sight) {
		var e *entry
		if e, err = s.find(scope, id); err == nil {
			r, previous = s.record(e), cmp.Or(s.revision(e, e.Revision-1), new(entry)).Record
		}
	})
	return r, previous, cmp.Or(failed, err)
}

// Search returns the records that best match a query, best first, from among
// those that the model may be told.
func (v *View) Search(query string, limit int) (records []Record, err error) {
	err = v.read(func(s sight) {
		entries, _ := s.best(query, limit)
		records = make([]Record, 0, len(entries))
		for _, e := range entries {
			records = append(records, e.Record)
		}
	})
	return records, err
}
