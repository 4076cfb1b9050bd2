package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A trial is one run of a job. An editor prepares it, whichever interface is timed.
type trial struct {
	*e2e.World
	editor *e2e.Editor
	folder string
	// values holds what each $NAME in a line stands for.
	values map[string]string
	// secret is what the user types when asked for one.
	secret string
}

func unique() string { return strings.ToLower(rand.Text()[:10]) }

func (t *trial) expand(line string) string {
	return os.Expand(line, func(name string) string { return t.values[name] })
}

func (t *trial) overLSP(j job) time.Duration {
	e, line, want := t.editor, t.expand(j.line), regexp.MustCompile(j.want)
	if t.secret != "" {
		e.Answer(&event.Answer{Text: t.secret})
	}
	// What counts is the items that are yet to come or to end.
	before := len(slices.DeleteFunc(e.Panel().Items, func(item event.Item) bool { return item.Status == event.Running }))
	start := time.Now()
	result := e.Must(line)
	took := time.Since(start)
	if want.MatchString(result.Text) {
		return took
	}
	e.Await(fmt.Sprintf("%q, which is not in the result %.500q", j.want, result.Text), func(_ *e2e.Screen, p *e2e.Panel) bool {
		since := e2e.Panel{Items: p.Items[min(before, len(p.Items)):]}
		return p.State.Settled() && want.MatchString(since.Transcript()+p.Btw.Text)
	})
	return time.Since(start)
}

