package files_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/files/editortest"
)

const original = "one\ntwo\nthree\nfour\n"

type desk struct {
	*testing.T
	*editortest.Editor
	fs   *files.FS
	path string
}

func openDesk(t *testing.T) desk {
	path, err := files.Resolve(t.TempDir(), "f.txt")
	if err != nil {
		t.Fatal(err)
	}
	d := desk{T: t, fs: files.New(), path: path}
	d.store(original)
	d.Editor = editortest.Open(d.fs, path, original)
	return d
}

func (d desk) store(text string) {
	if err := os.WriteFile(d.path, []byte(text), 0o644); err != nil {
		d.Fatal(err)
	}
}

func (d desk) load() files.File {
	file, err := d.fs.Load(d.Context(), d.path)
	if err != nil {
		d.Fatal(err)
	}
	return file
}

func (d desk) replace(pairs ...string) error {
	file := d.load()
	return d.fs.Write(d.Context(), file, strings.NewReplacer(pairs...).Replace(file.Text))
}

func (d desk) expect(err error, buffer, disk string, waiting bool) {
	d.Helper()
	data, _ := os.ReadFile(d.path)
	if err != nil || d.Text() != buffer || string(data) != disk || d.fs.Waiting(d.path) != waiting {
		d.Fatalf("error %v, buffer %q, disk %q, waiting %v", err, d.Text(), data, d.fs.Waiting(d.path))
	}
}

// L06
func TestACleanBufferIsEditedAndSaved(t *testing.T) {
	for _, oneByOne := range []bool{false, true} {
		d := openDesk(t)
		d.OneByOne = oneByOne
		const want = "1\ntwo\nthree\n4\n"
		d.expect(d.replace("one", "1", "four", "4"), want, want, false)
		if len(d.Applied) != 2 {
			t.Fatalf("applied %+v", d.Applied)
		}
	}
}

func TestTheUsersTextIsNeverSaved(t *testing.T) {
	d := openDesk(t)
	d.Type(editortest.Insert(0, 0, "my "))
	const want = "my one\ntwo\n3\nfour\n"
	d.expect(d.replace("three", "3"), want, original, true)
	d.store(want)
	d.expect(nil, want, want, false)
}

func TestAnEditThatLosesTheRaceIsMadeAgain(t *testing.T) {
	d := openDesk(t)
	d.Before = []files.Edit{editortest.Insert(0, 0, "a\n"), editortest.Insert(0, 1, "b")}
	d.expect(d.replace("three", "3"), "ab\none\ntwo\n3\nfour\n", original, true)
}

func TestTypingRightAfterAnEditConfirmsItOnce(t *testing.T) {
	d := openDesk(t)
	d.After = []files.Edit{editortest.Insert(2, 3, "!")}
	d.expect(d.replace("two\n", "two\nnew\n"), "one\ntwo\nnew!\nthree\nfour\n", original, true)
}

func TestTypingOnTheSameLineRefusesTheEdit(t *testing.T) {
	d := openDesk(t)
	d.Before = []files.Edit{editortest.Insert(2, 5, "!")}
	if err := d.replace("three", "3"); !errors.Is(err, files.ErrChanged) {
		t.Fatal(err)
	}
	d.expect(nil, "one\ntwo\nthree!\nfour\n", original, false)
}

func TestOurOwnUnsavedEditsLeaveABufferClean(t *testing.T) {
	d := openDesk(t)
	d.NoSaves = true
	d.expect(d.replace("one", "1"), "1\ntwo\nthree\nfour\n", original, true)
	d.NoSaves = false
	d.expect(d.replace("two", "2"), "1\n2\nthree\nfour\n", "1\n2\nthree\nfour\n", false)
}

func TestAnEditorThatCannotEdit(t *testing.T) {
	d := openDesk(t)
	d.NoEdits = true
	d.expect(d.replace("one", "1"), original, "1\ntwo\nthree\nfour\n", false)
	d.expect(d.replace("two", "2"), original, "1\n2\nthree\nfour\n", false)
	d.Type(editortest.Insert(0, 0, "my "))
	if err := d.replace("four", "4"); err == nil || !strings.Contains(err.Error(), "unsaved changes") {
		t.Fatal(err)
	}
}

func TestABufferThatIsBehindTheDiskIsPassedOver(t *testing.T) {
	d := openDesk(t)
	d.store("rewritten by a command\n")
	if file := d.load(); file.Text != "rewritten by a command\n" || file.Unsaved {
		t.Fatalf("loaded %+v", file)
	}
	d.Type(editortest.Insert(0, 0, "my "))
	if file := d.load(); file.Text != "my "+original || !file.Unsaved {
		t.Fatalf("loaded %+v", file)
	}
}

type deafEditor struct {
	files.Editor
	asked func()
}

func (e deafEditor) Apply(context.Context, files.Document, []files.Edit) error {
	e.asked()
	return nil
}

func TestAReplyAloneConfirmsNothing(t *testing.T) {
	d := openDesk(t)
	ctx, cancel := context.WithCancel(t.Context())
	d.fs.SetEditor(deafEditor{asked: cancel})
	if err := d.fs.Write(ctx, d.load(), "new\n"); !errors.Is(err, files.ErrUnconfirmed) {
		t.Fatal(err)
	}
	d.expect(nil, original, original, false)
}

type host map[string]string

func (h host) ReadFile(_ context.Context, path string) (string, error) { return h[path], nil }

func (h host) WriteFile(_ context.Context, path, text string) error {
	h[path] = text
	return nil
}

func TestAHostServesReadsAndWrites(t *testing.T) {
	d := openDesk(t)
	d.fs.Close("file://" + filepath.ToSlash(d.path))
	buffers := host{d.path: "unsaved\n"}
	d.fs.SetHost(buffers)
	if err := d.replace("un", "not "); err != nil || buffers[d.path] != "not saved\n" {
		t.Fatal(err, buffers)
	}
}
