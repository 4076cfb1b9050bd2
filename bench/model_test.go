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

// eachProtocol reports a measure for each protocol, and its ratio to chat's,
// which is to stay under 1.5. The protocols take turns, so that a change in the
// machine's load falls on all alike.
func eachProtocol(b *testing.B, runs int, prepare func(w *e2e.World) (measure func() time.Duration)) {
	protocols := []string{"chat", "responses", "anthropic", "gemini"}
	var measures []func() time.Duration
	for _, protocol := range protocols {
		w := e2e.NewWorld(b)
		w.Configure(fmt.Sprintf("[providers.scripted]\nprotocol = %q\nbaseUrl = \"$MODEL_URL\"\ncontextWindow = 10000000\n", protocol))
		w.Model.Fast()
		measures = append(measures, prepare(w))
	}
	times := make([][]time.Duration, len(protocols))
	for range runs {
		for i, measure := range measures {
			times[i] = append(times[i], measure())
		}
	}
	for i, protocol := range protocols {
		slices.Sort(times[i])
		report(b, protocol, times[i][runs/2])
		if i > 0 {
			b.ReportMetric(float64(times[i][runs/2])/float64(times[0][runs/2]), protocol+"/chat")
		}
	}
}

// processTime measures the CPU time of one run of the binary.
func processTime(w *e2e.World, args ...string) func() time.Duration {
	return func() time.Duration {
		command := w.Command(args...)
		if output, err := command.CombinedOutput(); err != nil {
			w.T.Fatalf("%v: %s", err, output)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
}

// fillHistory gives the folder's session 1 MB of history, in 100 steps.
func fillHistory(w *e2e.World) *e2e.Editor {
	for step := range 100 {
		name := fmt.Sprintf("file%d.go", step)
		w.Write(name, strings.Repeat("\tif err := run(ctx, \"a step\"); err != nil { return err }\n", 180))
		w.Model.Add(scripted.Reply{Think: "One more.", Say: "Next.", Calls: []scripted.Call{{Name: "read", Args: e2e.Object{"path": name}}}})
	}
	w.Model.Add(scripted.Reply{Say: "Done.", Repeat: true})
	editor := w.Start(e2e.EditorOptions{})
	if state := editor.Turn("read them all"); state.Tokens < 250_000 {
		w.T.Fatalf("the history has only %d tokens", state.Tokens)
	}
	return editor
}

// The CPU time of a process that relays 20,000 deltas.
func BenchmarkProtocolRelay(b *testing.B) {
	eachProtocol(b, 15, func(w *e2e.World) func() time.Duration {
		w.Model.Add(scripted.Reply{Chunks: slices.Repeat([]string{"word "}, 20_000), Repeat: true})
		return processTime(w, "-p", "talk")
	})
}

// The CPU time of a process that resumes 1 MB of history, and so encodes all of it.
func BenchmarkProtocolColdHistory(b *testing.B) {
	eachProtocol(b, 15, func(w *e2e.World) func() time.Duration {
		fillHistory(w).Stop()
		return processTime(w, "--continue", "-p", "go on")
	})
}

// The time of one more turn on 1 MB of history.
func BenchmarkProtocolWarmHistory(b *testing.B) {
	eachProtocol(b, 101, func(w *e2e.World) func() time.Duration {
		editor := fillHistory(w)
		return func() time.Duration { return median(1, func() { editor.Turn("go on") }) }
	})
}

// Start-up with a model from the catalog, beside one that settings define and
// that so never loads it. The two take turns.
func BenchmarkCatalogStart(b *testing.B) {
	const runs = 21
	plain, listed := answering(b), answering(b)
	listed.Configure("model = \"anthropic\"\n")
	listed.Env = append(listed.Env, "ANTHROPIC_API_KEY=not-a-real-key", "ANTHROPIC_BASE_URL="+listed.Model.URL)
	times := map[string][]time.Duration{}
	for range runs {
		for name, w := range map[string]*e2e.World{"settings": plain, "catalog": listed} {
			var e *e2e.Editor
			started := median(1, func() { e = w.Start(e2e.EditorOptions{}) })
			answered := started + median(1, func() { e.Turn("hello") })
			e.Stop()
			times[name+"-initialize"] = append(times[name+"-initialize"], started)
			times[name+"-first-answer"] = append(times[name+"-first-answer"], answered)
		}
	}
	for name, took := range times {
		slices.Sort(took)
		report(b, name, took[runs/2])
	}
}
