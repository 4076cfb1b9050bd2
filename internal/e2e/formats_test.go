package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func TestTheFirstFormatOfTheFilesInTheHomeOpens(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	must(t, os.Remove(w.State("config.toml")))
	for _, name := range []string{"trust.json", "credentials.json", "model.json"} {
		text := strings.NewReplacer("/project", w.Project, "http://127.0.0.1:1/v1", w.Model.URL).Replace(readPage(t, "testdata/formats/home-1/"+name))
		must(t, os.WriteFile(w.State(name), []byte(text), 0o600))
	}
	w.Model.RequireKey("sk-made-up-sample-key")
	w.Model.Add(scripted.Reply{Say: "ok"})
	e := w.Start(EditorOptions{})
	if state := e.Turn("hello"); state.Outcome != "done" || state.Model != "corp/chosen" || state.Thinking != "high" {
		t.Errorf("the state is %+v", state)
	}
	if list := e.Must("/trust list").Text; !strings.Contains(list, "untrusted  /elsewhere") {
		t.Errorf("the decisions are\n%s", list)
	}
}
