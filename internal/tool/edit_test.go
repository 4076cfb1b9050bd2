package tool

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/files/editortest"
	"github.com/radian-lsp/radian-lsp/internal/secret"
)

func (d *fileDesk) edit(name, old, with string) string {
	return d.call("edit", "path", name, "old_string", old, "new_string", with)
}

func TestEdit(t *testing.T) {
	for _, c := range []struct{ name, file, old, with, want string }{
		{"E01 CRLF", "a\r\nb\r\nc\r\n", "a\nb\n", "a\nx\ny\n", "a\r\nx\r\ny\r\nc\r\n"},
		{"E01 mixed line ends", "a\r\nb\nc\r\nd", "b\nc\nd", "B\nc\nd\ne", "a\r\nB\nc\r\nd\r\ne"},
		{"E02 BOM", "\uFEFFa\n", "a", "b", "\uFEFFb\n"},
		{"E03 Latin-1", "caf\xE9\nx\n", "x", "y", "caf\xE9\ny\n"},
		{"E04 UTF-16", "\xFF\xFEa\x00\r\x00\n\x00", "a", "é\nb", "\xFF\xFE\xE9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		{"E09 dollars", "x\n", "x", "$' $$ $& $1", "$' $$ $& $1\n"},
		{"no last line break", "a\nb", "b", "c", "a\nc"},
		{"spaces for tabs", "f {\n\tif a {\n\t\tb()\n\t}\n}\n", "    if a {\n        b()\n    }", "    if a {\n        if c {\n            b()\n        }\n    }", "f {\n\tif a {\n\t\tif c {\n\t\t\tb()\n\t\t}\n\t}\n}\n"},
		{"lost indentation", "def f():\n    if a:\n        b()\n    c()\n", "if a:\n    b()\n", "if a:\n    b()\n    d()\n", "def f():\n    if a:\n        b()\n        d()\n    c()\n"},
		{"shallower than the match", "def f():\n  if a:\n    b( )\n", "        b()\n", "        b()\n    c()\n        d()\n", "def f():\n  if a:\n    b( )\n  c()\n    d()\n"},
		{"repeated lines keep their bytes", "a  = 1  \nb = 2\n", "a = 1\nb = 2", "a = 1\nb = 3", "a  = 1  \nb = 3\n"},
		{"inside a line", "x := f(a,b) // c\n", "f(a, b)", "g(a, b)", "x := g(a, b) // c\n"},
		{"deleting lines", "a\n\tb \n\tc\nd\n", "  b\n  c\n", "", "a\nd\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newFileDesk(t, "f", c.file)
			d.says(d.edit("f", c.old, c.with), "Edited f")
			d.holds("f", c.want)
		})
	}
}

func TestEditRefusals(t *testing.T) {
	for _, c := range []struct{ file, old, with, want string }{
		{"a\nb\na\n", "a", "c", "at lines 1, 3; add lines around it"},
		{"}\n}\n}\n", "}\n}\n", "", "matches more than once"},
		{"a b\na  b\n", "a\tb", "c", "with whitespace ignored it matches more than once"},
		{"prefix = 1\n", "fix  = 1", "c", "old_string is not in it"},
		{"a\rb\r", "a\nb", "c\nd", "old_string is not in it"},
		{"a\n", "", "b", "use write for a new file"},
		{"a\n", "a", "a", "are the same"},
		{"a\n", "a", secret.Placeholder, "stands for a key"},
		{"caf\xE9\nx\n", "x", "é", "not UTF-8"},      // E03
		{"caf\xE9\nx\n", "x", "\uFFFD", "not UTF-8"}, // E03
	} {
		d := newFileDesk(t, "f", c.file)
		d.says(d.edit("f", c.old, c.with), c.want)
		d.holds("f", c.file)
	}
}

func TestEditAll(t *testing.T) {
	d := newFileDesk(t, "f", "a\nb\na\n")
	d.is(d.call("edit", "path", "f", "old_string", "a", "new_string", "c", "replace_all", true), "Edited f in 2 places.")
	d.holds("f", "c\nb\nc\n")
}

