package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

const (
	mib          = 1 << 20
	diskVariable = "RADIAN_TEST_DISK"
	noSpace      = "no space left on device"
)

// A disk is a small file system of its own.
type disk struct {
	t    *testing.T
	path string
}

// onSmallDisks runs the test again in a user and a mount namespace, where it
// may mount. There it returns a world whose home and project are two disks.
func onSmallDisks(t *testing.T) (w *World, home, project disk, inside bool) {
	if os.Getenv(diskVariable) == "" {
		t.Parallel()
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), diskVariable+"=1", "RADIAN_LSP="+Binary(t, "radian-lsp"))
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := again.CombinedOutput()
		switch {
		case again.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
			t.Skipf("this system lets no user mount a tmpfs: %v %s", err, out)
		case err != nil || !strings.Contains(string(out), "--- PASS"):
			t.Fatalf("%v\n%s", err, out)
		}
		return nil, home, project, false
	}
	root := t.TempDir()
	mount := func(name string) disk {
		path := filepath.Join(root, name)
		must(t, os.Mkdir(path, 0o755))
		if err := syscall.Mount("tmpfs", path, "tmpfs", 0, "size=32m"); err != nil {
			t.Skip(err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(path, syscall.MNT_DETACH) })
		return disk{t, path}
	}
	home, project = mount("home"), mount("project")
	w = newWorld(t, root, "")
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	return w, home, project, true
}

// fill leaves this many bytes free, and returns the function that makes room again.
func (d disk) fill(free int64) (empty func()) {
	path := filepath.Join(d.path, "filler")
	if err := os.WriteFile(path, make([]byte, 32*mib), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatalf("the disk is not full: %v", err)
	}
	info, err := os.Stat(path)
	must(d.t, err)
	must(d.t, os.Truncate(path, info.Size()-free))
	return func() { must(d.t, os.Remove(path)) }
}

// pastAPage is text that does not fit what is left of a file's last page.
func pastAPage(start string) string { return start + strings.Repeat(" and more", 10_000) }

// checkResumes has another process open the session, after a crash.
func checkResumes(t *testing.T, w *World, e *Editor) *Editor {
	want := e.Panel().Transcript()
	e.Kill()
	again := w.Start(EditorOptions{})
	_, err := again.Open(e.Session)
	must(t, err)
	if got := again.Panel().Transcript(); got != want {
		t.Errorf("resumed as\n%s\nnot\n%s", strings.ReplaceAll(got, " and more", ""), strings.ReplaceAll(want, " and more", ""))
	}
	return again
}

func TestATurnOnAFullDisk(t *testing.T) {
	w, home, _, inside := onSmallDisks(t)
	if !inside {
		return
	}
	e := w.Start(EditorOptions{})
	refused := func() {
		defer home.fill(0)()
		if _, err := e.Input(pastAPage("refused")); !strings.Contains(fmt.Sprint(err), noSpace) {
			t.Fatalf("a message that cannot be stored got %v", err)
		}
	}
	refused() // with no journal yet
	e.Turn("first")
	refused()

	w.Model.Add(scripted.Reply{Chunks: []string{pastAPage("The answer")}, Hold: "full"})
	e.Must("second")
	<-w.Model.Held("full")
	empty := home.fill(0)
	w.Model.Release("full")
	e.AwaitTurn()
	e.Await("word of the full disk", func(_ *Screen, p *Panel) bool { return strings.Contains(p.Transcript(), noSpace) })
	empty()

	if state := e.Turn("third"); state.Outcome != event.Done {
		t.Fatalf("with room again, a turn ended with %s", state.Outcome)
	}
	got := checkResumes(t, w, e).Panel().Transcript()
	if strings.Contains(got, "refused") || !strings.Contains(got, pastAPage("The answer")) {
		t.Errorf("the session is\n%s", strings.ReplaceAll(got, " and more", ""))
	}
}

// An edit writes a checkpoint in the home, and then the file.
func TestAnEditOnAFullDisk(t *testing.T) {
	w, home, project, inside := onSmallDisks(t)
	if !inside {
		return
	}
	e, before := w.Start(EditorOptions{}), pastAPage("old")
	path := w.Write("a.txt", before)
	holds := func(want string) {
		t.Helper()
		text, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(w.Project); string(text) != want || len(entries) != 1 {
			t.Fatalf("the project holds %v, and the file %d bytes: %.20q", entries, len(text), text)
		}
	}
	change := func() string {
		before := len(e.Panel().Transcript())
		w.Model.Add(scripted.Reply{Calls: []scripted.Call{
			{Name: "read", Args: Object{"path": "a.txt"}},
			{Name: "edit", Args: Object{"path": "a.txt", "old_string": "old", "new_string": "new"}},
		}})
		e.Turn("change it")
		return e.Panel().Transcript()[before:]
	}
	e.Turn("first")
	// What is left holds the journal's records, but no copy of the file.
	for _, full := range []disk{home, project} {
		empty := full.fill(32 << 10)
		if told := change(); !strings.Contains(told, "tool error [edit a.txt]") || !strings.Contains(told, noSpace) {
			t.Fatalf("with %s full:\n%s", full.path, strings.ReplaceAll(told, " and more", ""))
		}
		empty()
		holds(before)
		if diff := e.Must("/diff session").Text; diff != "No changes." {
			t.Fatalf("an edit that failed shows as\n%.300s", diff)
		}
	}
	change()
	holds(pastAPage("new"))

	empty := project.fill(0)
	if _, err := e.Input("/undo"); !strings.Contains(fmt.Sprint(err), noSpace) {
		t.Errorf("an undo that cannot be written got %v", err)
	}
	empty()
	holds(pastAPage("new"))
	checkResumes(t, w, e).Must("/undo")
	holds(before)
}

func TestAMemoryWriteOnAFullDisk(t *testing.T) {
	w, home, _, inside := onSmallDisks(t)
	if !inside {
		return
	}
	e, kept := w.Start(EditorOptions{}), map[string]bool{}
	add := func(text string) error {
		_, err := e.Input("/memory add " + text)
		if kept[text] = err == nil; err != nil && !strings.Contains(err.Error(), "is full; free ") {
			t.Errorf("%q got %v", text, err)
		}
		return err
	}
	check := func() {
		t.Helper()
		list := w.Run("memory", "list")
		for text, want := range kept {
			if strings.Contains(list, text) != want {
				t.Errorf("%q should be kept: %v", text, want)
			}
		}
	}
	// The first finds no store yet. The others have room for some of its files, or for all.
	for i, free := range []int64{0, 0, 4 << 10, 64 << 10, mib, 4 * mib, 9 * mib, 16 * mib} {
		empty := home.fill(free)
		if err := add(fmt.Sprintf("tight%d.", i)); free == 0 && err == nil {
			t.Error("a record was taken with no room")
		}
		check()
		empty()
		must(t, add(fmt.Sprintf("roomy%d.", i)))
	}
	e.Must("/memory forget --yes " + strings.Fields(e.Must("/memory add secret").Text)[1])
	kept["secret"] = false
	empty := home.fill(0)
	if _, err := e.Input("/memory purge --yes"); err == nil {
		t.Error("a purge went through with no room")
	}
	empty()
	e.Must("/memory purge --yes")
	e.Kill()
	check()
}
