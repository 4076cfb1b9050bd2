package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// storedSession leaves a session of two turns, and returns its id and its journal.
func storedSession(t *testing.T, w *World) (id, path string, text []byte) {
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	e := w.Start(EditorOptions{})
	e.Turn("first message")
	e.Turn("second message")
	e.Stop()
	paths, _ := filepath.Glob(w.State("sessions", "*", e.Session, "current.jsonl"))
	text, err := os.ReadFile(paths[0])
	must(t, err)
	return e.Session, paths[0], text
}

// N01
func TestATornLastLineIsDroppedAndSaidSo(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	id, path, text := storedSession(t, w)
	must(t, os.WriteFile(path, append(text, `{"begin":"i9","entry":{"mess`...), 0o600))
	for _, message := range []string{"third message", "fourth message"} {
		e := w.Start(EditorOptions{})
		_, err := e.Open(id)
		must(t, err)
		e.Turn(message)
		if got := e.Panel().Transcript(); strings.Count(got, "cut short") != 1 || !strings.Contains(got, "second message") {
			t.Fatalf("the transcript is\n%s", got)
		}
		e.Stop()
	}
}

// N03, and a journal from a newer version.
func TestABadJournalIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ old, new, said string }{
		"NULs":       {`"second message"`, "\x00\x00\x00\x00", "damaged at line "},
		"no message": {`{"begin":"i3"`, `{"wait":{"lane":"queue"},"begin":"i3"`, "its message is missing"},
		"no call":    {`"role":"assistant"`, `"role":"result"`, "the result of no call"},
		"newer":      {`{"version":1,"segment":1`, `{"version":2,"segment":"one"`, "newer version"},
		"header":     {`{"version":1,`, `garbage`, "damaged at line 1 "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := NewWorld(t)
			id, path, text := storedSession(t, w)
			text = bytes.Replace(text, []byte(c.old), []byte(c.new), 1)
			must(t, os.WriteFile(path, text, 0o600))

			e := w.Start(EditorOptions{})
			if _, err := e.Open(id); codeOf(err) != event.CodeDamaged || !strings.Contains(err.Error(), c.said) || !strings.Contains(err.Error(), path) {
				t.Errorf("opening it got %v", err)
			}
			e.Turn("a good session")
			if list := e.Must("/sessions").Text; !strings.Contains(list, id) || !strings.Contains(list, "a good session") {
				t.Errorf("the list is\n%s", list)
			}
			if found := e.Must("/sessions good").Text; !strings.Contains(found, e.Session) {
				t.Errorf("the search found\n%s", found)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, text) {
				t.Error("the journal was changed")
			}
		})
	}
}

func TestASessionFromTheFirstFormatOpens(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	_, path, _ := storedSession(t, w)
	must(t, os.CopyFS(filepath.Join(filepath.Dir(filepath.Dir(path)), "s_sample"), os.DirFS("../../testdata/formats/journal-1")))
	e := w.Start(EditorOptions{})
	opened, err := e.Open("s_sample")
	must(t, err)
	if s := opened.State; s.Turns != 3 || s.Goal == nil || s.Goal.Text != "keep it green" || opened.Draft != "half a thought" {
		t.Errorf("opened as %+v", opened)
	}
	e.Turn("go on")
	requests := w.Model.Requests()
	sent := ParseRequest(requests[len(requests)-1]).String()
	for _, part := range []string{"SUMMARY of the start", "▸ Patch", "call: read {\"path\":\"a.txt\"}", "alpha"} {
		if !strings.Contains(sent, part) {
			t.Errorf("the request lacks %q:\n%s", part, sent)
		}
	}
	e.Must("/export md all.md")
	if all, _ := os.ReadFile(filepath.Join(w.Project, "all.md")); !bytes.Contains(all, []byte("the very first message")) {
		t.Errorf("the export is\n%s", all)
	}
}
