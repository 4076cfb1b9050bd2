package e2e

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// N02: a limit on the server's file size stands for a full disk.
func TestAFullDiskIsReportedAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	id, _, text := storedSession(t, w)
	e := w.Start(EditorOptions{})
	_, err := e.Open(id)
	must(t, err)
	room := func(size uint64) {
		must(t, unix.Prlimit(e.Process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}

	room(uint64(len(text) + 20))
	if _, err := e.Input("refused message"); err == nil || !strings.Contains(err.Error(), "cannot write the session's journal") {
		t.Fatalf("a message that was not stored got %v", err)
	}

	// In mid-turn, nothing is changed that the journal does not know of.
	room(unix.RLIM_INFINITY)
	w.Model.Add(scripted.Reply{Say: "Writing now.", Hold: "full", Calls: []scripted.Call{{Name: "write", Args: Object{"path": "x.txt", "content": ""}}}})
	e.Must("third message")
	<-w.Model.Held("full")
	room(uint64(len(text)))
	w.Model.Release("full")
	if state := e.AwaitTurn(); state.Outcome != event.Failed || !strings.Contains(e.Panel().Transcript(), "] cannot write the session's journal") {
		t.Fatalf("the turn ended with %s:\n%s", state.Outcome, e.Panel().Transcript())
	}

	room(unix.RLIM_INFINITY)
	e.Turn("fourth message")
	want := e.Panel().Transcript()
	e.Kill()
	again := w.Start(EditorOptions{})
	_, err = again.Open(id)
	must(t, err)
	if got := again.Panel().Transcript(); got != want || strings.Contains(got, "refused") {
		t.Errorf("resumed as\n%s\nnot\n%s", got, want)
	}
}
