package memory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// large returns a store of several tables.
func large(t *testing.T) *View {
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "## fact\nrecord%dend common %s\n", i, strings.Repeat("-", 1500))
	}
	v := fresh(t)
	must(v.Import("", text.String(), ""))
	return v
}

func TestALargeStoreIsReadAndCheckedOnlyWhereItIsNeeded(t *testing.T) {
	v := large(t)
	path := onDisk(v, "record1500end common")[0]
	data := must(os.ReadFile(path))
	data[strings.Index(string(data), "record1500end common")] ^= 1
	check(os.WriteFile(path, data, 0o600))

	told := must(v.elsewhere().Recall(Request{Budget: 2000, Message: "record7end"}))
	if text, _ := v.elsewhere().Resolve(told.Refs[len(told.Refs)-1]); !strings.Contains(text, "record7end") {
		t.Errorf("the match is %q", text)
	}
	added := must(v.elsewhere().Add(Draft{Key: "k", Content: "common words"}))
	must(v.elsewhere().Edit(target(added), "common sense"))
	if sum := must(v.elsewhere().Summarize(Request{Budget: 2000})); sum.Project.Active != 3001 {
		t.Errorf("the summary is %+v", sum)
	}
	if offered := must(v.elsewhere().Candidates(Guess{Start: "m", Active: true}, 3)); offered[0].ID != added.ID || len(offered) != 3 {
		t.Errorf("the candidates are %v", offered)
	}

	_, listed := v.elsewhere().List(Filter{})
	_, searched := v.elsewhere().Search("record1500end", 1)
	_, _, purged := v.elsewhere().Purge("")
	for _, err := range []error{listed, searched, purged, v.store.Check()} {
		wantError(t, err, event.CodeDamaged, path)
	}
	if !slices.Equal(must(os.ReadFile(path)), data) {
		t.Error("the damaged table was changed")
	}
}

func TestACutManifestCostsNoTable(t *testing.T) {
	v := large(t)
	tables, path := v.files("store-*/*.sst"), v.files("store-*/MANIFEST")[0]
	check(os.Truncate(path, must(os.Stat(path)).Size()-3))
	_, err := v.List(Filter{})
	if left := v.files("store-*/*.sst"); !slices.Equal(left, tables) {
		t.Errorf("of %d tables, %d are left", len(tables), len(left))
	}
	wantError(t, err, event.CodeDamaged, "cut short")
}

func TestATableCutWhileItIsOpenIsReported(t *testing.T) {
	v := large(t)
	contents(v)
	check(os.Truncate(onDisk(v, "record1500end common")[0], 0))
	_, err := v.List(Filter{})
	wantError(t, err, event.CodeDamaged, "fails its checksum")
}

func TestAWriteBetweenAStatAndTheFirstLookIsSeen(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	contents(v)
	var seen []int
	check(v.read(func(s sight) {
		if seen == nil {
			must(v.elsewhere().Add(Draft{Content: "two"}))
		}
		seen = append(seen, len(slices.Collect(s.project.all())))
	}))
	if seen[len(seen)-1] != 2 {
		t.Errorf("its runs saw %v records", seen)
	}
}

func TestStoredPostingsAreThoseOfTheActiveRecords(t *testing.T) {
	v, random := fresh(t), rand.New(rand.NewPCG(1, 2))
	sentence := func() (text string) {
		for range 1 + random.IntN(5) {
			text += fmt.Sprint(" word", random.IntN(1+random.IntN(9)))
		}
		return text
	}
	for round := range 12 {
		var edited []Record
		for i, r := range must(v.List(Filter{Archived: true})) {
			if random.IntN(20) == 0 || i/150 == round%4 { // a few here and there, and whole runs
				r.Content, r.Status = sentence(), []Status{Active, Archived}[random.IntN(2)]
				edited = append(edited, r)
			}
		}
		text := render(Project, edited)
		for range random.IntN(200) {
			text += "\n## fact\n" + sentence()
		}
		must(v.Import("", text, ""))
		checkPostings(t, v)
	}
}

// If this fails, words are split or stemmed in a new way, and the store needs a new format.
func TestTheSamplesPostingsAreThoseThatWouldBeMadeNow(t *testing.T) {
	v := fresh(t)
	check(os.CopyFS(string(v.store.dir), os.DirFS("../testdata/formats/memory-2/memory")))
	checkPostings(t, v)
}

func checkPostings(t *testing.T, v *View) {
	terms := 0
	check(v.read(func(s sight) {
		for _, shelf := range s.everyShelf() {
			var want rank.Batch
			length := 0
			for e := range shelf.all() {
				if e.Status == Active {
					length += want.Add(e.seq, e.searchable())
				}
			}
			for term, list := range want.Terms {
				if got := shelf.corpus(); !slices.Equal(got.Postings(term), *list) || got.Length != length {
					t.Fatalf("%s has %v in %d, want %v in %d", term, got.Postings(term), got.Length, *list, length)
				}
				terms++
			}
		}
	}))
	if terms == 0 {
		t.Fatal("there is no term to check")
	}
}
