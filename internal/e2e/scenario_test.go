package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func TestMain(m *testing.M) { Main(m) }

// verbs holds the commands of a scenario, beside testscript's own. Each file that
// adds some documents them. A verb that fails returns an error, which "!" expects
// and which `stderr` can match; what it prints, `stdout` can.
var verbs = map[string]func(s *scenario, args []string) error{}

// A scenario is one txtar script at work. Its files go in the project, but for
// those under home/ and outside/, which lie beside it. home/.radian/config.toml
// is passed through World.Configure.
type scenario struct {
	*testscript.TestScript
	*World
	// options are those of the next server to start.
	options EditorOptions
	editor  *Editor
	// windows holds the editors that are not in front, by name.
	windows map[string]*Editor
	window  string
	last    event.Result
	waiting []func() (event.Result, error)
}

// scenarioT fails the verb that runs, or else the whole test.
type scenarioT struct {
	env *testscript.Env
	s   *scenario
}

func (t scenarioT) Cleanup(f func()) { t.env.Defer(f) }

func (t scenarioT) Fatalf(format string, args ...any) {
	if t.s.TestScript != nil {
		t.s.Fatalf(format, args...)
	}
	t.env.T().Fatal(strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func TestScenarios(t *testing.T) {
	areas, _ := filepath.Glob("../../testdata/scenarios/*")
	Binary(t, "radian-lsp")
	for _, area := range areas {
		t.Run(filepath.Base(area), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Dir: area, Setup: setUp, Cmds: commands(), RequireExplicitExec: true})
		})
	}
}

type scenarioKey struct{}

func setUp(env *testscript.Env) error {
	s := &scenario{windows: map[string]*Editor{}}
	t := scenarioT{env, s}
	given, _ := os.ReadDir(env.WorkDir)
	config, _ := os.ReadFile(filepath.Join(env.WorkDir, "home", ".radian", "config.toml"))
	s.World = newWorld(t, env.WorkDir, string(config))
	for _, entry := range given {
		if name := entry.Name(); name != "home" && name != "outside" && name != ".tmp" {
			must(t, os.Rename(filepath.Join(env.WorkDir, name), filepath.Join(s.Project, name)))
		}
	}
	env.Cd = s.Project
	env.Vars = append(append(env.Vars, s.Env...),
		"PROJECT="+s.Project, "PROJECT_URI="+URI(s.Project), "WORK_URI="+URI(s.Root), "MODEL_URL="+s.Model.URL)
	env.Values[scenarioKey{}] = s
	env.Defer(func() {
		if faults := s.Model.Faults(); len(faults) > 0 {
			t.Fatalf("the model got requests that a provider would refuse: %q", faults)
		}
	})
	return nil
}

func commands() map[string]func(*testscript.TestScript, bool, []string) {
	all := map[string]func(*testscript.TestScript, bool, []string){}
	for name, verb := range verbs {
		all[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			s := ts.Value(scenarioKey{}).(*scenario)
			s.TestScript = ts
			defer func() { s.TestScript = nil }()
			err := verb(s, args)
			switch {
			case err != nil && negated:
				fmt.Fprintln(ts.Stderr(), err)
			case err != nil:
				ts.Fatalf("%v", err)
			case negated:
				ts.Fatalf("unexpected success")
			}
			if s.editor != nil {
				ts.Setenv("SESSION", cmp.Or(s.editor.Session, ts.Getenv("SESSION")))
			}
		}
	}
	return all
}

// print sets what `stdout` matches.
func (s *scenario) print(text string) { fmt.Fprintln(s.Stdout(), strings.TrimSuffix(text, "\n")) }

// ed returns the editor in front, and starts it at its first use.
func (s *scenario) ed() *Editor {
	if s.editor == nil {
		s.editor = s.Start(s.options)
	}
	return s.editor
}
