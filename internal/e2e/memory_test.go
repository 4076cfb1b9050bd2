package e2e

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
