package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func exported(t *testing.T) (v *View, first Record, text string) {
	v = fresh(t)
	first = must(v.Add(Draft{Kind: "decision", Key: "deploy: eu", Content: "Deploy from the café."}))
	must(v.Add(Draft{Agent: "code reviewer", Content: "Steps:  \n## not a heading\n\\# nor this\n\n    indented"}))
	must(v.Archive(target(must(v.Add(Draft{Content: "old news"})))))
	return v, first, must(v.Export(Project))
}

func TestImportTakesTheFileAsEditorsSaveIt(t *testing.T) {
	v, _, _ := exported(t)
	for name, save := range map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"no last newline":  strings.TrimSpace,
		"trimmed lines":    func(s string) string { return strings.ReplaceAll(s, "  \n", "\n") },
		"padded lines":     func(s string) string { return strings.ReplaceAll(s, "\n", " \n") },
		"a title on top":   func(s string) string { return "\nMy notes\n\n" + s + "\n\n" },
		"decomposed":       norm.NFD.String,
		"capitals":         func(s string) string { return strings.ReplaceAll(s, "## fact <", "## Fact <") },
		"a deeper heading": func(s string) string { return strings.ReplaceAll(s, "## fact <", "### fact <") },
		"UTF-16": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
	} {
		old := must(v.List(Filter{Words: []string{"deploy"}}))[0].Content
		want := "Deploy with " + name + "."
		text := save(strings.Replace(must(v.Export(Project)), old, want, 1))
		done, err := v.Import("", must(ReadText(strings.NewReader(text), MaxImport)), "")
		if err != nil || done.Edited != 1 || done.Unchanged != 2 || done.Added != 0 || !slices.Contains(contents(v), want) {
			t.Errorf("%s: %+v, %v", name, done, err)
		}
	}
}

func TestARefusedImportChangesNothing(t *testing.T) {
	v, first, text := exported(t)
	gone, global := must(v.Add(Draft{Content: "gone"})), must(v.Add(Draft{Scope: Global, Content: "global"}))
	check(v.Forget("", gone.ID))
	purge(v, "")
	text = strings.Replace(text, "Steps", "Edited steps", 1) + "\n## lesson\nA good addition.\n"
	for _, c := range []struct {
		text string
		code event.Code
		want string
	}{
		{strings.Replace(text, "revision 2 archived", "revision 1", 1), event.CodeConflict, "is at revision 2, not 1"},
		{text + gone.heading() + "\ngone", event.CodeConflict, "was forgotten"},
		{text + global.heading() + "\nglobal", event.CodeConflict, "belongs to global"},
		{text + first.heading() + "\nagain", event.CodeUsage, "is also on line 8"},
		{text + "## fact: deploy: eu\nagain", event.CodeConflict, "is also on line 8"},
		{"## fact: deploy: eu\nagain", event.CodeConflict, "already has the key"},
		{text + "## Shopping\nmilk", event.CodeUsage, `"shopping" is not a kind`},
		{text + "## fact\n", event.CodeUsage, "needs some text"},
		{text + "## fact <!-- m_abc -->\nx", event.CodeUsage, "comment must read like"},
		{"\n", event.CodeUsage, "the file is empty"},
		{text + text, event.CodeUsage, "a second export"},
		{"- a bullet\n" + "## fact\nx", event.CodeUsage, "line 1: this text belongs to no record"},
		{strings.Replace(text, "forget. -->", "forget. --> a new fact", 1), event.CodeUsage, "line 6: this text belongs to no record"},
		{must(charmap.Windows1252.NewEncoder().String(text)), event.CodeUsage, "line 8: the text holds control characters or is not UTF-8"},
		{strings.Replace(text, "memory 1 project", "memory 2 project", 1), event.CodeDamaged, "newer version"},
		{strings.Replace(text, "memory 1 project", "memory 1 global", 1), event.CodeUsage, "export of the global scope"},
	} {
		before := v.store.Generation()
		_, err := v.Import(Project, must(ReadText(strings.NewReader(c.text), MaxImport)), "")
		if wantError(t, err, c.code, c.want); v.store.Generation() != before {
			t.Errorf("%q changed the store", c.want)
		}
	}
}

func TestAnExportMovesToAnotherMachine(t *testing.T) {
	_, first, text := exported(t)
	other := fresh(t)
	if done := must(other.Import("", text, "")); done.Added != 3 || must(other.Export(Project)) != text {
		t.Errorf("%+v:\n%s", done, must(other.Export(Project)))
	}
	if r, _, _ := other.Get("", first.ID); r.Source != FromImport || r.Verified {
		t.Errorf("got %+v", r)
	}
}

func TestImportingTwiceAddsOnce(t *testing.T) {
	v, _, _ := exported(t)
	must(v.Import("", "## lesson\nOnce.", ""))
	if done := must(v.Import("", "## lesson\nOnce.", "")); done.Added != 0 || done.Unchanged != 1 || done.Absent != 3 {
		t.Errorf("got %+v", done)
	}
}

func TestARefreshedDocumentCanBeSavedAgain(t *testing.T) {
	v, _, text := exported(t)
	text = strings.ReplaceAll(strings.Replace(text, "café", "office", 1)+"\n## fact\n\nFirst try.\n", "\n", "\r\n")
	text = must(v.Import("", text, "")).Refresh(text)
	text = strings.NewReplacer("office", "train", "First", "Second").Replace(text)
	if done := must(v.Import("", text, "")); done.Edited != 2 || done.Added != 0 || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("%+v:\n%q", done, text)
	}
}

func TestAnImportTooLargeForOneTransactionIsStillWhole(t *testing.T) {
	v, _, text := exported(t)
	contents(v)
	var more strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&more, "## fact\n%d %s\n", i, strings.Repeat("word ", 40))
	}
	must(v.Import("", text+more.String(), ""))
	if warm, cold := contents(v), contents(v.elsewhere()); len(warm) != 3002 || !slices.Equal(warm, cold) {
		t.Errorf("%d and %d records", len(warm), len(cold))
	}
}

func FuzzExportRoundTrip(f *testing.F) {
	f.Add("a: b -->", "## x\n\\## y\n  # z <!-- m_a revision 1 -->\n"+marker+"1 global -->")
	f.Add("", "\\")
	f.Fuzz(func(t *testing.T, key, content string) {
		_, _, _ = parse(content)
		r := Record{ID: "m_a", Revision: 1, Kind: fact, Status: Active, Key: key, Content: content}
		if r.tidy() != nil {
			return
		}
		_, sections, err := parse(render(Project, []Record{r, r}))
		if err != nil || len(sections) != 2 || sections[0].Record != r {
			t.Errorf("%+v came back as %+v, %v", r, sections, err)
		}
	})
}

func TestTwoRecordsMaySwapKeys(t *testing.T) {
	v := fresh(t)
	must(v.Import("", "## fact: a\none\n## fact: b\ntwo", ""))
	must(v.Import("", strings.NewReplacer(": a <", ": b <", ": b <", ": a <").Replace(must(v.Export(Project))), ""))
	for _, r := range must(v.List(Filter{})) {
		_, err := v.Add(Draft{Key: r.Key, Content: "three"})
		wantError(t, err, event.CodeConflict, r.ID)
	}
}
