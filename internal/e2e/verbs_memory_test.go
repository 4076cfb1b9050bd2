package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// The scenarios named command-* run twice: through LSP with all the others, and
// through the command line. $FOLDER, if set, is the folder that they act in.
//
//	memory WORD...              radian.memory or radian-lsp memory; prints the text
//	memory-fails CODE WORD...   the same, refused with this code or its exit status; prints the message
//	capture NAME [REGEXP]       set $NAME to a group in stdout, by default to its first id
func init() {
	maps.Copy(verbs, map[string]func(*scenario, []string) error{
		"memory":       func(s *scenario, args []string) error { return s.memory("", args) },
		"memory-fails": func(s *scenario, args []string) error { return s.memory(event.Code(args[0]), args[1:]) },
		"capture": func(s *scenario, args []string) error {
			text := s.ReadFile("stdout")
			match := regexp.MustCompile("(?m)" + cmp.Or(strings.Join(args[1:], ""), `\b[mp]_\w{10}\b`)).FindStringSubmatch(text)
			if match == nil {
				return fmt.Errorf("no match in %q", text)
			}
			s.Setenv(args[0], match[len(match)-1])
			s.print(text)
			return nil
		},
	})
}

const memoryScenarios = "../../testdata/scenarios/memory/command-*.txtar"

func TestMemoryScenariosOnTheCommandLine(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(memoryScenarios)
	testscript.Run(t, testscript.Params{Files: files, Cmds: commands(), RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("MEMORY_BY_CLI", "1")
		return setUp(env)
	}})
}

func TestEveryMemorySubcommandHasAScenario(t *testing.T) {
	files, _ := filepath.Glob(memoryScenarios)
	var all string
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all += string(text)
	}
	help := NewWorld(t).Run("memory", "help")
	found := regexp.MustCompile(`/memory (\w+)`).FindAllStringSubmatch(help, -1)
	for _, verb := range found {
		if !strings.Contains(all, "\nmemory "+verb[1]) {
			t.Errorf("no scenario runs %s", verb[0])
		}
	}
	if len(found) == 0 {
		t.Errorf("help lists nothing:\n%s", help)
	}
}

func (s *scenario) memory(want event.Code, words []string) error {
	folder := filepath.Join(s.Project, s.Getenv("FOLDER"))
	if s.Getenv("MEMORY_BY_CLI") != "" {
		return s.memoryByCLI(want, append([]string{"memory", "--workspace", folder}, words...))
	}
	s.ed().Notify("workspace/didChangeWorkspaceFolders", Object{"event": Object{"added": []Object{{"uri": URI(folder), "name": "f"}}, "removed": []Object{}}})
	var result event.Result
	err := s.ed().Call("workspace/executeCommand", Object{
		"command": "radian.memory", "arguments": []Object{{"folder": URI(folder), "args": shellquote.Join(words...)}},
	}, &result)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Code == want {
		s.print(refusal.Message)
		return nil
	} else if want != "" {
		return errors.Join(err, fmt.Errorf("want a refusal with the code %s", want))
	}
	return s.take(result, err)
}

func (s *scenario) memoryByCLI(want event.Code, args []string) error {
	status, known := map[event.Code]int{"": 0, event.CodeUsage: 2}[want]
	if !known {
		status = 1
	}
	cmd := s.Command(args...)
	out, _ := cmd.CombinedOutput()
	s.print(string(out))
	if cmd.ProcessState.ExitCode() != status {
		return fmt.Errorf("%v, want %d", cmd.ProcessState, status)
	}
	return nil
}
