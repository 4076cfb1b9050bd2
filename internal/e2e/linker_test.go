package e2e

import (
	"bytes"
	"os"
	"testing"
)

// One library that looks up a method by a name of its choosing makes the linker
// keep every exported method of every library: an eighth of the binary. Nothing
// calls this one, so it is there only if that has happened.
func TestTheLinkerDropsUnusedMethods(t *testing.T) {
	t.Parallel()
	program, err := os.ReadFile(Binary(t, "radian-lsp"))
	must(t, err)
	if bytes.Contains(program, []byte("mcp.(*Server).AddPrompt")) {
		t.Error("unused methods are linked; go build -ldflags=-dumpdep marks the cause as ReflectMethod")
	}
}
