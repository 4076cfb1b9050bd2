package e2e

import (
	"flag"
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

var turns = flag.Int("turns", 600, "how many turns TestSoak runs")

// 50 sessions at once in 10 folders: descriptors, memory and goroutines stay flat.
func TestSoak(t *testing.T) {
	t.Parallel()
	const folders, sessions = 10, 50
	w := NewWorld(t)
	w.Model.Fast()
	w.Model.Add(scripted.Reply{Say: strings.Repeat("An_answer_of_some_length._", 40), Repeat: true})
	var paths, ids []string
	for i := range folders {
		paths = append(paths, filepath.Dir(w.Write(fmt.Sprint("folder", i, "/a.txt"), "alpha\n")))
	}
	e := w.Start(EditorOptions{Folders: paths})
	for i := range sessions {
		var opened event.Opened
		must(t, e.Call(event.MethodOpen, event.OpenParams{Target: event.Target{Folder: URI(paths[i%folders])}, Fresh: true}, &opened))
		e.Session, ids = opened.Session, append(ids, opened.Session)
		e.Must("/context-window 8k") // so that they compact, as long sessions do
	}
	round := func() {
		for _, e.Session = range ids {
			w.Model.Add(scripted.Reply{When: `"tools"`, Calls: []scripted.Call{{Name: "read", Args: Object{"path": "a.txt"}}}})
			e.Must("another turn")
		}
		for _, e.Session = range ids {
			if state := e.AwaitTurn(); state.Outcome != event.Done {
				t.Fatalf("a turn ended with %s:\n%s", state.Outcome, e.Panel().Transcript())
			}
		}
	}
	measure := func(rounds int) (descriptors, kilobytes int) {
		for range rounds {
			round()
		}
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", e.Process.Process.Pid))
		return len(open), e.Kilobytes("VmRSS")
	}
	halfFiles, halfMemory := measure(*turns / sessions / 2)
	files, memory := measure(*turns / sessions / 2)
	must(t, e.Process.Process.Signal(syscall.SIGQUIT)) // which lists the goroutines
	_ = e.Wait()
	goroutines := strings.Count(e.Log(), "\ngoroutine ")
	t.Logf("%d turns: descriptors %d then %d, memory %d then %d MiB, %d goroutines", *turns, halfFiles, files, halfMemory>>10, memory>>10, goroutines)
	// A session has an owner, a journal and a lock, and at most one connection with its two goroutines.
	if files > 3*sessions+20 || goroutines < sessions || goroutines > 3*sessions+40 || memory > halfMemory*3/2 {
		t.Error("something grows with the turns")
	}
}

func TestAReadOnlyHomeRefusesWritesAndStillReads(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	id, _, _ := storedSession(t, w)
	w.Run("memory", "add", "a kept fact")
	must(t, os.Chmod(filepath.Dir(w.Root), 0o755))
	must(t, exec.Command("chmod", "-R", "a+rX,a-w", w.Root).Run())
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+w", w.Root).Run() })
	for line, want := range map[string]string{
		"hello": "cannot write the session's journal", "/memory add more": "permission denied", "/trust off": "permission denied",
		"/resume " + id: "cannot write the session's journal", "/sessions": id, "/memory list": "a kept fact", "/help": "/compact",
	} {
		cmd := w.Command("-p", line)
		if os.Getuid() == 0 {
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("%s: %s", line, out)
		}
	}
}
