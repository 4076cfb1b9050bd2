package memory

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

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
	stamp    disk.Stamp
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

// locate finds the folder's project in the store's present data.
func (v *View) locate() {
	v.stamp, v.identity, v.project = v.store.stamp, identify(v.dir), ""
	for _, key := range slices.Concat(v.identity.own, v.identity.above) {
		if v.project = v.store.projectOf(key); v.project != "" {
			return
		}
	}
}

// A sight is a view at one moment. It is valid while the store's lock is held.
type sight struct {
	Audience
	project, global *shelf
}

// read runs fn on the view as it is now. If the disk cannot be read, fn does not run.
func (v *View) read(fn func(sight)) error {
	s := v.store
	s.mu.Lock()
	defer s.mu.Unlock()
	stamp := s.dir.Stamp()
	if stamp == 0 && s.stamp != 0 {
		s.reset()
	}
	if stamp == s.stamp && stamp != v.stamp { // another view has caught up
		v.locate()
	}
	if stamp != 0 && (stamp != s.stamp || !v.loaded()) {
		err := s.fetch(stamp, func(tx *disk.Tx) error {
			v.locate()
			return v.load(tx)
		})
		if err != nil {
			return err
		}
	}
	fn(v.sight())
	return nil
}

func (v *View) loaded() bool {
	return v.store.shelves[string(Global)] != nil && (v.project == "" || v.store.shelves[v.project] != nil)
}

func (v *View) load(tx *disk.Tx) error {
	_, err := v.store.shelf(tx, string(Global))
	if err == nil && v.project != "" {
		_, err = v.store.shelf(tx, v.project)
	}
	return err
}

// sight is made of what is loaded. A shelf that does not exist is an empty one.
func (v *View) sight() sight {
	get := func(name string) *shelf {
		if shelf := v.store.shelves[name]; shelf != nil {
			return shelf
		}
		return &shelf{}
	}
	return sight{v.audience, get(v.project), get(string(Global))}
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

// tells reports whether the model may be told of an entry.
func (s sight) tells(e *entry) bool {
	return e.live() && (e.Agent == "" || e.Agent == s.Agent) &&
		(e.Scope != Global || !s.NoGlobal) && s.hider(&e.Record) == nil
}

// best ranks what the model may be told against a query.
func (s sight) best(query string, limit int) (entries []*entry, scores []float32) {
	shelves := s.shelves("")
	at := func(hit rank.Hit) *entry { return shelves[hit.Index].log[hit.Number] }
	indexes := []*rank.Index{s.project.ranked(), s.global.ranked()}
	for _, hit := range rank.Search(indexes, query, limit, func(hit rank.Hit) bool { return s.tells(at(hit)) }) {
		entries, scores = append(entries, at(hit)), append(scores, hit.Score)
	}
	return entries, scores
}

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
func (v *View) List(f Filter) ([]Record, error) {
	words := strings.Fields(fold(strings.Join(f.Words, " ")))
	records := []Record{}
	err := v.read(func(s sight) {
		for _, shelf := range s.shelves(f.Scope) {
			for _, e := range shelf.log {
				shown := e.live() || f.Archived && !e.replaced && e.Status == Archived
				if shown && (f.Agent == "" || e.Agent == f.Agent) && e.holds(words) {
					records = append(records, s.record(e))
				}
			}
		}
	})
	return records, err
}

func (r *Record) holds(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := fold(r.searchable())
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Get returns a record that is active or archived, and its earlier revisions, oldest first.
func (v *View) Get(scope Scope, id string) (r Record, earlier []Record, err error) {
	failed := v.read(func(s sight) {
		var e *entry
		if e, err = s.find(scope, id); err == nil {
			r = s.record(e)
			for _, revision := range e.previous.history() {
				earlier = append(earlier, revision.Record)
			}
		}
	})
	return r, earlier, cmp.Or(failed, err)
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

// fold gives equal results for texts that differ only in case or in how accents are encoded.
func fold(text string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(text))) }
