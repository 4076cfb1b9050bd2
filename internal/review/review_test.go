package review

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/files/editortest"
)

type desk struct {
	*testing.T
	*Log
	dir, store string
}

func newDesk(t *testing.T, text string) *desk {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	d := &desk{T: t, dir: dir, store: t.TempDir()}
	d.check(err)
	d.restart()
	d.put("f", text)
	return d
}

func (d *desk) restart()                { d.Log = New(files.New(), d.store, func() {}) }
func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }
func (d *desk) put(name, text string)   { d.check(os.WriteFile(d.path(name), []byte(text), 0o644)) }

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) write(turn, name, text string) error {
	was, err := d.fs.Load(d.Context(), d.path(name))
	d.check(err)
	return d.Write(d.Context(), turn, "", was, text)
}

func (d *desk) holds(name, want string) {
	d.Helper()
	if got, err := os.ReadFile(d.path(name)); err != nil || string(got) != want {
		d.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (d *desk) lacks(name string) {
	d.Helper()
	if _, err := os.Lstat(d.path(name)); !errors.Is(err, fs.ErrNotExist) {
		d.Fatalf("%s is still there: %v", name, err)
	}
}

// shows checks a scope's hunks, written as line:-removed+added, and returns their ids.
func (d *desk) shows(scope Scope, want string) (ids []string) {
	d.Helper()
	views, err := d.Views(d.Context(), scope)
	d.check(err)
	var got []string
	for _, view := range views {
		for _, h := range view.Change(func(s string) string { return s }).Hunks {
			got = append(got, fmt.Sprintf("%d:-%s+%s", h.Line, strings.Join(h.Removed, ","), strings.Join(h.Added, ",")))
			ids = append(ids, h.ID)
		}
	}
	if strings.Join(got, " ") != want {
		d.Fatalf("%s shows %q, want %q", scope, got, want)
	}
	return ids
}

func only(id string) Pick { return func(_, other string) bool { return other == id } }

func all(string, string) bool { return true }

func (d *desk) settled(paths []string, err error) {
	d.Helper()
	if err != nil || len(paths) == 0 {
		d.Fatal(paths, err)
	}
}

func (d *desk) undone(want Report) {
	d.Helper()
	if got, err := d.Undo(d.Context()); err != nil || !reflect.DeepEqual(got, want) {
		d.Fatalf("undo gave %+v (%v), want %+v", got, err, want)
	}
}

func TestHunksAreSettledOneByOne(t *testing.T) {
	d := newDesk(t, "x\n-\nx\n-\nx\n")
	d.check(d.write("1", "f", "y\n-\ny\n-\ny\n"))
	ids := d.shows(Pending, "1:-x+y 3:-x+y 5:-x+y")
	d.put("f", "y\n-\nmine\n-\ny\n-\ny\n")
	d.restart()
	d.settled(d.Keep(t.Context(), only(ids[0])))
	d.settled(d.Revert(t.Context(), Pending, only(ids[2])))
	d.holds("f", "y\n-\nmine\n-\ny\n-\nx\n")
	if left := d.shows(Pending, "5:-x+y"); left[0] != ids[1] {
		t.Fatalf("the id of the last hunk went from %s to %s", ids[1], left[0])
	}
	inTurn := d.shows(Turn, "1:-x+y 5:-x+y")
	if inTurn[1] != ids[1] {
		t.Fatal("a hunk has two ids")
	}
	d.settled(d.Revert(t.Context(), Turn, only(inTurn[0])))
	d.holds("f", "x\n-\nmine\n-\ny\n-\nx\n")
	d.shows(Pending, "5:-x+y")
}

func TestScopesLeaveOutTheUsersChanges(t *testing.T) {
	d := newDesk(t, "a\nb\nc\nd\ne\n")
	d.check(d.write("1", "f", "A\nb\nc\nd\ne\n"))
	d.put("f", "A\nb\nmine\nd\ne\n")
	d.check(d.write("2", "f", "A\nb\nmine\nd\nE\n"))
	d.check(d.Ran("3"))
	d.shows(Turn, "5:-e+E")
	d.shows(Session, "1:-a+A 5:-e+E")
	d.shows(Pending, "1:-a+A 5:-e+E")
	d.put("f", "A!\nb\nmine\nd\nE\n")
	d.settled(d.Revert(t.Context(), Pending, all))
	d.holds("f", "A!\nb\nmine\nd\ne\n")
}

func TestUndoGoesBackATurnAtATime(t *testing.T) {
	d := newDesk(t, "a\n")
	d.check(d.write("1", "f", "b\n"))
	d.check(d.write("2", "f", "c\n"))
	d.check(d.write("2", "new/dir/g", "g\n"))
	d.check(d.write("2", "f", "d\n"))
	d.check(d.Ran("2"))
	d.restart()
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}, Removed: []string{d.path("new/dir/g")}, Ran: true})
	d.holds("f", "b\n")
	d.lacks("new")
	d.shows(Pending, "1:-a+b")
	d.settled(d.Keep(t.Context(), all))
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}})
	d.holds("f", "a\n")
	d.shows(Pending, "")
	d.undone(Report{})
	if texts, _ := os.ReadDir(filepath.Join(d.store, "checkpoints/texts")); len(texts) > 0 {
		t.Fatalf("%d texts were left behind", len(texts))
	}
}

