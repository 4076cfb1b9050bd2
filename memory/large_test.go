package memory

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// large returns a store of many blocks.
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

	purge(v.elsewhere(), "") // with nothing to erase
	check(v.Forget("", added.ID))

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

func TestASubagentsRecordsAreReadByItAlone(t *testing.T) {
	v := fresh(t)
	fillWith(v, Project, 200)
	e := newEpoch(v)
	e.next("")
	var text strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&text, "## preference <!-- m_%d revision 1 agent=reviewer -->\nproxy record%dend %s\n", i, i, strings.Repeat("-", 1500))
	}
	must(v.Import("", text.String(), ""))
	path := onDisk(v, "record1000end -")[0]
	data := must(os.ReadFile(path))
	data[strings.Index(string(data), "record1000end -")] ^= 1
	check(os.WriteFile(path, data, 0o600))

	if told := e.next("record1000end"); told != "" {
		t.Errorf("the session gained %q", told)
	}
	if hits := must(v.Search("proxy", 1)); len(hits) != 1 || hits[0].Agent != "" {
		t.Errorf("it finds %v", hits)
	}
	if offered := must(v.Candidates(Guess{Active: true}, 1)); offered[0].ID != "m_2999" {
		t.Errorf("the candidates are %v", offered)
	}
	_, err := v.store.View(v.dir, Audience{Agent: "reviewer"}).Search("record1000end", 1)
	wantError(t, err, event.CodeDamaged, path)
}

func TestAnImportOfTooManyRecordsIsRefused(t *testing.T) {
	_, err := fresh(t).Import("", strings.Repeat("##\n", mostImported+1), "")
	wantError(t, err, event.CodeTooLarge, "import it in parts")
}

func TestACutManifestCostsNoTable(t *testing.T) {
	v := large(t)
	path := v.files("store-*/MANIFEST")[0]
	must(v.Add(Draft{Content: "listed after the cut"}))
	tables := v.files("store-*/*.sst")
	check(os.Truncate(path, must(os.Stat(path)).Size()-3))
	_, err := v.List(Filter{})
	if left := v.files("store-*/*.sst"); !slices.Equal(left, tables) {
		t.Errorf("of %d tables, %d are left", len(tables), len(left))
	}
	wantError(t, err, event.CodeDamaged, "lists no table")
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
				r.Agent = []string{"", "", "reviewer"}[random.IntN(3)]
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
			want, length := map[string]*rank.Batch{}, 0
			for e := range shelf.all() {
				if e.Status == Active {
					want[e.Agent] = cmp.Or(want[e.Agent], new(rank.Batch))
					length += want[e.Agent].Add(e.seq, e.searchable())
				}
			}
			for agent, batch := range want {
				for term, list := range batch.Terms {
					if got := shelf.postingsOf(agent)(term); !slices.Equal(got, *list) || shelf.length != length {
						t.Fatalf("%s has %v in %d, want %v in %d", term, got, shelf.length, *list, length)
					}
					terms++
				}
			}
		}
	}))
	if terms == 0 {
		t.Fatal("there is no term to check")
	}
}

func TestManyShortLinesCostNoMoreThanTheirBytes(t *testing.T) {
	text := strings.Repeat("\n", 1<<20) + "## fact\n" + strings.Repeat("x\n", 1<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := parse(text)
	runtime.ReadMemStats(&after)
	wantError(t, err, event.CodeTooLarge, "line 1048577: the text is longer")
	if used := after.TotalAlloc - before.TotalAlloc; used > 2*uint64(len(text)) {
		t.Errorf("%d bytes were allocated for %d", used, len(text))
	}
}
