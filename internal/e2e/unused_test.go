package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

const module = "github.com/radian-lsp/radian-lsp/"

// optional names the code that only runs for a user who has asked for it.
var optional = []string{"internal/mcp/", "internal/hook/", "internal/acp/", "internal/tool/fetch"}

// entered lists the optional functions of which a statement has run, by the
// counters that a build with -cover has left in a directory.
func entered(t *testing.T, counters string) (functions []string) {
	out, err := exec.Command("go", "tool", "covdata", "func", "-i", counters).Output()
	must(t, err)
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(strings.TrimPrefix(line, module)) // place, name, share
		file, _, _ := strings.Cut(fields[0], ":")
		if len(fields) == 3 && fields[2] != "0.0%" && slices.ContainsFunc(optional, func(part string) bool { return strings.HasPrefix(file, part) }) {
			functions = append(functions, file+" "+fields[1])
		}
	}
	return functions
}

func TestExtensionsRunOnlyWhenConfigured(t *testing.T) {
	t.Parallel()
	counted := strings.ReplaceAll("-coverpkg=./cmd/radian-lsp,./internal/mcp,./internal/hook,./internal/acp,./internal/tool", "./", module)
	program := Build(t, "radian-lsp", t.TempDir(), "-cover", counted)
	counting := func(t *testing.T) (w *World, counters string) {
		w, counters = NewWorld(t), t.TempDir()
		w.Program, w.Env = program, append(w.Env, "GOCOVERDIR="+counters)
		w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
		return w, counters
	}

	t.Run("none", func(t *testing.T) {
		w, counters := counting(t)
		w.Write("a.txt", "alpha\n")
		w.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(ls *)"]}}`)
		w.Model.Add(scripted.Reply{Calls: []scripted.Call{
			{Name: "read", Args: Object{"path": "a.txt"}},
			{Name: "edit", Args: Object{"path": "a.txt", "old_string": "alpha", "new_string": "beta"}},
			{Name: "shell", Args: Object{"command": "cat a.txt"}},
		}})
		editor := w.Start(EditorOptions{})
		editor.Turn("change it")
		if transcript := editor.Panel().Transcript(); strings.Count(transcript, "tool done") != 3 {
			t.Fatalf("the calls did not run:\n%s", transcript)
		}
		editor.Must("/new")
		editor.Stop()
		w.Run("-p", "hello")
		// Fetch declares the tool, which needs no setting and so is always on offer.
		if ran := entered(t, counters); !slices.Equal(ran, []string{"internal/tool/fetch.go Fetch"}) {
			t.Errorf("these ran:\n%s", strings.Join(ran, "\n"))
		}
	})

	t.Run("each", func(t *testing.T) {
		w, counters := counting(t)
		w.Configure("[[hooks.Stop]]\ncommand = \"true\"\n[mcpServers.gone]\ncommand = \"true\"")
		w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "fetch", Args: Object{"url": "no address"}}}})
		client := w.StartACP(Object{}, nil)
		client.NewSession()
		client.Prompt("hello")
		must(t, client.Stdin.Close())
		client.Wait()
		ran := strings.Join(entered(t, counters), "\n")
		for _, function := range []string{"internal/mcp/pool.go NewPool", "internal/hook/hook.go Load", "internal/acp/acp.go Serve", "internal/tool/fetch.go webAddress"} {
			if !strings.Contains(ran, function) {
				t.Errorf("the counters miss %s", function)
			}
		}
	})

	// The counters do not see the initialisers of a package's variables.
	t.Run("initialisers", func(t *testing.T) {
		w := NewWorld(t)
		trace := runProgram(t, w.Project, append(w.Env, "GODEBUG=inittrace=1"), Binary(t, "radian-lsp"), "--version")
		for name, expected := range map[string]bool{"command": true, "mcp": false, "hook": false, "acp": false} {
			if strings.Contains(trace, "init "+module+"internal/"+name+" ") != expected {
				t.Errorf("package %s has an initialiser: %v", name, !expected)
			}
		}
	})
}
