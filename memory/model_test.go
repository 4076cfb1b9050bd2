package memory

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A plain is a record of the simple model: no log, no cache, no disk.
type plain struct {
	id, key  string
	place    int // a folder's number, or everywhere
	texts    []string
	revision int
	status   Status
	erased   bool
}

const everywhere = -1

// A world is two folders with a project each, seen by two processes.
type world struct {
	views    [2][2]*View // by process, then folder
	projects [2]string
	records  []*plain
	texts    int
}

func TestRandomOperationsAgreeWithASimpleModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.steps": "40"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			t.Cleanup(func() { check(flag.Set(name, f.DefValue)) })
			check(flag.Set(name, value))
		}
	}
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		w, dir := new(world), must(os.MkdirTemp(root, ""))
		for process := range w.views {
			store := Open(filepath.Join(dir, "home"))
			for folder := range w.projects {
				w.views[process][folder] = store.View(filepath.Join(dir, fmt.Sprint(folder)), Audience{})
				w.projects[folder], _, _ = w.views[process][folder].Register()
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": w.add, "add more": w.add, "revise": w.revise, "revise more": w.revise, "forget": w.forget,
			"purge": w.purge, "split": w.split, "merge": w.merge, "import": w.reimport, "": w.check,
		})
	})
}

func (w *world) view(t *rapid.T, folder int) *View {
	return w.views[rapid.IntRange(0, 1).Draw(t, "process")][max(folder, 0)]
}

func (w *world) text() string {
	w.texts++
	return fmt.Sprintf("text%dend", w.texts)
}

func (w *world) pick(t *rapid.T) *plain {
	if len(w.records) == 0 {
		t.Skip("no record yet")
	}
	return w.records[rapid.IntRange(0, len(w.records)-1).Draw(t, "record")]
}

func (w *world) taken(place int, key string) bool {
	return key != "" && slices.ContainsFunc(w.records, func(p *plain) bool { return p.place == place && p.key == key && p.status == Active })
}

func (p *plain) scope() Scope {
	if p.place == everywhere {
		return Global
	}
	return Project
}

func (p *plain) content() string { return p.texts[len(p.texts)-1] }

// succeeds checks the outcome against the first reason to refuse that holds.
func succeeds(t *rapid.T, err error, notFound, conflict bool) bool {
	var got, want event.Code
	if notFound {
		want = event.CodeNotFound
	} else if conflict {
		want = event.CodeConflict
	}
	if err != nil {
		got = event.CodeOf(err)
	}
	if got != want {
		t.Fatalf("got %v, want %q", err, want)
	}
	return err == nil
}

func (w *world) add(t *rapid.T) {
	p := &plain{
		place: rapid.IntRange(everywhere, 1).Draw(t, "place"), key: rapid.SampledFrom([]string{"a", "", "b"}).Draw(t, "key"),
		texts: []string{w.text()}, revision: 1, status: Active,
	}
	r, err := w.view(t, p.place).Add(Draft{Scope: p.scope(), Key: p.key, Content: p.content()})
	if p.id = r.ID; succeeds(t, err, false, w.taken(p.place, p.key)) {
		w.records = append(w.records, p)
	}
}

func (w *world) revise(t *rapid.T) {
	p := w.pick(t)
	v, next := w.view(t, p.place), *p
	at := Target{ID: p.id, Revision: p.revision + rapid.SampledFrom([]int{0, 0, 0, -1, 1}).Draw(t, "staleness")}
	conflict := at.Revision != p.revision
	var err error
	switch rapid.SampledFrom([]string{"edit", "archive", "restore", "confirm"}).Draw(t, "how") {
	case "edit":
		next.texts = append(slices.Clone(p.texts), w.text())
		_, err = v.Edit(at, next.content())
	case "archive":
		next.status, conflict = Archived, conflict || p.status == Archived
		_, err = v.Archive(at)
	case "restore":
		next.status, conflict = Active, conflict || p.status == Active || w.taken(p.place, p.key)
		_, err = v.Restore(at)
	case "confirm":
		_, err = v.Confirm(at)
	}
	if next.revision++; succeeds(t, err, p.status == forgotten, conflict) {
		*p = next
	}
}

