package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func TestMain(m *testing.M) { e2e.Main(m) }

type (
	reply = scripted.Reply
	args  = map[string]any
)

func newWorld(t *testing.T) *e2e.World {
	t.Parallel()
	return e2e.NewWorld(t)
}

// withAda opens the room, with one human in it.
func withAda(w *e2e.World, flags ...string) (*e2e.Room, *e2e.Member) {
	r := w.Host(flags...)
	return r, r.Join(r.Human, "ada")
}

// another is a second machine, with a model of its own.
func another(t *testing.T, r *e2e.Room, name string, flags ...string) (*e2e.World, *e2e.RoomProcess) {
	w := e2e.NewWorld(t)
	return w, join(w, r, name, flags...)
}

func join(w *e2e.World, r *e2e.Room, name string, flags ...string) *e2e.RoomProcess {
	p := w.StartRoom(append([]string{"join", r.URL + "/#" + r.Agent, "--name", name}, flags...)...)
	p.AwaitTold("answers to @")
	return p
}

func calls(name string, with args) reply {
	return reply{Calls: []scripted.Call{{Name: name, Args: with}}}
}

func lastRequest(w *e2e.World) string {
	requests := w.Model.Requests()
	return e2e.ParseRequest(requests[len(requests)-1]).String()
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// finish runs radian-room to its end, and returns all that it printed.
func finish(t *testing.T, w *e2e.World, status int, words ...string) string {
	t.Helper()
	p := w.StartRoom(words...)
	if got := p.Status(); got != status {
		t.Errorf("%q ended with %d, not %d: %s", words, got, status, &p.Errors)
	}
	return p.Out.String() + p.Errors.String()
}

func TestCommandLine(t *testing.T) {
	w := newWorld(t)
	has(t, finish(t, w, 0, "--help"), "radian-room host", "radian-room join", "radian-room budget")
	has(t, finish(t, w, 0, "host", "--help"), "--listen", "--auto")
	for line, want := range map[string]string{
		"serve":                                `unknown subcommand "serve"`,
		"host --access full":                   "always has the sandbox",
		"host --cert a.pem":                    "go together",
		"host --lang fr":                       "en or zh",
		"host --listen 8080":                   "host:port",
		"host --name a@b":                      "a name has",
		"host --lark feishu":                   "LARK_APP_SECRET",
		"host --workspace " + w.Home:           "home directory",
		"join http://127.0.0.1:1 --name bob":   "no invitation",
		"join 127.0.0.1:1/#SECRET --name bob":  `"127.0.0.1:1/" is not a room's address`,
		"join http://127.0.0.1:1/#INVITATION1": "--name",
		"budget --reset":                       "needs an agent's id",
	} {
		has(t, finish(t, w, 2, strings.Fields(line)...), want)
	}
	p := w.StartRoom("host")
	e2e.Eventually(t, "the links", func() bool { return p.Out.String() != "" })
	has(t, p.Out.String(), "People open:  http://127.0.0.1:", "radian-room join 'http://127.0.0.1:")
	has(t, finish(t, w, 1, "host"), "already runs")
}

func TestTheLanguageServerLinksNoneOfThis(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", "../radian-lsp").Output()
	if err != nil {
		t.Fatal(err)
	}
	has(t, string(out), "internal/workspace")
	lacks(t, string(out), "internal/room", "larksuite", "gorilla")
}
