package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/memory"
)

// prose makes seeded sentences from 20,000 made-up words, some far more common
// than others, as in a language without its stop words.
type prose struct{ *rand.Zipf }

func newProse(seed uint64) prose {
	return prose{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 10, 20_000)}
}

func (p prose) sentence(words int) string {
	var text []byte
	for range words {
		for n := p.Uint64() + 50; n > 0; n /= 50 {
			text = append(text, "bdgkmnprvz"[n%10], "aeiou"[n/10%5])
		}
		text = append(text, "x "...)
	}
	return strings.TrimSpace(string(text))
}

func recordTexts(count int) []string {
	p, texts := newProse(1), make([]string, count)
	for i := range texts {
		texts[i] = p.sentence(20)
	}
	return texts
}

// remembering returns a world whose project has these records.
func remembering(b *testing.B, texts []string) *e2e.World {
	w := e2e.NewWorld(b)
	if len(texts) > 0 {
		w.Run("memory", "import", w.Write("records.md", "## fact\n"+strings.Join(texts, "\n## fact\n")))
	}
	return w
}

// alternating gives the median times of two functions that take turns, so that both meet the same load.
func alternating(runs int, first, second func()) (time.Duration, time.Duration) {
	var a, b []time.Duration
	for range runs {
		a, b = append(a, median(1, first)), append(b, median(1, second))
	}
	slices.Sort(a)
	slices.Sort(b)
	return a[runs/2], b[runs/2]
}

// BenchmarkMemorySizes shows how each cost grows with the records, and fails
// if one grows faster than they do by more than noise explains.
func BenchmarkMemorySizes(b *testing.B) {
	const noise = 2
	perRecord := map[string]float64{} // at the size before
	for _, count := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			timeMemory(b, count, func(name string, runs int, run func()) {
				took := median(runs, run)
				report(b, name, took)
				now, before := float64(took)/float64(count), perRecord[name]
				if perRecord[name] = now; before > 0 && now > noise*before {
					b.Errorf("%s takes %v, which is %.1f times as much for each record as at the size before", name, took, now/before)
				}
			})
		})
	}
}

func timeMemory(b *testing.B, count int, measure func(name string, runs int, run func())) {
	texts, p := recordTexts(count), newProse(2)
	w, words := remembering(b, texts), strings.Fields(texts[0])[:4]
	measure("cli-add", 9, func() { w.Run("memory", "add", p.sentence(20)) })
	measure("cli-search", 5, func() { w.Run(append([]string{"memory", "search"}, words...)...) })
	measure("cli-export", 3, func() { w.Run("memory", "export") })
	measure("cli-message", 9, func() {
		w.Model.Add(scripted.Reply{Say: "ok"})
		w.Run("-p", p.sentence(8))
	})
	w.Run("memory", "forget", "--yes", strings.Fields(w.Run("memory", "add", "to be purged"))[1])
	measure("cli-purge", 1, func() { w.Run("memory", "purge", "--yes") })

	e := w.Start(e2e.EditorOptions{})
	turn := func(replies ...scripted.Reply) {
		w.Model.Add(append(replies, scripted.Reply{Say: "ok"})...)
		e.Turn(p.sentence(8))
	}
	measure("lsp-first-turn", 1, func() { turn() })
	measure("lsp-turn", 21, func() { turn() })
	measure("lsp-ranked-search-turn", 21, func() {
		turn(scripted.Reply{Calls: []scripted.Call{{Name: "memory_search", Raw: `{"query":"` + p.sentence(3) + `"}`}}})
	})
	measure("lsp-search", 5, func() { e.Must("/memory search " + strings.Join(words, " ")) })
	measure("lsp-add", 9, func() { e.Must("/memory add " + p.sentence(20)) })

	edited := w.Write("edited.md", strings.ReplaceAll(w.Run("memory", "export"), "## fact <", "## lesson <"))
	measure("cli-import-all-edited", 1, func() { w.Run("memory", "import", edited) })
	measure("lsp-turn-after-all-edited", 1, func() { turn() })
}

// BenchmarkMemoryWarmTurn compares a turn with 10,000 records to one with none.
func BenchmarkMemoryWarmTurn(b *testing.B) {
	turner := func(count int) func() {
		w, p := remembering(b, recordTexts(count)), newProse(2)
		w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
		e := w.Start(e2e.EditorOptions{})
		e.Turn("warm up")
		return func() { e.Turn(p.sentence(8)) }
	}
	none, many := alternating(41, turner(0), turner(10_000))
	report(b, "none", none)
	report(b, "10000", many)
	b.ReportMetric(float64(many)/float64(none), "ratio")
}

