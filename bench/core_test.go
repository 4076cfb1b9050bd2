package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

const greeting = "Hello there."

// answering returns a world whose model answers at once, and checks nothing.
func answering(b *testing.B) *e2e.World {
	w := e2e.NewWorld(b)
	w.Model.Fast()
	w.Model.Add(scripted.Reply{Say: greeting, Repeat: true})
	return w
}

func BenchmarkPrint(b *testing.B) {
	w := answering(b)
	report(b, "print", median(21, func() { w.Run("-p", "hello") }))
}

// converse leaves a session of this many messages, which compacts itself as it
// would in use, and returns its id.
func converse(b *testing.B, w *e2e.World, messages int) string {
	return prolong(b, w.Start(e2e.EditorOptions{}), messages)
}

// prolong is converse for the session of an editor, which it then stops.
func prolong(b *testing.B, e *e2e.Editor, messages int) string {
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
