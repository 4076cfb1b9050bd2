package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

// copySessions leaves this many sessions of ten messages, and returns their journals.
func copySessions(b *testing.B, w *e2e.World, count int) []string {
	dirs, _ := filepath.Glob(w.State("sessions", "*", converse(b, w, 10)))
	for i := 1; i < count; i++ {
		if err := os.CopyFS(fmt.Sprint(dirs[0], i), os.DirFS(dirs[0])); err != nil {
			b.Fatal(err)
		}
	}
	journals, _ := filepath.Glob(w.State("sessions", "*", "*", "current.jsonl"))
	return journals
}

func BenchmarkSessions(b *testing.B) {
	for _, count := range []int{20, 2000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			w := answering(b)
			journals := copySessions(b, w, count)
			e := w.Start(e2e.EditorOptions{})
			report(b, "ls-l", median(11, func() {
				if _, err := exec.Command("ls", append([]string{"-l"}, journals...)...).Output(); err != nil {
					b.Fatal(err)
				}
			}))
			report(b, "lsp", median(11, func() { e.Must("/sessions") }))
			report(b, "cli", median(11, func() { w.Run("sessions") }))
			report(b, "search-miss", median(5, func() { e.Must("/sessions zebra") }))
		})
	}
}