// BenchmarkMemoryRankedSearch compares the ranking behind memory_search with
// SQLite's FTS5. Each runs the same queries in its own process with a warm index.
func BenchmarkMemoryRankedSearch(b *testing.B) {
	for _, count := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			texts, p, queries := recordTexts(count), newProse(2), make([]string, max(30, 1_000_000/count))
			for i := range queries {
				queries[i] = p.sentence(3)
			}
			w := remembering(b, texts)
			view := memory.Open(w.State()).View(w.Project, memory.Audience{})
			hits := 0
			search := func() {
				hits = 0
				for _, query := range queries {
					found, err := view.Search(query, 8)
					if hits += len(found); err != nil {
						b.Fatal(err)
					}
				}
			}
			search()
			ours := median(3, search)
			theirs, theirHits := timeFTS5(b, texts, queries)
			if hits != theirHits {
				b.Fatalf("we find %d records and FTS5 %d, so the work differs", hits, theirHits)
			}
			report(b, "radian", ours/time.Duration(len(queries)))
			report(b, "fts5", theirs/time.Duration(len(queries)))
			b.ReportMetric(float64(ours)/float64(theirs), "ratio")
		})
	}
}

// timeFTS5 is what a second pass over the queries adds to a run of sqlite3,
// which leaves out its start and its cold cache. One statement runs them all,
// so that parsing is left out too.
func timeFTS5(b *testing.B, texts, queries []string) (took time.Duration, hits int) {
	path := filepath.Join(b.TempDir(), "fts.db")
	sqlite := func(script string) {
		cmd := exec.Command("sqlite3", "-bail", "-init", "/dev/null", path)
		cmd.Stdin = strings.NewReader(script)
		out, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("sqlite3: %v\n%s", err, out)
		}
		_, _ = fmt.Sscan(string(out), &hits)
	}
	values := func(rows []string) string { return "VALUES ('" + strings.Join(rows, "'),('") + "');" }
	anyWord := strings.Split(strings.ReplaceAll(strings.Join(queries, "\n"), " ", " OR "), "\n")
	sqlite("CREATE VIRTUAL TABLE t USING fts5(content, tokenize=porter); INSERT INTO t " + values(texts) +
		"INSERT INTO t(t) VALUES ('optimize'); CREATE TABLE q(query); INSERT INTO q " + values(anyWord))
	pass := "PRAGMA cache_size=-200000; SELECT sum((SELECT count(*) FROM (SELECT rowid FROM t WHERE t MATCH q.query ORDER BY bm25(t) LIMIT 8))) FROM q;\n"
	once, twice := alternating(3, func() { sqlite(pass) }, func() { sqlite(pass + pass) })
	return twice - once, hits
}

// BenchmarkMemoryOpenAfterWrites compares a store made by 2,000 single writes with one made at once.
func BenchmarkMemoryOpenAfterWrites(b *testing.B) {
	texts := recordTexts(2000)
	atOnce, singly := remembering(b, texts), remembering(b, nil)
	e := singly.Start(e2e.EditorOptions{})
	for _, text := range texts {
		e.Must("/memory add " + text)
	}
	imported, written := alternating(21, func() { atOnce.Run("memory", "project") }, func() { singly.Run("memory", "project") })
	report(b, "imported", imported)
	report(b, "written-singly", written)
	b.ReportMetric(float64(written)/float64(imported), "ratio")
}

// BenchmarkMemorySingleWrites times 2,000 writes in a row to a small store and
// to a large one, which take turns. The worst are those that rewrite a table.
func BenchmarkMemorySingleWrites(b *testing.B) {
	const writes = 2000
	counts, p := []int{100, 100_000}, newProse(2)
	editors, times := make([]*e2e.Editor, len(counts)), make([][]time.Duration, len(counts))
	for i, count := range counts {
		editors[i] = remembering(b, recordTexts(count)).Start(e2e.EditorOptions{})
	}
	for range writes {
		line := "/memory add " + p.sentence(20)
		for i, e := range editors {
			times[i] = append(times[i], median(1, func() { e.Must(line) }))
		}
	}
	for i, count := range counts {
		slices.Sort(times[i])
		report(b, fmt.Sprint("median-", count), times[i][writes/2])
		report(b, fmt.Sprint("p99-", count), times[i][writes*99/100])
		report(b, fmt.Sprint("worst-", count), times[i][writes-1])
	}
	b.ReportMetric(float64(times[1][writes/2])/float64(times[0][writes/2]), "ratio")
}
