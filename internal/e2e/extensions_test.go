package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// Package mcp tries the reference server on each transport. This is a whole turn with it.
func TestMCPReferenceServer(t *testing.T) {
	script, _ := filepath.Abs("../../testdata/peers/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	if _, err := os.Stat(script); err != nil {
		t.Skip("the MCP reference server is not installed; run make deps")
	}
	t.Parallel()
	w := NewWorld(t)
	w.Configure(fmt.Sprintf("allow = [\"mcp__all\"]\n[mcpServers.all]\ncommand = \"node\"\nargs = [%q]\nstartTimeout = 60\n", script))
	editor := w.Start(EditorOptions{})
	Eventually(t, "the server is ready", func() bool { return strings.Contains(editor.Must("/mcp").Text, "ready, tools") })

	w.Model.Add(
		scripted.Reply{Calls: []scripted.Call{{Name: "mcp__all__get-tiny-image", Args: Object{}}, {Name: "mcp__all__get-env", Args: Object{}}}},
		scripted.Reply{Calls: []scripted.Call{{Name: "mcp__all__trigger-long-running-operation", Args: Object{"duration": 600, "steps": 1}}}},
	)
	editor.Must("use the server")
	editor.Await("the long call", func(_ *Screen, p *Panel) bool {
		return strings.Contains(p.Transcript(), "tool running [mcp__all__trigger")
	})
	editor.Must("/cancel")
	if state := editor.AwaitTurn(); state.Outcome != event.Cancelled {
		t.Errorf("the turn ended as %s", state.Outcome)
	}
	sent := w.Model.Requests()[1]
	if !strings.Contains(sent, "data:image/png;base64,") || !strings.Contains(sent, "RADIAN_HOME") || strings.Contains(sent, "SCRIPTED_KEY") {
		t.Errorf("the model should get the image, and an environment without the key:\n%s", ParseRequest(sent))
	}
	if faults := w.Model.Faults(); len(faults) > 0 {
		t.Errorf("a provider would refuse: %q", faults)
	}
}