func (w *world) forget(t *rapid.T) {
	if p := w.pick(t); succeeds(t, w.view(t, p.place).Forget("", p.id), p.status == forgotten, false) {
		p.status = forgotten
	}
}

func (w *world) purge(t *rapid.T) {
	folder, scope := rapid.IntRange(0, 1).Draw(t, "folder"), rapid.SampledFrom([]Scope{"", Project, Global}).Draw(t, "scope")
	v := w.view(t, folder)
	purge(v, scope)
	for _, p := range w.records {
		if p.status == forgotten && (scope == "" || scope == p.scope() && (p.place == folder || scope == Global)) {
			p.erased = true
			for _, text := range p.texts {
				if files := onDisk(v, text); files != nil {
					t.Fatalf("%s is still in %v", text, files)
				}
			}
		}
	}
}

func (w *world) split(t *rapid.T) {
	p := w.pick(t)
	from := max(p.place, 0)
	err := w.view(t, from).Split(w.projects[from], w.projects[1-from], []string{p.id})
	if succeeds(t, err, p.place == everywhere || p.status == forgotten, p.status == Active && w.taken(1-from, p.key)) {
		p.place = 1 - from
	}
}

// merge then gives the emptied folder a new project, so that there are two again.
func (w *world) merge(t *rapid.T) {
	from := rapid.IntRange(0, 1).Draw(t, "from")
	must(w.view(t, 0).Merge(w.projects[1-from], w.projects[from]))
	for _, p := range w.records {
		if p.place == from && p.status == Active && w.taken(1-from, p.key) {
			p.status, p.revision = Archived, p.revision+1
		}
		if p.place == from {
			p.place = 1 - from
		}
	}
	spare := w.views[0][0].store.View(filepath.Join(w.views[0][0].dir, w.text()), Audience{})
	w.projects[from], _, _ = spare.Register()
	must(w.view(t, from).Relink(w.projects[from]))
}

func (w *world) reimport(t *rapid.T) {
	p, text := w.pick(t), w.text()
	v := w.view(t, p.place)
	done := must(v.Import("", strings.Replace(must(v.Export(p.scope())), p.content(), text, 1), ""))
	if p.status != forgotten {
		p.texts, p.revision, done.Edited = append(p.texts, text), p.revision+1, done.Edited-1
	}
	if done.Edited != 0 || done.Added != 0 || done.Absent != 0 {
		t.Fatalf("import changed too much or too little: %+v", done)
	}
}

func (w *world) check(t *rapid.T) {
	folder := rapid.IntRange(0, 1).Draw(t, "folder")
	v, got, want := w.view(t, folder), map[string]string{}, map[string]string{}
	for _, r := range must(v.List(Filter{Archived: true})) {
		got[r.ID] = fmt.Sprint(r.Scope, r.Key, r.Content, r.Revision, r.Status, r.HiddenBy != "")
	}
	counts, untold := map[Scope]Counts{}, 0
	for _, p := range w.records {
		here := p.status != forgotten && (p.place == folder || p.place == everywhere)
		hidden := p.place == everywhere && p.status == Active && w.taken(folder, p.key)
		if here {
			want[p.id] = fmt.Sprint(p.scope(), p.key, p.content(), p.revision, p.status, hidden)
		}
		told := here && p.status == Active && !hidden
		if told {
			untold++
		}
		if p.place == folder || p.place == everywhere {
			counts[p.scope()] = p.count(counts[p.scope()])
		}
		first, ok := v.Resolve(ref{p.id, 1, found, ""}.issue())
		hits := must(v.Search(p.content(), 5))
		if ok != told || ok && !strings.HasSuffix(first, p.texts[0]) || told != (len(hits) == 1) {
			t.Fatalf("%+v: resolves to %q and search finds %v", p, cmp.Or(first, "nothing"), hits)
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	if sum := must(v.Summarize(Request{})); sum.Project != counts[Project] || sum.Global != counts[Global] || sum.Untold != untold {
		t.Fatalf("the summary is %+v, want %v with %d untold", sum, counts, untold)
	}
}

func (p *plain) count(c Counts) Counts {
	switch {
	case p.status == Active:
		c.Active++
	case p.status == Archived:
		c.Archived++
	case !p.erased:
		c.Unpurged++
	}
	return c
}
