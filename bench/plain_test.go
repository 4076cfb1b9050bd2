package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// BenchmarkCodeAction compares a keystroke and its codeAction request with opening
// a file of 50,000 lines. The target is a ratio of at most 0.1, also while the
// file has a hunk to review.
func BenchmarkCodeAction(b *testing.B) {
	const lines = 50_000
	var source strings.Builder
	for n := range lines {
		fmt.Fprintf(&source, "\tvalue%d := compute(input, %[1]d) // one line of many\n", n)
	}
	for _, name := range []string{"untouched", "pending-hunk"} {
		b.Run(name, func(b *testing.B) {
			w := e2e.NewWorld(b)
			text := source.String()
			uri := e2e.URI(w.Write("large.go", text))
			e := w.Start(e2e.EditorOptions{Plain: true, Capabilities: e2e.Object{"workspace": e2e.Object{"applyEdit": true}}})
			if name == "pending-hunk" {
				text = strings.Replace(text, "value7 :=", "seventh :=", 1)
				w.Model.Add(scripted.Reply{Calls: []scripted.Call{
					{Name: "read", Args: e2e.Object{"path": "large.go", "limit": 10}},
					{Name: "edit", Args: e2e.Object{"path": "large.go", "old_string": "value7 :=", "new_string": "seventh :="}},
				}}, scripted.Reply{Say: "Renamed."})
				e.Must("rename it")
				e.Await("the answer", func(s *e2e.Screen, _ *e2e.Panel) bool {
					return strings.Contains(strings.Join(s.Messages, ""), "Renamed.")
				})
			}
			at := func(line, character int) e2e.Object {
				position := e2e.Object{"line": line, "character": character}
				return e2e.Object{"start": position, "end": position}
			}
			actions := func(line int) (offers []any) {
				params := e2e.Object{"textDocument": e2e.Object{"uri": uri}, "range": at(line, 1), "context": e2e.Object{"diagnostics": []any{}, "triggerKind": 2}}
				if err := e.Call("textDocument/codeAction", params, &offers); err != nil {
					b.Fatal(err)
				}
				return offers
			}
			opening := median(9, func() {
				e.Notify("textDocument/didOpen", e2e.Object{"textDocument": e2e.Object{"uri": uri, "version": 1, "text": text}})
				// Any reply says that the document has been taken in.
				_ = e.Call("radian/none", nil, nil)
			})
			version := 1
			keystroke := median(501, func() {
				version++
				e.Notify("textDocument/didChange", e2e.Object{
					"textDocument":   e2e.Object{"uri": uri, "version": version},
					"contentChanges": []e2e.Object{{"range": at(lines/2, 1), "text": []string{"x", "\n"}[version%2]}},
				})
				actions(lines / 2)
			})
			if offered := len(actions(7)) > 0; offered != (name == "pending-hunk") {
				b.Fatalf("actions on the edited line: %v", offered)
			}
			report(b, "open", opening)
			report(b, "keystroke", keystroke)
			b.ReportMetric(float64(keystroke)/float64(opening), "ratio")
		})
	}
}
