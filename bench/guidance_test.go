package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// BenchmarkRepositorySize times a warm turn and a whole `-p` run in repositories
// of 1,000 and 100,000 files. Both ratios are to stay near 1. The sizes take
// turns, so that a change in the machine's load falls on both alike.
func BenchmarkRepositorySize(b *testing.B) {
	worlds := []*e2e.World{guidedRepository(b, 1_000), guidedRepository(b, 100_000)}
	// Instruction files are read afresh until their time stamps can be relied on.
	time.Sleep(2 * time.Second)
	var turns, runs []func() time.Duration
	for _, w := range worlds {
		editor := w.Start(e2e.EditorOptions{})
		editor.Turn("look at a nested file")
		turns = append(turns, func() time.Duration { return median(1, func() { editor.Turn("go on") }) })
		runs = append(runs, processTime(w, "-p", "hello"))
	}
	compareSizes(b, "turn", 201, turns)
	compareSizes(b, "run-cpu", 21, runs)
}

// guidedRepository has 100 files to a directory, an instruction file in every
// tenth directory, and ten skills.
func guidedRepository(b *testing.B, files int) *e2e.World {
	w := e2e.NewWorld(b)
	w.Write(".git/HEAD", "ref: refs/heads/main\n")
	w.Write("AGENTS.md", strings.Repeat("Keep the public API as it is.\n", 100))
	for i := range 10 {
		w.Write(fmt.Sprintf(".agents/skills/skill%d/SKILL.md", i), "---\ndescription: Does one thing\n---\nDo it.\n")
	}
	for i := range files {
		name := fmt.Sprintf("file%d.go", i)
		if i%1000 == 1 {
			name = "AGENTS.md"
		}
		w.Write(fmt.Sprintf("part%d/%s", i/100, name), "package part\n")
	}
	w.Model.Fast()
	w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "read", Args: e2e.Object{"path": "part0/file0.go"}}}}, scripted.Reply{Say: "Done.", Repeat: true})
	return w
}

func compareSizes(b *testing.B, name string, rounds int, measures []func() time.Duration) {
	var small, large []time.Duration
	for range rounds {
		small, large = append(small, measures[0]()), append(large, measures[1]())
	}
	slices.Sort(small)
	slices.Sort(large)
	report(b, name+"-1k", small[rounds/2])
	report(b, name+"-100k", large[rounds/2])
	b.ReportMetric(float64(large[rounds/2])/float64(small[rounds/2]), name+"-100k/1k")
}