// onCommandLine runs the subcommand if there is one, and otherwise the line in the session.
func (t *trial) onCommandLine(j job) time.Duration {
	line, want := t.expand(j.line), cmp.Or(j.alone, j.want)
	args := []string{"--resume", t.editor.Session, "-p", line}
	if entry := command.Find(command.Parse(line).Name); entry != nil && entry.Subcommand {
		args = strings.Fields(line[1:])
	}
	t.editor.Must("/clear") // which lets go of the session
	var out browser
	cmd := t.Command(args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.folder, strings.NewReader(t.secret), &out, &out
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil || !regexp.MustCompile(want).Match(out.text) {
		t.T.Fatalf("radian-lsp %q should print %q: %v\n%.2000s", args, want, err, out.text)
	}
	return took
}

// after prepares by running lines, each to its end.
func after(lines ...string) func(*trial) {
	return func(t *trial) {
		for _, line := range lines {
			t.editor.Must(t.expand(line))
			t.editor.Settle()
		}
	}
}

// steps prepares in several ways, in order.
func steps(all ...func(*trial)) func(*trial) {
	return func(t *trial) {
		for _, step := range all {
			step(t)
		}
	}
}

func replying(replies ...scripted.Reply) func(*trial) {
	return func(t *trial) { t.Model.Add(replies...) }
}

// naming runs a line, and makes the first id with this prefix in its result a value.
func naming(name, prefix, line string) func(*trial) {
	return func(t *trial) {
		t.values[name] = regexp.MustCompile(`\b` + prefix + `\w+`).FindString(t.editor.Must(t.expand(line)).Text)
	}
}

func writing(name, text string) func(*trial) {
	return func(t *trial) {
		path := t.Write(name, text)
		t.T.Cleanup(func() { _ = os.Remove(path) })
	}
}

func withEdit(t *trial) {
	edit(t.World, t.editor)
	for _, item := range t.editor.Panel().Items {
		if item.Kind == event.KindUser {
			t.values["MESSAGE"] = item.ID
		}
	}
}

// withHeldTurn leaves a turn running, and its answer half written.
func withHeldTurn(t *trial) {
	t.Model.Add(scripted.Reply{Say: "Half", Hold: "never"})
	t.editor.Must("take your time")
	t.editor.Await("a token", func(_ *e2e.Screen, p *e2e.Panel) bool { return lastAnswer(p) == "Half" })
}

// withDocument makes $FILE, whose one record is $WORD.
func withDocument(t *trial) {
	t.values["WORD"] = unique()
	t.values["FILE"] = t.Write("scratch/one.md", "## fact\n"+t.values["WORD"])
}

func withLogin(t *trial) {
	t.editor.Answer(&event.Answer{Text: e2e.Key})
	t.editor.Must(t.expand("/login custom corp chat $MODEL_URL"))
}

func withoutLogin(t *trial) {
	logOut := func() { _ = t.Command("logout", "--yes", "corp").Run() } // there may be no login
	logOut()
	t.T.Cleanup(logOut)
	t.secret = e2e.Key
}

func newFolder(t *trial) string {
	return filepath.Dir(t.Write("scratch/"+unique()+"/a.txt", "alpha\n"))
}

// inNewFolder moves the trial to a part of the repository that has no project of its own.
func inNewFolder(t *trial) {
	t.folder = newFolder(t)
	folder := e2e.Object{"uri": e2e.URI(t.folder), "name": "part"}
	t.editor.Notify("workspace/didChangeWorkspaceFolders", e2e.Object{"event": e2e.Object{"added": []any{folder}, "removed": []any{}}})
	if _, err := t.editor.Begin("input", e2e.Object{"folder": folder["uri"], "text": "/context"})(); err != nil {
		t.T.Fatalf("%v", err)
	}
}

// withOtherProject makes $OTHER, a project of one record.
func withOtherProject(t *trial) {
	folder := newFolder(t)
	t.values["OTHER"] = regexp.MustCompile(`\bp_\w+`).FindString(t.Run("memory", "project", "new", "--workspace", folder))
	t.Run("memory", "add", "--workspace", folder, "a fact of the part")
}

// withServer gives the project an MCP server on the web, which is its own
// authority and lets anyone in, with a login or without.
func withServer(t *trial) {
	server := sdk.NewServer(&sdk.Implementation{Name: "web"}, nil)
	server.AddPrompt(&sdk.Prompt{Name: "greet"}, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: "hello"}}}}, nil
	})
	routes := http.NewServeMux()
	routes.Handle("/mcp", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	routes.HandleFunc("/consent", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	for path, answer := range map[string]string{
		"/.well-known/oauth-protected-resource/mcp": `{"resource":"SITE/mcp","authorization_servers":["SITE"]}`,
		"/.well-known/oauth-authorization-server":   `{"issuer":"SITE","authorization_endpoint":"SITE/consent","token_endpoint":"SITE/grant","code_challenge_methods_supported":["S256"]}`,
		"/grant": `{"access_token":"made-up-access","token_type":"Bearer"}`,
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(answer, "SITE", "http://"+r.Host))
		})
	}
	web := httptest.NewServer(routes)
	t.T.Cleanup(web.Close)
	t.T.Cleanup(func() { _ = os.RemoveAll(t.State("mcp")) }) // every later line would read its login
	writing(".mcp.json", `{"mcpServers": {"web": {"url": "`+web.URL+`/mcp", "oauth": {"clientId": "ours"}}}}`)(t)
	e2e.Eventually(t.T, "the MCP server", func() bool { return strings.Contains(t.editor.Must("/mcp").Text, "ready") })
}

// A browser keeps a program's output, and opens the address of a login in it.
type browser struct{ text []byte }

func (b *browser) Write(text []byte) (int, error) {
	b.text = append(b.text, text...)
	browse("", text)
	return len(text), nil
}

// browse is the same for the messages that an editor gets.
func browse(_ string, text jsontext.Value) (_ any, taken bool) {
	if _, rest, found := bytes.Cut(text, []byte("To log in to web, open ")); found {
		address := strings.FieldsFunc(strings.ReplaceAll(string(rest), `\u0026`, "&"), func(r rune) bool { return r == '"' || r == '\n' })[0]
		if page, err := http.Get(address); err == nil {
			_ = page.Body.Close()
		}
	}
	return nil, false
}