func checkLooseEdit(t interface{ Fatalf(string, ...any) }, head, middle, tail, old, with string) {
	text := "<" + head + "[" + middle + "]" + tail + ">"
	edited, err := replace(text, "["+old+"]", "["+with+"]", false)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if !strings.HasPrefix(edited.text, strings.TrimRight("<"+head, blanks)) || !strings.HasSuffix(edited.text, tail+">") ||
		squeezed(edited.text) != squeezed("<"+head+"["+with+"]"+tail+">") {
		t.Fatalf("%q became %q", text, edited.text)
	}
}

func TestALooseEditChangesNothingElse(t *testing.T) {
	code := rapid.StringOf(rapid.SampledFrom([]rune("ab( \t\n")))
	rapid.Check(t, func(t *rapid.T) {
		middle := code.Draw(t, "middle")
		old := strings.Join(strings.Fields(middle), rapid.SampledFrom([]string{" ", "\n", "\n    "}).Draw(t, "gap"))
		checkLooseEdit(t, code.Draw(t, "head"), middle, code.Draw(t, "tail"), old, code.Draw(t, "new"))
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("a\n\tb\n", " a\n b\n ", "c\n ")
	f.Fuzz(func(t *testing.T, text, old, with string) {
		if old == "" {
			return
		}
		edited, err := replace(text, old, with, false)
		if want := len(squeezed(text)) - len(squeezed(old)) + len(squeezed(with)); err == nil && len(squeezed(edited.text)) != want {
			t.Fatalf("%q became %q", text, edited.text)
		}
	})
}

// E02
func TestWriteKeepsTheFormat(t *testing.T) {
	d := newFileDesk(t, "f", "\uFEFFa\r\n", "latin1", "caf\xE9\n")
	d.says(d.call("write", "path", "f", "content", "b\nc\n"), "you have not read it")
	d.call("read", "path", "f")
	d.call("read", "path", "latin1")
	d.is(d.call("write", "path", "f", "content", "b\nc\n"), "Wrote f (2 lines).")
	d.holds("f", "\uFEFFb\r\nc\r\n")
	d.call("write", "path", "f", "content", "\uFEFFd\n")
	d.holds("f", "\uFEFFd\r\n")
	d.says(d.call("write", "path", "latin1", "content", "caf\uFFFD!\n"), "not UTF-8")
	d.is(d.call("write", "path", "new/dir/g", "content", ""), "Created new/dir/g (0 lines).")
	d.holds("new/dir/g", "")
	d.says(d.call("write", "path", "f"), "content is required")
	d.says(d.call("write", "path", "new", "content", "x"), "is a directory")
}

// E07, E08
func TestChangesKeepLinksAndModes(t *testing.T) {
	d := newFileDesk(t, "script", "a\n", "locked", "a\n")
	d.check(os.Chmod(d.path("script"), 0o755))
	d.check(os.Chmod(d.path("locked"), 0o444))
	d.check(os.Symlink("script", d.path("link")))
	d.edit("link", "a", "b")
	d.holds("script", "b\n")
	d.call("write", "path", "link", "content", "c\n")
	d.holds("script", "c\n")
	target, _ := os.Readlink(d.path("link"))
	if info, err := os.Stat(d.path("script")); err != nil || info.Mode() != 0o755 || target != "script" {
		t.Fatal(info.Mode(), err, target)
	}
	d.says(d.edit("locked", "a", "b"), "is read-only")
}

// E10
func TestAStaleWriteIsRefused(t *testing.T) {
	d := newFileDesk(t, "f", "a\nb\nc\n")
	d.call("read", "path", "f")
	d.put("f", "a\nb\nc mine\n")
	const stale = "has changed since you read it; read it again"
	d.says(d.call("write", "path", "f", "content", "a\nb\nc\nd\n"), stale)
	d.says(d.edit("f", "c", "C"), stale)
	d.is(d.edit("f", "a", "A"), "Edited f.")
	d.says(d.call("write", "path", "f", "content", "A\nb\nc\n"), stale)

	d.reader = "subagent"
	d.call("read", "path", "f")
	d.reader = ""
	d.says(d.edit("f", "c", "C"), stale)

	d.put("f", "A\nb\nc mine!\n")
	d.Files = NewFiles(d.env, files.New())
	d.says(d.call("write", "path", "f", "content", "after a restart\n"), stale)
	d.call("read", "path", "f")
	d.Files = NewFiles(d.env, files.New())
	d.says(d.call("write", "path", "f", "content", "new\n"), "Wrote f")
}

func TestAChangeIsCheckedAgainAfterItsQuestion(t *testing.T) {
	d := newFileDesk(t, "f", "a\nb\nc\n")
	d.call("read", "path", "f")
	edit, err := d.prepare("edit", "path", "f", "old_string", "a", "new_string", "A")
	d.check(err)
	d.is(edit.Diff, "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-a\n+A\n b\n c\n")
	write, _ := d.prepare("write", "path", "f", "content", "x\nb\nc\n")
	create, _ := d.prepare("write", "path", "g", "content", "ours\n")
	d.put("f", "a\nb\nmine\n")
	d.put("g", "mine\n")
	d.says(d.finish(write, nil), "read it again")
	d.says(d.finish(create, nil), "read it again")
	d.is(d.finish(edit, nil), "Edited f.")
	d.holds("f", "A\nb\nmine\n")
	d.holds("g", "mine\n")
}

func TestPrepareSaysNothingOfAFile(t *testing.T) {
	d := newFileDesk(t, "f", "a\na\n")
	for _, old := range []string{"a", "absent"} {
		action, err := d.prepare("edit", "path", "f", "old_string", old, "new_string", "b")
		if err != nil || action.Diff != "" || !slices.Equal(action.Effect.Writes, []string{d.path("f")}) {
			t.Fatalf("%+v, %v", action, err)
		}
	}
}

func TestAFormatterDoesNotMakeAFileStale(t *testing.T) {
	d := newFileDesk(t, "f", "a\n")
	d.edit("f", "a", "b( )")
	d.put("f", "b()\n")
	d.Refresh("", d.path("f"))
	d.is(d.edit("f", "b()", "c()"), "Edited f.")
	_, err := d.Review().Undo(t.Context())
	d.check(err)
	d.holds("f", "a\n")
}

func TestEditingAnUnsavedBuffer(t *testing.T) {
	d := newFileDesk(t, "f", "a\nb\n")
	editor := editortest.Open(d.fs, d.path("f"), "a\nb\nmine\n")
	d.says(d.call("write", "path", "f", "content", "x\n"), "read it first")
	d.says(d.edit("f", "a", "A"), "not saved yet")
	d.is(editor.Text(), "A\nb\nmine\n")
	d.holds("f", "a\nb\n")
	d.is(strings.Join(d.Unsaved(), " "), d.path("f"))
	d.put("f", editor.Text())
	d.is(strings.Join(d.Unsaved(), " "), "")
}

func TestOnlyNewErrorsAreReported(t *testing.T) {
	d := newFileDesk(t, "f", "a\nbad old\n")
	editortest.Open(d.fs, d.path("f"), "a\nbad old\n").Diagnose = func(text string) (found []event.Diagnostic) {
		for i, line := range strings.Split(text, "\n") {
			if severity := map[string]int{"bad": 1, "odd": 2}[strings.Split(line, " ")[0]]; severity > 0 {
				found = append(found, event.Diagnostic{Range: event.Range{Start: event.Position{Line: i}}, Severity: severity, Source: "vet", Message: line})
			}
		}
		return found
	}
	d.is(d.edit("f", "a\n", "odd one\nbad new\n"), "Edited f.\nNew errors in the editor:\nf:2:1: bad new (vet)")
}
