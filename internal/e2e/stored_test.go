package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// callTool has the model make one call, and returns what it got back.
func callTool(w *World, e *Editor, name, arguments string) string {
	w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: name, Raw: arguments}}}, scripted.Reply{Say: "Done."})
	e.Turn("use a tool")
	requests := w.Model.Requests()
	sent := ParseRequest(requests[len(requests)-1]).String()
	return sent[strings.LastIndex(sent, "use a tool"):]
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// restore copies a sample of a stored format, which was made in /project.
func restore(w *World, sample, to string) {
	from := os.DirFS(filepath.Join("../../testdata/formats", sample))
	must(w.T, fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(from, name)
		must(w.T, err)
		return store.Write(filepath.Join(to, name), []byte(strings.ReplaceAll(string(text), `"/project`, `"`+w.Project)))
	}))
}

func TestCheckpointsFromTheFirstFormatOpen(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	id, journal, _ := storedSession(t, w)
	restore(w, "checkpoints-1", filepath.Join(filepath.Dir(journal), "checkpoints"))
	list := w.Write("list.txt", "apples\npears\nmine\n")
	w.Write("notes/new.txt", "new\n")
	e := w.Start(EditorOptions{})
	_, err := e.Open(id)
	must(t, err)
	wantIn(t, e.Must("/diff pending").Text, "+pears", "+new")
	wantIn(t, callTool(w, e, "write", `{"path":"list.txt","content":""}`), "changed since you read it")
	wantIn(t, e.Must("/undo").Text, "Restored list.txt.", "Removed notes/new.txt.", "A shell command ran")
	text, _ := os.ReadFile(list)
	if _, err := os.Stat(filepath.Join(w.Project, "notes")); err == nil || string(text) != "apples\nmine\n" {
		t.Errorf("the list is %q, and of the directory: %v", text, err)
	}
}

func TestApprovalsFromTheFirstFormatOpen(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	restore(w, "approvals-1", w.State())
	e := w.Start(EditorOptions{})
	wantIn(t, e.Must("/access").Text, "`touch …`", "`git push …` outside the sandbox", "`rm -r out`", "example.com", "mcp__notes__add")
	wantIn(t, callTool(w, e, "shell", `{"command":"touch a"}`), "[no output]")
}

func TestAForkReadsTheOutputThatItsHistoryNames(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	e := w.Start(EditorOptions{})
	result := callTool(w, e, "shell", `{"command":"seq 100001 120000"}`)
	saved, first := regexp.MustCompile(`the whole output is in (\S+\.txt)`).FindStringSubmatch(result)[1], e.Session
	for range 2 {
		e.Must("/resume " + regexp.MustCompile(`s_\w+`).FindString(e.Must("/fork").Text))
	}
	if e.Session == first {
		t.Fatal("still in the first session")
	}
	wantIn(t, callTool(w, e, "shell", `{"command":"sed -n 9000p `+saved+`"}`), "109000")
	must(t, e.Call("radian/close", Object{"session": first}, new(any)))
	w.Run("sessions", "delete", first, "--yes")
	wantIn(t, callTool(w, e, "read", `{"path":"`+saved+`","offset":9000,"limit":1}`), "109000")
}
