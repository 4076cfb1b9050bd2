package workspace

import (
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// To open a file, start a process or a goroutine, or wrap a tool is to allocate.
func TestATurnSpendsNothingOnExtensionsThatAreNotThere(t *testing.T) {
	w, err := New(Options{Home: t.TempDir(), Headless: true, Trust: true})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	folder, err := w.AddFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	a, err := folder.Fresh()
	if err != nil {
		t.Fatal(err)
	}
	ctx, unguarded := t.Context(), func(t tool.Tool) tool.Tool { return t }
	for step, run := range map[string]func(){
		"message": func() { _, _ = a.screen(ctx, "hello") },
		"prepare": func() { _ = a.prepareExtensions(ctx) },
		"tools":   func() { a.serverTools() },
		"wrap":    func() { a.hooked(session.PlanTool, unguarded) },
		"notes":   func() { a.extensionNotes(ctx, nil, session.Moment{Opening: true}) },
		"stop":    func() { a.beforeStop(ctx, 0) },
	} {
		if allocations := testing.AllocsPerRun(100, run); allocations > 0 {
			t.Errorf("%s allocates %v times", step, allocations)
		}
	}
}