func TestUndoLeavesWhatTheUserChanged(t *testing.T) {
	d := newDesk(t, "a\nb\nc\n")
	d.put("deleted", "old\n")
	d.put("linked", "old\n")
	for name, text := range map[string]string{"f": "A\nb\nC\n", "g": "new\n", "deleted": "new\n", "linked": "new\n"} {
		d.check(d.write("1", name, text))
	}
	d.put("f", "A\nb\nC mine\n")
	d.put("g", "new\nmine\n")
	d.check(os.Remove(d.path("deleted")))
	d.check(os.Rename(d.path("linked"), d.path("elsewhere")))
	d.check(os.Symlink("elsewhere", d.path("linked")))
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}, Left: []string{d.path("deleted"), d.path("f"), d.path("g"), d.path("linked")}})
	d.holds("f", "a\nb\nC mine\n")
	d.holds("g", "new\nmine\n")
	d.holds("elsewhere", "new\n")
	d.lacks("deleted")
}

func TestUndoInAnUnsavedBuffer(t *testing.T) {
	d := newDesk(t, "a\nb\n")
	editor := editortest.Open(d.fs, d.path("f"), "a\nb\n")
	d.check(d.write("1", "f", "A\nb\n"))
	editor.Type(editortest.Insert(2, 0, "mine\n"))
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}})
	if editor.Text() != "a\nb\nmine\n" {
		t.Fatalf("the buffer holds %q", editor.Text())
	}
	d.holds("f", "A\nb\n")
}

func TestAFailedWriteLeavesNoCheckpoint(t *testing.T) {
	d := newDesk(t, "a\n")
	d.check(os.Chmod(d.path("f"), 0o444))
	if d.write("1", "f", "b\n") == nil {
		t.Fatal("a read-only file was written")
	}
	d.restart()
	d.undone(Report{})
}

func TestAForkOutlivesItsParent(t *testing.T) {
	d := newDesk(t, "a\n")
	d.check(d.write("1", "f", "b\n"))
	parent := d.store
	d.store = t.TempDir()
	d.check(Copy(parent, d.store))
	d.check(os.RemoveAll(parent))
	d.restart()
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}})
	d.holds("f", "a\n")
}

func TestABadArchiveChangesNothing(t *testing.T) {
	for name, text := range map[string]string{"index.json": `{"version":3,"data":{}}`, "texts/" + string(idOf("a\n")): "garbled"} {
		d := newDesk(t, "a\n")
		d.check(d.write("1", "f", "b\n"))
		d.check(os.WriteFile(filepath.Join(d.store, "checkpoints", name), []byte(text), 0o600))
		d.restart()
		if _, err := d.Undo(t.Context()); event.CodeOf(err) != event.CodeDamaged {
			t.Fatalf("with a bad %s: %v", name, err)
		}
		d.holds("f", "b\n")
	}
}

// Whatever the agent does to its lines, a rewind restores them and keeps the user's.
func TestRewindRestoresAllButTheUsersLines(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lines := []string{"a\n", "-1\n", "b\n", "-2\n", "c\n", "-3\n", "d\n"}
		want := slices.Clone(lines)
		d := newDesk(t, strings.Join(lines, ""))
		for step, slot := range rapid.SliceOfN(rapid.IntRange(0, 3), 1, 4).Draw(r, "slots") {
			lines[2*slot] = strings.Repeat(fmt.Sprintln("step", step), rapid.IntRange(0, 2).Draw(r, "lines"))
			if slot%2 == 0 {
				d.check(d.write(fmt.Sprint(step), "f", strings.Join(lines, "")))
			} else {
				want[2*slot] = lines[2*slot]
				d.put("f", strings.Join(lines, ""))
			}
		}
		_, err := d.Rewind(t.Context(), func(string) bool { return true })
		d.check(err)
		d.holds("f", strings.Join(want, ""))
		d.shows(Pending, "")
	})
}

func FuzzStoredFiles(f *testing.F) {
	f.Add(`{"version":1,"data":{"turns":[{"id":"1","edits":[{"path":"","before":"..","after":""}]}]}}`, "radian-reads 1\ntorn")
	f.Add(`{"version":2,"data":{"volumes":["0a ../index.json -1 9999999999"]}}`, "")
	f.Fuzz(func(t *testing.T, index, reads string) {
		d := newDesk(t, "a\n")
		d.check(os.MkdirAll(string(d.archive), 0o700))
		d.check(os.WriteFile(d.archive.index().Path, []byte(index), 0o600))
		d.check(os.WriteFile(readsPath(d.archive), []byte(reads), 0o600))
		if _, err := d.View(t.Context(), Session, d.path("f")); err != nil && event.CodeOf(err) != event.CodeDamaged {
			t.Fatal(err)
		}
		NewReads(d.store).Note("", d.path("f"), "a\n")
		memory, err := NewReads(d.store).Recall("", files.File{Path: d.path("f"), Text: "b\n"})
		if !memory.Stale && event.CodeOf(err) != event.CodeDamaged {
			t.Fatalf("a read was forgotten: %+v, %v", memory, err)
		}
	})
}

func TestUndoJoinsNoLinesAtTheEndOfAFile(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		d := newDesk(t, "a"+end+"b")
		d.check(d.write("t1", "f", "a"+end+"B"+end))
		d.put("f", "a"+end+"B"+end+"mine"+end)
		_, err := d.Undo(t.Context())
		d.check(err)
		d.holds("f", "a"+end+"b"+end+"mine"+end)
	}
}
