package e2e

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const anAnswer = "An answer."

func exampleWorld(t *testing.T) *World {
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: anAnswer, Repeat: true})
	return w
}

// newcomer is a world with no settings, in which Anthropic's address is the scripted model's.
func newcomer(t *testing.T) *World {
	w := exampleWorld(t)
	must(t, os.Remove(w.State("config.toml")))
	w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+strings.TrimSuffix(w.Model.URL, "/v1"))
	return w
}

func shell(t *testing.T, w *World, script string) string {
	t.Helper()
	return runProgram(t, w.Project, w.Env, "sh", "-ec", script)
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// relay stands in front of the scripted model, and answers some paths itself.
func relay(t *testing.T, w *World, own map[string]string) *httptest.Server {
	model, err := url.Parse(strings.TrimSuffix(w.Model.URL, "/v1"))
	must(t, err)
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(model))
	for path, answer := range own {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
	}
	site := httptest.NewUnstartedServer(routes)
	t.Cleanup(site.Close)
	return site
}

// Its second line runs this suite.
func TestTheREADMEExampleAnswers(t *testing.T) {
	t.Parallel()
	line, _, _ := strings.Cut(examples(t, "README.md", "sh")[0], "\n")
	says(t, shell(t, newcomer(t), Adapt(t, line, "ANTHROPIC_API_KEY=…", "ANTHROPIC_API_KEY="+Key, "go run ./cmd/radian-lsp", "radian-lsp")), anAnswer)
}

func TestTheCommandLineExamplesAnswer(t *testing.T) {
	t.Parallel()
	w := exampleWorld(t)
	w.Model.Add(scripted.Reply{When: "tests pass", Calls: []scripted.Call{{Name: "goal", Args: Object{"status": "done"}}}})
	if out := shell(t, w, "git init -q; echo one > a; git add a; echo two > a\n"+examples(t, "docs/cli.md", "sh")[0]); strings.Count(out, anAnswer) != 4 {
		t.Errorf("they printed\n%s", out)
	}
}

func TestEachExampleSetsUpAModel(t *testing.T) {
	t.Parallel()
	const prompt = "\nradian-lsp -p hello"
	ways := []func(t *testing.T, w *World, line string) string{
		func(t *testing.T, w *World, line string) string {
			return shell(t, w, Adapt(t, line, "ANTHROPIC_API_KEY=…", "ANTHROPIC_API_KEY="+Key)+prompt)
		},
		func(t *testing.T, w *World, line string) string {
			w.Model.RequireKey(Key)
			term := startTerminal(t, w, "sh", "-c", line+"\nread end")
			term.write(term.see(`(\d+)\W+anthropic$`) + "\r")
			term.see("The key for anthropic at http://127")
			term.write(Key + "\r")
			term.see("Logged in")
			return shell(t, w, prompt)
		},
		func(t *testing.T, w *World, line string) string {
			ollama := relay(t, w, map[string]string{
				"/v1/models": `{"data":[{"id":"qwen3-coder","owned_by":"library"}]}`, "/api/generate": "{}", "/api/show": "{}",
				"/api/ps": `{"models":[{"name":"qwen3-coder","model":"qwen3-coder","context_length":32768}]}`,
			})
			ollama.Start()
			w.Env = append(w.Env, "OLLAMA_HOST="+ollama.URL)
			return shell(t, w, Adapt(t, line, "--model ollama/", "--model ollama/")) // any other provider has another address
		},
		func(t *testing.T, w *World, line string) string {
			return shell(t, w, Adapt(t, line, "http://127.0.0.1:8080/v1", w.Model.URL)+prompt)
		},
	}
	lines := strings.Split(strings.TrimSpace(examples(t, "docs/models.md", "sh")[0]), "\n")
	if len(lines) != len(ways) {
		t.Fatalf("the page has %d ways, not %d", len(lines), len(ways))
	}
	for i, way := range ways {
		t.Run(fmt.Sprint("line", i+1), func(t *testing.T) { says(t, way(t, newcomer(t), lines[i]), anAnswer) })
	}
}

