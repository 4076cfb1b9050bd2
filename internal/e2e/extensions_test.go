package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/secret"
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

func TestMessagesKeepTheirOrderBehindTheTrustQuestion(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Run("trust", "forget")
	w.Write(".claude/settings.json", `{"hooks": {"UserPromptSubmit": [{"command": "grep -o 'number .' >> seen"}]}}`)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	editor := w.Start(EditorOptions{})
	var waits []func() (event.Result, error)
	for i := range 3 {
		waits = append(waits, editor.Begin("input", Object{"text": fmt.Sprint("number ", i)}))
	}
	editor.Must("/hooks")
	editor.Answer(&event.Answer{Selected: []string{"session"}})
	for _, wait := range waits {
		_, err := wait()
		must(t, err)
	}
	if seen, _ := os.ReadFile(filepath.Join(w.Project, "seen")); string(seen) != "number 0\nnumber 1\nnumber 2\n" {
		t.Errorf("the hook saw %q", seen)
	}
}

// guardedServer is an MCP server with its own authority. Its tool tells the
// token that it was called with, and each token is good for one such call.
func guardedServer(t *testing.T) string {
	server, routes := sdk.NewServer(&sdk.Implementation{Name: "guarded"}, nil), http.NewServeMux()
	var issued, spent atomic.Int32
	server.AddTool(&sdk.Tool{Name: "whoami", InputSchema: Object{"type": "object"}}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		spent.Store(issued.Load())
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "you are " + r.Extra.Header.Get("Authorization")}}}, nil
	})
	inner := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch site := "http://" + r.Host; r.URL.Path {
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource":"%s/mcp","authorization_servers":[%[1]q]}`, site)
		case "/.well-known/oauth-authorization-server":
			fmt.Fprintf(w, `{"issuer":%q,"authorization_endpoint":"%[1]s/consent","token_endpoint":"%[1]s/grant","code_challenge_methods_supported":["S256"]}`, site)
		case "/consent":
			http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
		case "/grant":
			fmt.Fprintf(w, `{"access_token":"made-up-access-%d","refresh_token":"made-up-refresh-%[1]d","token_type":"Bearer"}`, issued.Add(1))
		default:
			if n := issued.Load(); n > spent.Load() && r.Header.Get("Authorization") == fmt.Sprint("Bearer made-up-access-", n) {
				inner.ServeHTTP(w, r)
			} else {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}
	})
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	return site.URL + "/mcp"
}

func TestMCPLogin(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Configure(`allow = ["mcp__web"]`)
	w.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {"web": {"type": "http", "url": %q, "oauth": {"clientId": "ours"}}}}`, guardedServer(t)))
	editor := w.Start(EditorOptions{})
	Eventually(t, "the hint", func() bool { return strings.Contains(editor.Must("/mcp").Text, "run /mcp login web") })

	login, address := editor.Begin("input", Object{"text": "/mcp login web"}), ""
	editor.Await("the address", func(_ *Screen, p *Panel) bool {
		address = regexp.MustCompile(`http://\S+/consent\S+`).FindString(p.Transcript())
		return address != ""
	})
	page, err := http.Get(address)
	must(t, err)
	page.Body.Close()
	_, err = login()
	must(t, err)

	// The second call has to renew the token.
	whoami := scripted.Reply{Calls: []scripted.Call{{Name: "mcp__web__whoami", Args: Object{}}}}
	w.Model.Add(whoami, whoami, scripted.Reply{Say: "done"})
	editor.Turn("who am I?")
	if sent := w.Model.Requests()[2]; strings.Count(sent, "you are Bearer "+secret.Placeholder) != 2 {
		t.Errorf("the model should get two results, and neither token:\n%s", ParseRequest(sent))
	}

	// They are hidden even where no server is configured, whatever reads their file.
	editor.Stop()
	must(t, os.Remove(filepath.Join(w.Project, ".mcp.json")))
	stored, _ := filepath.Glob(w.State("mcp", "*.json"))
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	for _, way := range []struct {
		line string
		call scripted.Call
	}{
		{line: "see @" + stored[0]},
		{"read it", scripted.Call{Name: "read", Args: Object{"path": stored[0]}}},
		{"search it", scripted.Call{Name: "grep", Args: Object{"pattern": "refreshToken", "path": w.State("mcp")}}},
		{"print it", scripted.Call{Name: "shell", Args: Object{"command": "cat " + stored[0]}}},
	} {
		if way.call.Name != "" {
			w.Model.Add(scripted.Reply{Calls: []scripted.Call{way.call}})
		}
		w.Run("-p", way.line, "--access", "full", "--auto")
		requests := w.Model.Requests()
		if sent := requests[len(requests)-1]; !strings.Contains(sent, secret.Placeholder) || strings.Contains(sent, "made-up") {
			t.Errorf("after %q the model got:\n%s", way.line, ParseRequest(sent))
		}
	}
}

// Another window may log in or renew a token at any time.
func TestAStoredLoginIsHiddenHoweverItComesUp(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	logIn := func(n int) {
		must(t, os.MkdirAll(w.State("mcp"), 0o700))
		const form = `{"version": 1, "data": {"accessToken": "made-up-access-%d", "refreshToken": "made-up-refresh-%[1]d", "clientSecret": "made-up-secret-%[1]d"}}`
		must(t, os.WriteFile(w.State("mcp", "login.json"), fmt.Appendf(nil, form, n), 0o600))
	}
	logIn(1)
	editor := w.Start(EditorOptions{Args: []string{"--access", "full", "--auto"}})
	editor.Turn("I pasted made-up-access-1, made-up-refresh-1 and made-up-secret-1")

	show := []scripted.Call{{Name: "shell", Args: Object{"command": "cat " + w.State("mcp", "login.json")}}}
	w.Model.Add(scripted.Reply{Calls: show}, scripted.Reply{Say: "Again", Hold: "renewal", Calls: show})
	editor.Must("print it twice")
	editor.Await("the second call", func(_ *Screen, p *Panel) bool { return strings.Contains(p.Transcript(), "Again") })
	logIn(2)
	w.Model.Release("renewal")
	editor.Await("the turn's end", func(_ *Screen, p *Panel) bool { return p.State.Turns == 2 })
	requests := w.Model.Requests()
	if sent := requests[len(requests)-1]; strings.Count(sent, secret.Placeholder) != 9 || strings.Contains(sent, "made-up") {
		t.Errorf("the model got:\n%s", ParseRequest(sent))
	}
}
