package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/memory"
)

func memoryLine(t *testing.T, args string) *Call {
	words, _ := split(args)
	folder := &workspace.Folder{Path: t.TempDir(), Workspace: &workspace.Workspace{Options: workspace.Options{Home: t.TempDir()}}}
	return &Call{Folder: folder, Words: words}
}

func FuzzMemoryGrammar(f *testing.F) {
	for _, seed := range []string{"", "--json x", "edit --revision=2 m_a 'a b' --global", "add a --kind", "split --yes a b c d", "add -- --", "show --revision"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		c := memoryLine(t, args)
		completeMemory(t.Context(), c, "")
		m, err := parseMemory(c)
		if err == nil {
			err = m.check()
		}
		if err != nil && event.CodeOf(err) != event.CodeUsage {
			t.Errorf("%q: %v", args, err)
		}
	})
}

func FuzzTheEditActionKeepsTheContent(f *testing.F) {
	f.Add("it's \"--global\"\n\t$HOME \\")
	f.Add("--global")
	f.Fuzz(func(t *testing.T, content string) {
		line := memoryActions(memory.Record{ID: "m_a", Revision: 1, Content: content})[1].Line
		m, err := parseMemory(memoryLine(t, strings.TrimPrefix(line, "/memory ")))
		if err != nil || !slices.Equal(m.args, []string{"m_a", content}) {
			t.Errorf("%q reads as %q, %v", line, m.args, err)
		}
	})
}
