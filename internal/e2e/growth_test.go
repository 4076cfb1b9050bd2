package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheOverviewLeavesALargeFolderToContextAll(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	for i := range 1000 {
		w.Write(fmt.Sprint("many/", i), "")
	}
	w.Write("many/AGENTS.md", "near")
	w.Write("many/deep/AGENTS.md", "far")
	e := w.Start(EditorOptions{})
	overview := e.Must("/memory").Text
	wantIn(t, overview, "many/AGENTS.md is not loaded", "/context all searches them")
	if strings.Contains(overview, "deep/") {
		t.Errorf("the overview searched on:\n%s", overview)
	}
	wantIn(t, e.Must("/context all").Text, "many/deep/AGENTS.md is not loaded")
}
