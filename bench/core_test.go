package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// answering returns a world whose model answers at once, and checks nothing.
func answering(b *testing.B) *e2e.World {
	w := e2e.NewWorld(b)
	w.Model.Fast()
	w.Model.Add(scripted.Reply{Say: "Hello there.", Repeat: true})
	return w
}

func BenchmarkStart(b *testing.B) {
	w := answering(b)
	var e *e2e.Editor
	report(b, "initialize", median(21, func() { e = w.Start(e2e.EditorOptions{}) }))
	report(b, "first-token", median(21, func() {
		e = w.Start(e2e.EditorOptions{})
		e.Must("hello")
		e.Await("a token", func(_ *e2e.Screen, p *e2e.Panel) bool { return len(p.Items) > 1 && p.Items[1].Text != "" })
	}))
	time.Sleep(2 * time.Second)
	b.ReportMetric(float64(e.Kilobytes("VmRSS"))/1024, "idle-MiB")
	report(b, "print", median(21, func() { w.Run("-p", "hello") }))
}

// The long session stays within the window, so each request carries all of it.
func BenchmarkWarmTurn(b *testing.B) {
	e := answering(b).Start(e2e.EditorOptions{})
	turn := func() { e.Turn("hello") }
	report(b, "first-20", median(20, turn))
	median(2000, turn)
	report(b, "after-2000", median(20, turn))
}

func BenchmarkReadRound(b *testing.B) {
	const rounds = 30
	w := answering(b)
	e := w.Start(e2e.EditorOptions{})
	e.Turn("hello")
	for i := range rounds {
		name := fmt.Sprint("file", i, ".txt")
		w.Write(name, strings.Repeat(name+" holds some plain words to be read.\n", 40))
		w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "read", Args: e2e.Object{"path": name}}}})
	}
	report(b, "round", median(1, func() { e.Turn("read them") })/rounds)
}

func BenchmarkRelay(b *testing.B) {
	for _, deltas := range []int{20_000, 200_000} {
		b.Run(strconv.Itoa(deltas), func(b *testing.B) {
			w := answering(b)
			w.Model.Add(scripted.Reply{Chunks: strings.SplitAfter(strings.Repeat("token ", deltas), " ")})
			e := w.Start(e2e.EditorOptions{})
			report(b, "turn", median(1, func() { e.Turn("write at length") }))
			e.Stop()
			report(b, "process-cpu", e.Process.ProcessState.UserTime()+e.Process.ProcessState.SystemTime())
		})
	}
}

// converse leaves a session of this many messages, which compacts itself as it
// would in use, and returns its id.
func converse(b *testing.B, w *e2e.World, messages int) string {
	e := w.Start(e2e.EditorOptions{})
	e.Must("/context-window 128k")
	e.Must(fmt.Sprintf("/loop --times %d %s", messages/2, strings.Repeat("Some words of a message. ", 12)))
	for turns := 0; turns < messages/2; turns++ {
		if state := e.AwaitTurn(); state.Outcome != event.Done {
			b.Fatalf("turn %d ended with %s", turns, state.Outcome)
		}
	}
	e.Stop()
	return e.Session
}

// The cost follows the open segment, and not the session. At 800 messages that is
// about to be compacted, and so as full as it gets.
func BenchmarkResume(b *testing.B) {
	for _, messages := range []int{800, 1000, 100_000} {
		b.Run(strconv.Itoa(messages), func(b *testing.B) {
			w := e2e.NewWorld(b)
			w.Model.Fast()
			w.Model.Add(scripted.Reply{Say: strings.Repeat("Some_words_of_an_answer._", 24), Repeat: true})
			id := converse(b, w, messages)
			journals, _ := filepath.Glob(w.State("sessions", "*", id, "current.jsonl"))
			if info, err := os.Stat(journals[0]); err == nil {
				b.ReportMetric(float64(info.Size()>>10), "segment-KiB")
			}
			var peak float64
			report(b, "start-and-open", median(11, func() {
				e := w.Start(e2e.EditorOptions{})
				if _, err := e.Open(id); err != nil {
					b.Fatal(err)
				}
				peak = float64(e.Kilobytes("VmHWM"))
				e.Kill()
			}))
			b.ReportMetric(peak/1024, "peak-MiB")
			report(b, "cli", median(11, func() { w.Run("--resume", id, "-p", "/goal") }))
		})
	}
}
