package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/memory"
)

func TestSavingTheMemoryDocumentImportsItInNeovim(t *testing.T) {
	program, err := exec.LookPath("nvim")
	if err != nil {
		t.Skip("nvim is not installed")
	}
	t.Parallel()
	w := NewWorld(t)
	w.Run("memory", "add", "Deploy on Fridays")
	ctx, cancel := context.WithTimeout(t.Context(), 2*Patience)
	defer cancel()
	script, _ := filepath.Abs("testdata/manage.lua")
	nvim := exec.CommandContext(ctx, program, "--clean", "--headless", "-n", "-l", script)
	nvim.Dir, nvim.Env = w.Project, w.Env
	if output, err := nvim.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got := w.Run("memory", "list"); !regexp.MustCompile(`\A.*rev 3 .*Deploy on Tuesdays\n.*rev 2 .*lesson.*Second try\n\z`).MatchString(got) {
		t.Errorf("the records are\n%s", got)
	}
}

func TestEightWindowsAndCommandsWriteTogether(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	watcher := w.Start(EditorOptions{})
	watcher.Turn("before")
	var writers errgroup.Group
	for writer := range 8 {
		add := func(text string) error { return w.Command("memory", "add", text).Run() }
		if writer%2 == 0 {
			e := w.Start(EditorOptions{})
			add = func(text string) error { _, err := e.Input("/memory add " + text); return err }
		}
		writers.Go(func() (err error) {
			for i := 0; i < 4 && err == nil; i++ {
				err = add(fmt.Sprintf("written-%d-%d", writer, i))
			}
			return err
		})
	}
	must(t, writers.Wait())
	watcher.Turn("after")
	if got := w.Model.Requests()[1]; strings.Count(got, "written-") != 32 {
		t.Errorf("the next request lacks some of the 32 records:\n%s", got)
	}
}

func TestARoomHasNeitherGlobalNorAutomaticMemory(t *testing.T) {
	w := NewWorld(t)
	w.Run("memory", "add", "--global", "a private note")
	w.Run("memory", "add", "a shared note")
	t.Setenv("RADIAN_MEMORY_HEADLESS", "1")
	room, err := workspace.New(workspace.Options{Home: w.State(), Room: true})
	must(t, err)
	defer room.Close()
	folder, err := room.AddFolder(w.Project)
	must(t, err)
	found, err := folder.Memory().Search("note", 9)
	must(t, err)
	told, err := folder.Memory().Recall(memory.Request{Budget: 2000})
	must(t, err)
	if len(found) != 1 || found[0].Scope != memory.Project || len(told.Refs) != 1 || folder.AutoMemory(true) != nil {
		t.Errorf("a room finds %v, is told %v and writes to %v", found, told, folder.AutoMemory(true))
	}
}

// The samples must never be made again: they stand for what users have stored.
// All hold the same records.
func TestMemoryOfEveryFormatOpens(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"memory-1", "memory-2"} {
		t.Run(format, func(t *testing.T) { openSampleMemory(t, format) })
	}
}

func openSampleMemory(t *testing.T, format string) {
	w := NewWorld(t)
	sample, _ := filepath.Abs("../../testdata/formats/memory-1")
	must(t, os.CopyFS(w.State("memory"), os.DirFS(filepath.Join(sample, "..", format, "memory"))))
	says := func(want string, args ...string) {
		t.Helper()
		if got, _ := w.Command(append([]string{"memory"}, args...)...).CombinedOutput(); !strings.Contains(string(got), want) {
			t.Errorf("memory %v lacks %q:\n%s", args, want, got)
		}
	}
	says("p_acqchwh523  path:/site\n  p_pk6e23lp37  path:/app", "project")
	w.Run("memory", "relink", "p_acqchwh523")
	says("m_moved  rev 1  [project, fact, unverified]  The site uses pnpm.", "list")

	w.Run("memory", "relink", "p_pk6e23lp37")
	listed, err := os.ReadFile(filepath.Join(sample, "records.json"))
	must(t, err)
	var got, want []memory.Record
	must(t, json.Unmarshal(listed, &want))
	must(t, json.Unmarshal([]byte(w.Run("memory", "list", "--all", "--json")), &got))
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	says("Revision 1 said:\nThe port is 80.", "show", "m_xwo44pvzwn")
	says("0 added, 0 edited, 5 unchanged", "import", filepath.Join(sample, "export.md"))
	for _, id := range []string{"m_forgotten", "m_purged"} {
		says("was forgotten", "import", w.Write("back.md", "## fact <!-- "+id+" revision 1 -->\nBack."))
	}
	says("Purged 1 forgotten record.", "purge", "--yes")
}
