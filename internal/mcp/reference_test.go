package mcp

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

func TestReferenceServer(t *testing.T) {
	script, _ := filepath.Abs("../../testdata/peers/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	if _, err := os.Stat(script); err != nil {
		t.Skip("the MCP reference server is not installed; run make deps")
	}
	t.Run("stdio", func(t *testing.T) {
		useReference(t, settings.MCPServer{Command: "node", Args: []string{script, "stdio"}})
	})
	t.Run("http", func(t *testing.T) {
		useReference(t, settings.MCPServer{URL: startReference(t, script, "streamableHttp") + "/mcp"})
	})
	t.Run("sse", func(t *testing.T) {
		useReference(t, settings.MCPServer{Type: "sse", URL: startReference(t, script, "sse") + "/sse"})
	})
}

// startReference returns the server's address. By itself it would listen on
// every interface, so a preloaded script keeps it to loopback.
func startReference(t *testing.T, script, transport string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	loopback, _ := filepath.Abs("../../testdata/peers/mcp/loopback.cjs")
	cmd := exec.Command("node", "--require", loopback, script, transport)
	cmd.Env = []string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}
	process, err := sandbox.Start(t.Context(), cmd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", free.Addr().String())
		return err == nil && conn.Close() == nil
	})
	return "http://" + free.Addr().String()
}

func useReference(t *testing.T, server settings.MCPServer) {
	server.StartTimeout = patience.Seconds()
	r := newRig(t, servers{"all": server})
	holds(t, r.call("mcp__all__echo", `{"message":"héllo"}`), "Echo: héllo")
	holds(t, r.call("mcp__all__get-resource-links", `{"count":1}`), "](demo://")
	if result, err := r.run(t.Context(), "mcp__all__get-sum", `{"a":"one"}`); err != nil || !result.Failed {
		t.Errorf("bad arguments gave %+v, %v", result, err)
	}
	if result, err := r.run(t.Context(), "mcp__all__get-tiny-image", "{}"); err != nil || len(result.Images) != 1 || result.Images[0].MIME != "image/png" {
		t.Errorf("the image came as %+v, %v", result, err)
	}
	status := r.Status()[0]
	at := slices.IndexFunc(status.Prompts, func(p Prompt) bool { return p.Name == "all:args-prompt" })
	if at < 0 || status.Instructions == "" {
		t.Fatalf("got %+v", status)
	}
	message, _, err := status.Prompts[at].Get(t.Context(), []string{"state=NM", "Santa", "Fe"})
	holds(t, fmt.Sprint(message, err), "Santa Fe, NM")
	_, _, err = status.Prompts[at].Get(t.Context(), nil)
	holds(t, err, "usage: /prompt:all:args-prompt <city> [state]")
}
