package bench

import (
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// BenchmarkACP shows what the translation costs, beside the same work over LSP.
func BenchmarkACP(b *testing.B) {
	w := e2e.NewWorld(b)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	var client *e2e.ACPClient
	var editor *e2e.Editor
	report(b, "acp-initialize", median(11, func() { client = w.StartACP(e2e.Object{}, nil) }))
	report(b, "lsp-initialize", median(11, func() { editor = w.Start(e2e.EditorOptions{}) }))
	client.NewSession()
	report(b, "acp-turn", median(101, func() { client.Prompt("hello") }))
	report(b, "lsp-turn", median(101, func() { editor.Turn("hello") }))
}
