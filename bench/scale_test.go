package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// timedLines holds what is timed for each command that its bare name does not exercise.
var timedLines = map[string][]string{
	"sessions": {"/sessions", "/sessions zebra"}, "resume": {"/resume SESSION"}, "export": {"/export md out.md --force"},
	"thinking": {"/thinking off"}, "login": {"/login nobody"}, "logout": {"/logout nobody"}, "btw": {"/btw why?"},
	"init": {"/init improve"}, "skill": {"/skill:skill1"}, "queue": {"/queue more"}, "plan": {"/plan off"}, "auto": {"/auto off"},
	"loop": {"/loop --times 1 again"}, "keep": {"/keep all"}, "revert": {"/revert all"}, "theme": {"/theme dark"},
	"memory": {"/memory", "/memory list", "/memory search zebra", "/memory add a new fact", "/memory export", "/memory purge --yes"},
}

// BenchmarkEveryCommand prints the time of each command, from its line until the
// session has nothing left to do, in a small workspace and in one with 100,000
// files, 2,000 sessions, 100,000 records and a session of 100,000 messages. A
// line that is refused there, such as /retry, is timed all the same and marked.
func BenchmarkEveryCommand(b *testing.B) {
	lines := []string{"a message", "!true"}
	for _, entry := range command.Table() {
		if lines = append(lines, timedLines[entry.Name]...); timedLines[entry.Name] == nil {
			lines = append(lines, "/"+entry.Name)
		}
	}
	small, large := timeLines(b, lines, 100, 2, 100, 100), timeLines(b, lines, 100_000, 2000, 100_000, 100_000)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ms\tLSP small\tCLI small\tLSP large\tCLI large")
	for _, line := range lines {
		fmt.Fprintf(table, "%s\t%s\t%s\n", line, small[line], large[line])
	}
	_ = table.Flush()
	b.ReportMetric(0, "ns/op")
}

func timeLines(b *testing.B, lines []string, files, sessions, records, messages int) map[string]string {
	w := guidedRepository(b, files)
	copySessions(b, w, sessions)
	w.Model.Add(scripted.Reply{Say: strings.Repeat("Some_words_of_an_answer._", 24), Repeat: true})
	original := converse(b, w, messages)
	w.Run("memory", "import", w.Write("records.md", "## fact\n"+strings.Join(recordTexts(records), "\n## fact\n")))

	e := w.Start(e2e.EditorOptions{})
	// Each run has a fork of the long session to itself, so that none sees another's effect.
	var last string
	fork := func() string {
		id := e.Must("/resume " + original + " --fork").Session
		_, _ = e.Input("/sessions delete --yes " + last) // the first has none before it
		last = id
		return id
	}
	cells := map[string]string{}
	for _, line := range lines {
		var refused error
		lsp := fastest(func() func() {
			id := fork()
			e.Must("/context") // a window that is in use has read its memory
			return func() {
				_, refused = e.Input(strings.ReplaceAll(line, "SESSION", id))
				e.Settle()
			}
		})
		cli := fastest(func() func() {
			id := fork()
			e.Must("/new")
			return func() { _ = w.Command("--resume", id, "-p", strings.ReplaceAll(line, "SESSION", id)).Run() }
		})
		if cells[line] = fmt.Sprintf("%.1f\t%.1f", lsp.Seconds()*1000, cli.Seconds()*1000); refused != nil {
			cells[line] += " (refused)"
		}
	}
	return cells
}

// fastest prepares and times three runs.
func fastest(prepare func() (run func())) time.Duration {
	return min(median(1, prepare()), median(1, prepare()), median(1, prepare()))
}
