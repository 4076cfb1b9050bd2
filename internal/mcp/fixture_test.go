package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// TestMain lets the test binary be a server of the kind that its first argument names.
func TestMain(m *testing.M) {
	sandbox.Main()
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		serve(os.Args[2])
		return
	}
	os.Exit(m.Run())
}

func serve(kind string) {
	switch kind {
	case "dead":
		fmt.Fprintln(os.Stderr, "cannot find module 'left-pad'")
		os.Exit(3)
	case "slow":
		time.Sleep(time.Hour)
	case "noisy":
		fmt.Println("Server listening!\n{\"level\":\"info\"}")
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 100_000))
	case "plain":
		servePlain()
		return
	}
	_ = newFixture(kind).Run(context.Background(), &sdk.StdioTransport{})
}

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}

func newFixture(kind string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: kind}, &sdk.ServerOptions{PageSize: 3})
	add := func(name string, run func(context.Context, json.RawMessage) string) {
		server.AddTool(&sdk.Tool{Name: name, Description: "Does " + name, InputSchema: object{"type": "object"}},
			func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return text(run(ctx, r.Params.Arguments)), nil
			})
	}
	echo := func(_ context.Context, input json.RawMessage) string { return string(input) }
	add("echo", echo)
	add("pid", func(context.Context, json.RawMessage) string { return fmt.Sprint(os.Getpid()) })
	add("crash", func(context.Context, json.RawMessage) string { os.Exit(7); return "" })
	add("grow", func(context.Context, json.RawMessage) string { add("grown", echo); return "ok" })
	add("hang", func(ctx context.Context, _ json.RawMessage) string {
		_ = os.WriteFile("began", nil, 0o600)
		<-ctx.Done()
		_ = os.WriteFile("cancelled", nil, 0o600)
		return ""
	})
	for i := 0; kind == "large" && i < 200; i++ {
		add(fmt.Sprint("report_", i), echo)
	}
	return server
}

// servePlain is a server as people write one by hand: it declares nothing, and
// leaves unanswered what it does not know.
func servePlain() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Name string }
		}
		_ = json.Unmarshal(lines.Bytes(), &request)
		if result, ok := map[string]string{
			"initialize": `{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"plain"}}`,
			"tools/list": `{"tools":[{"name":"a.b"},{"name":"a/b"},{"name":"` + strings.Repeat("long", 30) + `"},` +
				`{"name":"odd","inputSchema":{"properties":{"$filter":{}}}}]}`,
			"tools/call": `{"content":[{"type":"text","text":"ran ` + request.Params.Name + `"}]}`,
		}[request.Method]; ok {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\r\n", request.ID, result)
		}
	}
}

func fixture(kind string) settings.MCPServer {
	self, _ := os.Executable()
	// The race detector would otherwise linger for a second at each exit.
	return settings.MCPServer{Command: self, Args: []string{"serve", kind}, Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}

// A rig is a pool, with the tools that a session would get from it.
type rig struct {
	*Pool
	*Toolset
	t *testing.T
	// wrapped lists the calls that the gate would have seen.
	wrapped []string
}

const patience = time.Minute

func newRig(t *testing.T, servers map[string]settings.MCPServer) *rig {
	r := &rig{t: t, Pool: NewPool(Options{Dir: t.TempDir(), Home: t.TempDir(), Hide: func(string) {}, Environ: func() []string { return []string{"PATH=" + os.Getenv("PATH")} }})}
	r.Toolset = NewToolset(func(inner tool.Tool) tool.Tool {
		outer := inner
		outer.Prepare = func(ctx context.Context, call *tool.Call) (*tool.Action, error) {
			r.wrapped = append(r.wrapped, call.Name)
			return inner.Prepare(ctx, call)
		}
		return outer
	})
	t.Cleanup(r.Close)
	r.Configure(Specs("", servers))
	r.Wait(t.Context(), patience)
	return r
}

func (r *rig) names() (names []string) {
	for _, t := range r.Tools(r.Pool) {
		names = append(names, t.Name)
	}
	return names
}

func (r *rig) run(ctx context.Context, name, input string) (tool.Result, error) {
	at := slices.Index(r.names(), name)
	if at < 0 {
		return tool.Result{}, fmt.Errorf("no tool %s in %v; %+v", name, r.names(), r.Status())
	}
	action, err := r.Tools(r.Pool)[at].Prepare(ctx, &tool.Call{Name: name, Input: []byte(input)})
	if err != nil {
		return tool.Result{}, err
	}
	return action.Run(ctx)
}

// call returns the text of a result, or of the error.
func (r *rig) call(name, input string) string {
	result, err := r.run(r.t.Context(), name, input)
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (r *rig) hasFile(name string) func() bool {
	return func() bool {
		_, err := os.Stat(filepath.Join(r.options.Dir, name))
		return err == nil
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func holds(t *testing.T, got any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %.2000v, want it to hold %q", fmt.Sprint(got), want)
		}
	}
}