func TestTheProviderExamplesConnect(t *testing.T) {
	t.Parallel()
	w := exampleWorld(t)
	w.Configure(Adapt(t, examples(t, "docs/settings.md", "toml")[0], "http://127.0.0.1:8080/v1", w.Model.URL))
	says(t, w.Run("-p", "hello")+w.Model.Requests()[0], anAnswer, `"model":"qwen3-coder"`)

	corp := relay(t, w, nil)
	corp.StartTLS()
	must(t, store.Write(filepath.Join(w.Home, "corp-root.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: corp.Certificate().Raw})))
	vault := writeScript(w, "bin/vault", "echo from-the-vault")
	w.Model.RequireKey("from-the-vault")
	w.Configure(Adapt(t, examples(t, "docs/models.md", "toml")[0], "https://llm.example.com", corp.URL, `"vault `, `"`+vault+" "))
	says(t, w.Run("-p", "hello", "--model", "corp/any"), anAnswer)
	says(t, w.Model.Headers()[1].Get("X-Team"), "payments")
}

func TestTheSafetyExampleAllowsAndDenies(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Configure(examples(t, "docs/safety.md", "toml")[0])
	w.Env = append(w.Env, "STRIPE_TEST_TOKEN=made-up-token")
	w.Write(".env", "PRIVATE")
	must(t, os.MkdirAll(filepath.Join(w.Home, ".cache", "mytool"), 0o700))
	must(t, store.Write(filepath.Join(w.Home, ".npmrc"), []byte("fund=false")))
	sent := ParseRequest(lastRequest(w,
		scripted.Call{Name: "read", Args: Object{"path": ".env"}},
		scripted.Call{Name: "write", Args: Object{"path": "migrations/1.sql", "content": "x"}},
		scripted.Call{Name: "shell", Args: Object{"command": "git push --force"}},
		scripted.Call{Name: "shell", Args: Object{"command": "cat ~/.npmrc && echo $STRIPE_TEST_TOKEN > ~/.cache/mytool/seen"}},
	)).String()
	seen, _ := os.ReadFile(filepath.Join(w.Home, ".cache", "mytool", "seen"))
	says(t, sent+string(seen), "read(.env)", "edit(migrations/**)", "shell(git push --force)", "fund=false", "made-up-token")
}

func TestTheMemoryExamplesStoreRecords(t *testing.T) {
	t.Parallel()
	w, out := NewWorld(t), ""
	for line := range strings.Lines(examples(t, "docs/memory.md", "")[0]) {
		if strings.HasPrefix(line, "radian-lsp ") {
			out = shell(t, w, line)
		} else {
			w.Run("-p", line)
		}
	}
	says(t, out, "office vpn profile")
	w.Run("memory", "import", w.Write("export.md", examples(t, "docs/memory.md", "markdown")[0]))
	says(t, w.Run("memory", "list"), "m_4f2k7qzx3a", "A heading with no comment")
}

func TestTheInstructionExamplesReachTheModel(t *testing.T) {
	t.Parallel()
	w := exampleWorld(t)
	w.Configure(examples(t, "docs/instructions.md", "toml")[0])
	w.Write("docs/style.md", "Use tabs.")
	for i, example := range examples(t, "docs/instructions.md", "markdown") {
		w.Write([]string{"PROJECT.md", ".radian/skills/one/SKILL.md", ".radian/agents/two.md"}[i], example)
	}
	w.Run("-p", "/skill:release 1.4")
	says(t, w.Model.Requests()[0], "Follow the style guide.", "Use tabs.", "Release version 1.4:", "two: Finds the cause")
}

func TestTheThemeExamplesLoad(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	for _, format := range []string{"toml", "json"} {
		must(t, store.Write(w.State("themes", format+"."+format), []byte(examples(t, "docs/themes.md", format)[0])))
		says(t, w.Run("-p", "/theme "+format), "The theme is now "+format)
	}
}

func TestTheHelixCommandExampleAddsARecord(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write("greet.py", greeting)
	u := startHelix(t, w, "greet.py")
	u.openChat() // by which the server has started
	u.press("Escape")
	u.see("NOR ")
	u.write(strings.TrimSpace(examples(t, "docs/any-editor.md", "text")[0]) + "\r")
	u.see("Added m_")
}

// lazy.nvim is not installed, so its entry is only evaluated.
func TestTheNeovimExamplesLoadThePlugin(t *testing.T) {
	t.Parallel()
	w, blocks := NewWorld(t), examples(t, "docs/neovim.md", "lua")
	runProgram(t, "../..", append(w.Env, "CLONE="+w.Project), "sh", "-ec", `mkdir "$CLONE/editors"; cp -R editors/neovim "$CLONE/editors"; cp -R plugin lua "$CLONE"
		cd "$CLONE"; git init -q; git add .; git -c user.name=n -c user.email=n@example.com commit -qm first`)
	script := filepath.Join(w.Root, "init.lua")
	must(t, store.Write(script, []byte(Adapt(t, `vim.fn.confirm = function() return 1 end
		`+blocks[0]+"vim.cmd('runtime! plugin/radian.lua')\nlocal lazy = "+blocks[1]+blocks[2]+`
		for _, map in ipairs(vim.list_extend(vim.api.nvim_get_keymap("n"), vim.api.nvim_get_keymap("x"))) do
		  if (map.rhs or ""):find("<Plug>(radian", 1, true) then
		    assert(next(vim.fn.maparg(map.rhs, map.mode, false, true)), map.rhs .. " is not defined")
		    print("mapped " .. map.lhs)
		  end
		end
		vim.api.nvim_eval_statusline(vim.o.statusline, {})
		assert(vim.v.errmsg == "", vim.v.errmsg)
		print(lazy.url, lazy.build)`, "file:///path/to/radian-lsp", URI(w.Project)))))
	says(t, runProgram(t, w.Root, w.Env, "nvim", "--headless", "-u", "NORC", "-l", script), "mapped ]r", URI(w.Project)+" make build")
}

func TestTheExampleScenarioPasses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, store.Write(filepath.Join(dir, "example.txtar"), []byte(examples(t, "docs/architecture.md", "")[0])))
	testscript.Run(t, testscript.Params{Dir: dir, Setup: setUp, Cmds: commands()})
}

func TestTheExampleCommandCompiles(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	place, err := filepath.Abs("../command/example.go")
	must(t, err)
	source := w.Write("example.go", "package command\nvar _ = []*Command{\n"+examples(t, "docs/architecture.md", "go")[0]+"}\n")
	runProgram(t, "../command", os.Environ(), "go", "build", "-overlay", w.Write("overlay.json", fmt.Sprintf(`{"Replace": {%q: %q}}`, place, source)))
}
