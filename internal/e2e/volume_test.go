package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAForkOfALongSessionRewindsToItsFirstEdit(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	path := w.Write("count.txt", "0\n")
	e := w.Start(EditorOptions{})
	callTool(w, e, "read", `{"path":"count.txt"}`)
	for n := 1; n <= 42; n++ {
		callTool(w, e, "write", fmt.Sprintf(`{"path":"count.txt","content":"%d\n"}`, n))
	}
	parent := e.Session
	e.Must("/resume " + parent + " --fork")
	e.Must("/sessions delete --yes " + parent)
	if volumes, _ := filepath.Glob(w.State("sessions", "*", "*", "checkpoints", "texts", "volume-*")); len(volumes) != 1 {
		t.Fatalf("the volumes are %q", volumes)
	}
	wantIn(t, e.Must("/diff session").Text, "-0\n+42\n")
	wantIn(t, e.Must("/rewind i1 both").Text, "Restored count.txt.")
	if text, err := os.ReadFile(path); string(text) != "0\n" {
		t.Errorf("the file holds %q: %v", text, err)
	}
}
