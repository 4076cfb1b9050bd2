package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// runProgram runs a program in the test's own environment, or with env in that one.
func runProgram(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program, " is not installed")
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func TestAnArchiveAndAFreshCloneRunTheMainJob(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("../..")
	must(t, err)
	for name, install := range map[string]func(t *testing.T, dir string) string{
		"archive": func(t *testing.T, dir string) string {
			runProgram(t, checkout, nil, "make", "archive", "VERSION=v9.9.9", "DIST="+dir)
			name := "radian-lsp-v9.9.9-" + runtime.GOOS + "-" + runtime.GOARCH
			runProgram(t, dir, nil, "tar", "-xzf", name+".tar.gz")
			binary := filepath.Join(dir, name, "radian-lsp")
			if version := runProgram(t, dir, []string{}, binary, "--version"); version != "radian-lsp v9.9.9\n" {
				t.Errorf("the version is %q", version)
			}
			return binary
		},
		"go install": func(t *testing.T, dir string) string {
			runProgram(t, dir, nil, "git", "clone", "-q", URI(checkout), "clone")
			// These flags only let it share the build cache with `make build`.
			env := append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
			runProgram(t, filepath.Join(dir, "clone"), env, "go", "install", "-trimpath", "./cmd/radian-lsp")
			return filepath.Join(dir, "radian-lsp")
		},
	} {
		t.Run(name, func(t *testing.T) {
			binary, w := install(t, t.TempDir()), NewWorld(t)
			w.Write("greet.sh", "echo helo\n")
			w.Model.Add(
				scripted.Reply{Calls: []scripted.Call{{Name: "read", Args: Object{"path": "greet.sh"}}}},
				scripted.Reply{When: "helo", Calls: []scripted.Call{{Name: "edit", Args: Object{"path": "greet.sh", "old_string": "helo", "new_string": "$((6*7))"}}}},
				scripted.Reply{Calls: []scripted.Call{{Name: "shell", Args: Object{"command": "sh greet.sh"}}}},
				scripted.Reply{When: `"content":"42`, Say: "It prints 42."},
			)
			if out := runProgram(t, w.Project, w.Env, binary, "--auto", "-p", "fix it"); !strings.HasSuffix(out, "It prints 42.\n") {
				t.Errorf("it said\n%s", out)
			}
		})
	}
}

func TestShellsCompleteSubcommandsFlagsAndIDs(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	id, _, _ := storedSession(t, w)
	for shell, script := range map[string]string{
		"bash": `source <(radian-lsp completion bash); read -ra COMP_WORDS <<<"$LINE"; [[ $LINE == *" " ]] && COMP_WORDS+=("")
			COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _radian_lsp; printf '%s\n' "${COMPREPLY[@]}"`,
		"zsh": `compdef() { :; }; compadd() { print -rl -- ${(P)2}; }; source <(radian-lsp completion zsh)
			words=("${(@s: :)LINE}"); CURRENT=$#words; _radian_lsp`,
		"fish": `radian-lsp completion fish | source; complete -C $LINE`,
	} {
		t.Run(shell, func(t *testing.T) {
			for line, want := range map[string]string{
				"mem": "memory", "trust f": "forget", "-p hi --max": "--max-cost", "--resume ": id, "memory arch": "archive", "login anthr": "anthropic",
			} {
				if got := runProgram(t, w.Project, append(w.Env, "LINE=radian-lsp "+line), shell, "-c", script); got != want+"\n" {
					t.Errorf("%q completes to %q", line, got)
				}
			}
		})
	}
}
