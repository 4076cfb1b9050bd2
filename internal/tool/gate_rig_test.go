package tool

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

const heldKey = "sk-test-0123456789abcdef"

// A gateRig is a session's guarded tools in a scratch home, and the person who
// answers for it.
type gateRig struct {
	*testing.T
	root, home, dir string
	env             *Env
	gate            *Gate
	shell           *Shell
	tools           []Tool
	safety          settings.Safety
	untrusted       bool
	// others are the workspace's folders beside dir.
	others []string

	mu   sync.Mutex
	mode Mode
	// reply is the option that the person picks; empty means nobody is there.
	reply, note         string
	asked               []event.Ask
	notices, told, live []string
	unsaved, ran        []string
}

func newGateRig(t *testing.T) *gateRig {
	// Not t.TempDir: the path of a Unix socket must be short.
	root, err := os.MkdirTemp("", "rig")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	root = sandbox.Resolve(root)
	r := &gateRig{T: t, root: root, home: root + "/home", dir: root + "/home/project", safety: settings.Defaults().Safety}
	r.put("main.go", "package main\n")
	r.put("../.gitconfig", "[user]\n\tname = T\n\temail = t@example.com\n")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "PATH" {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", r.home)
	r.open(r.dir)
	return r
}

// open starts a new session in a folder.
func (r *gateRig) open(dir string) {
	r.dir = dir
	r.env = &Env{
		Dir: dir, Home: r.home + "/.radian", Store: r.home + "/.radian/sessions/s1",
		Folders: func() []string { return append([]string{dir}, r.others...) }, Trusted: func(string) bool { return !r.untrusted },
		Safety: func() settings.Safety { return r.safety }, Mask: func() secret.Mask { return secret.NewMask(heldKey) },
		KeyVariables: func() []string { return []string{"LOCAL_KEY"} }, Changed: func() {},
	}
	r.gate = NewGate(r.env)
	r.shell = NewShell(r.env, r.gate, r)
	r.tools = slices.Concat(r.shell.Tools(), NewFiles(r.env, files.New()).Tools())
	r.Cleanup(r.shell.StopJobs)
}

func (r *gateRig) path(name string) string { return filepath.Join(r.dir, name) }

func (r *gateRig) put(name, text string) string {
	r.Helper()
	path := r.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		r.Fatal(err)
	}
	return path
}

func (r *gateRig) get(name string) string {
	text, _ := os.ReadFile(r.path(name))
	return string(text)
}

// host runs a command as the user would, outside the product.
func (r *gateRig) host(command string) string {
	r.Helper()
	cmd := exec.Command("bash", "-ec", command)
	cmd.Dir = r.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func (r *gateRig) rules(texts ...string) (rules []settings.Rule) {
	for _, text := range texts {
		var rule settings.Rule
		if err := rule.UnmarshalText([]byte(text)); err != nil {
			r.Fatal(err)
		}
		rules = append(rules, rule)
	}
	return rules
}

// callIn gives what the model would get. The arguments are names and values in turn.
func (r *gateRig) callIn(ctx context.Context, name string, args ...any) string {
	input := map[string]any{}
	for pair := range slices.Chunk(args, 2) {
		input[pair[0].(string)] = pair[1]
	}
	encoded, _ := json.Marshal(input)
	call := &Call{Name: name, Input: encoded, Item: "i1", Turn: "t1", Session: r, Output: func(text string) { r.record(&r.live, text) }}
	action, err := r.gate.Guard(r.tools[slices.IndexFunc(r.tools, func(t Tool) bool { return t.Name == name })]).Prepare(ctx, call)
	var result Result
	if err == nil {
		result, err = action.Run(ctx)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (r *gateRig) call(name string, args ...any) string { return r.callIn(r.Context(), name, args...) }

func (r *gateRig) sh(command string, more ...any) string {
	return r.call("shell", append(more, "command", command)...)
}

// want checks that a text has each part, and none that starts with a !.
func (r *gateRig) want(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			r.Errorf("has %q = %v, in:\n%.3000s", part, absent, text)
		}
	}
}

func (r *gateRig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting until " + what)
		}
	}
}

func (r *gateRig) record(list *[]string, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, text)
}

func (r *gateRig) joined(list *[]string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(*list, "")
}

func (r *gateRig) ID() string         { return "s1" }
func (r *gateRig) Mode() Mode         { return r.mode }
func (r *gateRig) Notice(text string) { r.record(&r.notices, text) }
func (r *gateRig) Tell(text string)   { r.record(&r.told, text) }
func (r *gateRig) Unsaved() []string  { return r.unsaved }
func (r *gateRig) Ran(turn string)    { r.record(&r.ran, turn) }

func (r *gateRig) Ask(_ context.Context, ask event.Ask) (*event.Answer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.asked = append(r.asked, ask); r.reply == "" {
		return nil, event.ErrNobody
	}
	if r.reply == event.Yes {
		r.unsaved = nil
	}
	return &event.Answer{Selected: []string{r.reply}, Text: r.note}, nil
}
