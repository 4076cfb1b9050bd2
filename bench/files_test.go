package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// goSource is Go's own source tree.
func goSource(b *testing.B) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	source, err := filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(string(root)), "src"))
	if err != nil {
		b.Fatal(err)
	}
	return source
}

// BenchmarkSearch times a whole turn with one call of grep or find in Go's source
// tree, against ripgrep alone. The target is a ratio of at most 2 for the first three.
func BenchmarkSearch(b *testing.B) {
	if _, err := exec.LookPath("rg"); err != nil {
		b.Skip("ripgrep is not installed")
	}
	source := goSource(b)
	for _, c := range []struct{ name, tool, pattern string }{
		{"rare-literal", "grep", "ErrShortWrite"},
		{"common-literal", "grep", "err != nil"},
		{"find", "find", "*"},
		{"any-case", "grep", "(?i)deadline exceeded"},
		{"regexp", "grep", `func \w+Reader\(`},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := e2e.NewWorld(b)
			w.Run("trust", "on", "--workspace", source)
			editor := w.Start(e2e.EditorOptions{Folders: []string{source}})
			ours := median(11, func() {
				w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: c.tool, Raw: fmt.Sprintf(`{"pattern":%q}`, c.pattern)}}}, scripted.Reply{Say: "Found."})
				editor.Turn("search")
			})
			args, count := []string{"--hidden", "--line-number", c.pattern, "."}, 0
			if c.tool == "find" {
				args = []string{"--hidden", "--files"}
			}
			theirs := median(11, func() {
				rg := exec.Command("rg", args...)
				rg.Dir, rg.Env = source, w.Env
				output, _ := rg.Output()
				count = strings.Count(string(output), "\n")
			})
			items := editor.Panel().Items
			if found := items[len(items)-2].Text; strings.Count(found, "\n")+1 != count && !strings.Contains(found, fmt.Sprintf(" of %d ", count)) {
				b.Fatalf("ripgrep found %d, and we\n%s", count, found)
			}
			report(b, "radian", ours)
			report(b, "rg", theirs)
			b.ReportMetric(float64(ours)/float64(theirs), "ratio")
		})
	}
}

// BenchmarkKeystroke times the server's work on a didChange in a file of 50,000
// lines, against opening that file. Each batch ends with a request, which is
// answered only once the batch is done.
func BenchmarkKeystroke(b *testing.B) {
	const keystrokes = 1000
	w := e2e.NewWorld(b)
	text := strings.Repeat("\tresult = append(result, compute(value))\n", 50_000)
	uri := e2e.URI(w.Write("large.go", text))
	editor := w.Start(e2e.EditorOptions{})
	settle := func() { _ = editor.Call("$/settle", e2e.Object{}, nil) }
	open := median(11, func() {
		editor.Notify("textDocument/didOpen", e2e.Object{"textDocument": e2e.Object{"uri": uri, "version": 0, "text": text}})
		settle()
	})
	at, version := e2e.Object{"line": 25_000, "character": 1}, 0
	change := median(5, func() {
		for i := range keystrokes {
			version++
			editor.Notify("textDocument/didChange", e2e.Object{
				"textDocument":   e2e.Object{"uri": uri, "version": version},
				"contentChanges": []e2e.Object{{"range": e2e.Object{"start": at, "end": at}, "text": "word word\n"[i%10:][:1]}},
			})
		}
		settle()
	}) / keystrokes
	report(b, "open", open)
	report(b, "keystroke", change)
	b.ReportMetric(float64(change)/float64(open), "ratio")
}

// BenchmarkCompletePath times `@` completion among 100,000 files: the first
// keystroke, which walks them, and a later one.
func BenchmarkCompletePath(b *testing.B) {
	w := e2e.NewWorld(b)
	for dir := range 2000 {
		first := w.Write(fmt.Sprintf("module%d/package%d/doc.go", dir/50, dir), "")
		for file := range 49 {
			if err := os.Link(first, filepath.Join(filepath.Dir(first), fmt.Sprintf("file%d_%d.go", dir, file))); err != nil {
				b.Fatal(err)
			}
		}
	}
	fs := files.New()
	complete := func() {
		if offers := fs.Complete(b.Context(), w.Project, "file19", 50); len(offers) != 50 {
			b.Fatalf("offered %q", offers)
		}
	}
	start := time.Now()
	complete()
	report(b, "first", time.Since(start))
	report(b, "next", median(11, complete))
}
