package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("../..", name))
	must(t, err)
	return string(text)
}

// examples returns a page's code blocks of one language.
func examples(t *testing.T, page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```").FindAllStringSubmatch(readPage(t, page), -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s example", page, language)
	}
	return blocks
}

func TestDocsLinkOnlyToWhatExists(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, _ := os.ReadFile(page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			path := page
			if link[1] != "" {
				path = filepath.Join(filepath.Dir(page), link[1])
			}
			target, err := os.ReadFile(path)
			heading := regexp.MustCompile(`(?mi)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if err != nil || (link[2] != "" && !heading.Match(target)) {
				t.Errorf("%s links to %s", page, link[0])
			}
		}
	}
}

// The set-ups of editors are run by those editors' tests.
func TestDocsExamplesWork(t *testing.T) {
	t.Parallel()
	start := func(t *testing.T) *World {
		w := NewWorld(t)
		w.Model.Add(scripted.Reply{Say: "An answer.", Repeat: true}, scripted.Reply{When: "tests pass", Calls: []scripted.Call{{Name: "goal", Args: Object{"status": "done"}}}})
		return w
	}
	t.Run("settings", func(t *testing.T) {
		for _, page := range []string{"settings", "models", "safety", "instructions", "hooks", "mcp"} {
			for _, example := range examples(t, "docs/"+page+".md", "toml") {
				w := NewWorld(t)
				must(t, os.WriteFile(w.State("config.toml"), []byte(example), 0o600))
				w.Run("-p", "/access") // which reads the settings, and starts nothing
			}
		}
	})
	t.Run("command line", func(t *testing.T) {
		w := start(t)
		script := "set -e; git init -q; echo one > a; git add a; echo two > a\n" + examples(t, "docs/cli.md", "sh")[0]
		if out := runProgram(t, w.Project, w.Env, "sh", "-c", script); strings.Count(out, "An answer.") != 4 {
			t.Errorf("they printed\n%s", out)
		}
	})
	t.Run("README", func(t *testing.T) {
		w := start(t)
		must(t, os.Remove(w.State("config.toml")))
		line, _, _ := strings.Cut(examples(t, "README.md", "sh")[0], "\n")
		line = strings.NewReplacer("…", Key, "go run ./cmd/radian-lsp", "radian-lsp").Replace(line)
		w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+strings.TrimSuffix(w.Model.URL, "/v1"))
		if out := runProgram(t, w.Project, w.Env, "sh", "-c", line); !strings.Contains(out, "An answer.") {
			t.Errorf("it printed\n%s", out)
		}
	})
	t.Run("memory", func(t *testing.T) {
		w, out := start(t), ""
		for line := range strings.Lines(examples(t, "docs/memory.md", "")[0]) {
			if args, onCommandLine := strings.CutPrefix(line, "radian-lsp "); onCommandLine {
				out = w.Run(strings.Fields(args)...)
			} else {
				w.Run("-p", line)
			}
		}
		if !strings.Contains(out, "office vpn profile") {
			t.Errorf("the search printed\n%s", out)
		}
	})
	t.Run("files", func(t *testing.T) {
		w := start(t)
		w.Write(".radian/agents/finder.md", examples(t, "docs/sessions.md", "markdown")[0])
		w.Write("docs/style.md", "Use tabs.")
		for i, example := range examples(t, "docs/instructions.md", "markdown") {
			w.Write([]string{"AGENTS.md", ".radian/skills/one/SKILL.md", ".radian/agents/two.md"}[i], example)
		}
		for _, format := range []string{"toml", "json"} {
			must(t, errors.Join(os.MkdirAll(w.State("themes"), 0o700), os.WriteFile(w.State("themes", format+"."+format), []byte(examples(t, "docs/themes.md", format)[0]), 0o600)))
			if name := w.Start(EditorOptions{}).Must("/theme " + format).Data.Theme.Name; name != format {
				t.Errorf("the theme is %q", name)
			}
		}
		if out := runProgram(t, w.Project, w.Env, Binary(t, "radian-lsp"), "-p", "hello"); strings.Contains(out, "is not loaded:") || !strings.Contains(w.Model.Requests()[0], "finder: Finds") {
			t.Errorf("it printed\n%s", out)
		}
	})
}
