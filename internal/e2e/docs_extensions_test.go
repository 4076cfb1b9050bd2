package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func writeScript(w *World, name, text string) string {
	path := w.Write(name, "#!/bin/sh\n"+text)
	must(w.T, os.Chmod(path, 0o755))
	return path
}

// lastRequest runs a turn with these calls, and returns what the model is then sent.
func lastRequest(w *World, calls ...scripted.Call) string {
	w.Model.Add(scripted.Reply{Calls: calls}, scripted.Reply{Say: "ok"})
	w.Run("-p", "go on", "--auto")
	requests := w.Model.Requests()
	return requests[len(requests)-1]
}

func TestTheACPExampleStartsAnAgent(t *testing.T) {
	t.Parallel()
	var zed struct {
		Servers map[string]struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		} `json:"agent_servers"`
	}
	must(t, json.Unmarshal([]byte(examples(t, "docs/acp.md", "json")[0]), &zed))
	entry := zed.Servers["Radian"]
	// The launcher finds the command on the PATH as an editor does, and adds each flag that the page names.
	const flags = "--model scripted/model --trust --auto --plan --access workspace --network --max-cost 1"
	for _, more := range []string{"", flags} {
		w := NewWorld(t)
		w.Configure("[providers.scripted]\nprotocol = \"chat\"\nbaseUrl = \"$MODEL_URL\"\ninputPrice = 1\noutputPrice = 1")
		w.Program = writeScript(w, "launch", strings.Join(append(append([]string{"exec", entry.Command}, entry.Args...), more), " "))
		client := w.StartACP(Object{}, nil)
		client.NewSession()
		w.Model.Add(scripted.Reply{Say: "An answer."})
		if more != "" {
			client.Prompt("/plan off")
		}
		if said := client.Prompt("hello"); said != "An answer." {
			t.Errorf("with the flags %q it said %q", more, said)
		}
	}
}

func TestTheHookExamplesRun(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	w := NewWorld(t)
	w.Configure(examples(t, "docs/hooks.md", "toml")[0])
	w.Write(".claude/settings.json", examples(t, "docs/hooks.md", "json")[0])
	writeScript(w, "scripts/guard.sh", "if grep -q curl; then echo No downloads. >&2; exit 2; fi")
	shell := func(line string) scripted.Call { return scripted.Call{Name: "shell", Args: Object{"command": line}} }
	sent := lastRequest(w,
		scripted.Call{Name: "write", Args: Object{"path": "a.go", "content": "package  a\n"}},
		shell("echo curl"), shell("git push"), shell("echo $((6*7)) pushes"))
	for _, want := range []string{"A hook then changed a.go", "No downloads.", "Pushing is for people.", "42 pushes"} {
		if !strings.Contains(sent, want) {
			t.Errorf("the model was not told %q:\n%s", want, ParseRequest(sent))
		}
	}
}

// The examples name servers that do not exist, so npx and the address lead to ours.
func TestTheMCPExamplesConnect(t *testing.T) {
	t.Parallel()
	const npx = `echo "$* $DATABASE_URL" > started
while read -r line; do
	id=$(echo "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\).*/\1/p')
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"db"},
		"tools":[{"name":"query","inputSchema":{}}],"content":[{"type":"text","text":"three rows"}]}}' | tr -d '\n'
	echo
done`
	start := func(t *testing.T) *World {
		w := NewWorld(t)
		w.Env = append(w.Env, "DATABASE_URL=file:ours", "PATH="+filepath.Dir(writeScript(w, "bin/npx", npx))+string(os.PathListSeparator)+os.Getenv("PATH"))
		return w
	}
	query := scripted.Call{Name: "mcp__db__query", Args: Object{}}
	check := func(t *testing.T, w *World, sent string, wanted ...string) {
		started, _ := os.ReadFile(filepath.Join(w.Project, "started"))
		for _, want := range append(wanted, "three rows", "-y some-database-server file:ours") {
			if !strings.Contains(sent+string(started), want) {
				t.Errorf("%q is missing; npx got %q, and the model:\n%s", want, started, ParseRequest(sent))
			}
		}
	}
	t.Run("config.toml", func(t *testing.T) {
		server := sdk.NewServer(&sdk.Implementation{Name: "tracker"}, nil)
		server.AddTool(&sdk.Tool{Name: "open", InputSchema: Object{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "two tickets"}}}, nil
		})
		site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
		t.Cleanup(site.Close)
		w, example := start(t), strings.ReplaceAll(examples(t, "docs/mcp.md", "toml")[0], "https://mcp.example.com", site.URL)
		if strings.Contains(example, "https:") {
			t.Fatal("the example has an address that this test does not replace")
		}
		w.Configure(example)
		check(t, w, lastRequest(w, query, scripted.Call{Name: "mcp__tracker__open", Args: Object{}}), "two tickets")
	})
	t.Run(".mcp.json", func(t *testing.T) {
		w := start(t)
		w.Write(".mcp.json", examples(t, "docs/mcp.md", "json")[0])
		check(t, w, lastRequest(w, query))
	})
}
