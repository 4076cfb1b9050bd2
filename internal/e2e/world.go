// Package e2e drives the real binary as a user would: a scratch home, a project,
// a scripted model, and an editor built on an independent JSON-RPC library. Tests
// and benchmarks share it; the scenarios in testdata/scenarios run on it.
package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// Patience is how long a test waits for anything. It is far above what a loaded
// machine needs, and only keeps a broken build from hanging.
const Patience = 30 * time.Second

// T is what the harness needs of a test or a scenario.
type T interface {
	Fatalf(format string, args ...any)
	Cleanup(func())
}

var built struct {
	sync.Mutex
	dir   string
	paths map[string]string
}

// Main runs a package's tests, and then removes the binaries that they built.
func Main(m *testing.M) {
	defer func() { _ = os.RemoveAll(built.dir) }()
	m.Run()
}

// Binary returns the path of a program under cmd/, built once, and with the
// race detector if the test has it. RADIAN_LSP names one to use instead.
func Binary(t T, name string) string {
	if path := os.Getenv("RADIAN_LSP"); path != "" && name == "radian-lsp" {
		return path
	}
	built.Lock()
	defer built.Unlock()
	if built.dir == "" {
		dir, err := os.MkdirTemp("", "radian-bin")
		must(t, err)
		must(t, os.Chmod(dir, 0o755)) // some tests run it as another user
		built.dir, built.paths = dir, map[string]string{}
	}
	if built.paths[name] == "" {
		built.paths[name] = Build(t, name, built.dir)
	}
	return built.paths[name]
}

// Build compiles a program under cmd/ into a directory, with these flags, and
// with the race detector if the test has it.
func Build(t T, name, dir string, flags ...string) string {
	args := append([]string{"build", "-ldflags=-w", "-o", dir + string(filepath.Separator)}, flags...)
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "github.com/radian-lsp/radian-lsp/cmd/"+name)...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return filepath.Join(dir, name)
}

func must(t T, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// A World is one user's machine: a home, a trusted project and a model.
type World struct {
	T T
	// Root holds Home and Project.
	Root, Home, Project string
	Model               *scripted.Server
	// Env is the whole environment of each process.
	Env []string
	// Program and RoomProgram, if set, are started in place of the usual builds.
	Program, RoomProgram string
}

// Key is the scripted provider's key, which must never be seen anywhere else.
const Key = "sk-scripted-0123456789abcdef"

// NewWorld returns a world whose settings name the scripted model.
func NewWorld(t testing.TB) *World { return newWorld(t, t.TempDir(), "") }

func newWorld(t T, root, config string) *World {
	root, err := filepath.EvalSymlinks(root)
	must(t, err)
	w := &World{T: t, Root: root, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Model: scripted.Start()}
	t.Cleanup(w.Model.Close)
	w.Env = []string{
		"HOME=" + w.Home, "USERPROFILE=" + w.Home, "RADIAN_HOME=" + w.State(), "SCRIPTED_KEY=" + Key,
		"PATH=" + filepath.Dir(Binary(t, "radian-lsp")) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	must(t, os.MkdirAll(w.Project, 0o755))
	w.Configure(config)
	must(t, store.File[map[string]bool]{Path: w.State("trust.json"), Version: 1}.Write(map[string]bool{w.Project: true}))
	return w
}

// State is a path under RADIAN_HOME.
func (w *World) State(elements ...string) string {
	return filepath.Join(append([]string{w.Home, ".radian"}, elements...)...)
}

// Configure writes config.toml: this text, in which $MODEL_URL is the model's,
// and the model scripted/model unless the text has settings of its own for that.
func (w *World) Configure(config string) {
	if !strings.Contains("\n"+config, "\nmodel =") {
		config = "model = \"scripted/model\"\n" + config
	}
	if !strings.Contains(config, "[providers.scripted]") {
		config += "\n[providers.scripted]\nprotocol = \"chat\"\nbaseUrl = \"$MODEL_URL\"\napiKeyEnv = \"SCRIPTED_KEY\"\ncontextWindow = 1000000\n"
	}
	must(w.T, store.Write(w.State("config.toml"), []byte(strings.ReplaceAll(config, "$MODEL_URL", w.Model.URL))))
}

// Write puts a file in the project, and returns its path.
func (w *World) Write(name, text string) string {
	path := filepath.Join(w.Project, name)
	must(w.T, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.T, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Command returns radian-lsp with these arguments, to be run in the project.
func (w *World) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(w.Program, Binary(w.T, "radian-lsp")), args...)
	cmd.Dir, cmd.Env = w.Project, w.Env
	return cmd
}

// Run runs radian-lsp, which must succeed, and returns its standard output.
func (w *World) Run(args ...string) string {
	cmd := w.Command(args...)
	var progress strings.Builder
	cmd.Stderr = &progress
	out, err := cmd.Output()
	if err != nil {
		w.T.Fatalf("radian-lsp %q: %v\n%s", args, err, &progress)
	}
	return string(out)
}

// Eventually waits for a condition that no event announces.
func Eventually(t T, what string, holds func() bool) {
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
