//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// BenchmarkSandboxStart has the real binary run empty commands that may write, in
// a repository with Go's source, and bubblewrap run them with the same mounts and
// namespaces, in turns. Our time runs from the model's call, or the user's `!`, to
// its end in the editor. So it includes the journal, the gate, the policy, and
// Landlock and seccomp, which bubblewrap goes without.
//
// The policy takes a search for nested repositories. A process makes that while it
// waits for its first answer, 50 ms here. A "cold" command comes before it has begun
// to, and waits for a saved search to be checked. An "unseen" one is also the
// first in its folder, and waits only to write. "search" is how long that takes alone.
func BenchmarkSandboxStart(b *testing.B) {
	const empty, writing = "eval test -w .", "echo >>made"
	b.Run("go", func(b *testing.B) { timeStarts(b, repositoryOf(b, goSource(b)), empty) })
	b.Run("go-writing", func(b *testing.B) { timeStarts(b, repositoryOf(b, goSource(b)), writing) })
	b.Run("empty", func(b *testing.B) { timeStarts(b, repositoryOf(b, b.TempDir()), empty) })
}

func timeStarts(b *testing.B, w *e2e.World, command string) {
	const sessions = 140
	wrapped := append(bubblewrap(sandbox.Site{Folders: []string{w.Project}, Home: w.Home, State: w.State(), Temp: b.TempDir()}.Policy()), "bash", "-c", command)
	online := slices.DeleteFunc(slices.Clone(wrapped), func(arg string) bool { return arg == "--unshare-net" }) // as a `!` is
	times := map[string][]time.Duration{}
	add := func(name string, run func()) { times[name] = append(times[name], median(1, run)) }
	for session := range sessions {
		first := []string{"process-first", "cold", "typed-cold", "unseen", "typed-unseen"}[session%5]
		if strings.HasSuffix(first, "unseen") {
			runIn(b, w, "rm", "-rf", w.State()+"/surveys")
		}
		ended := make(chan struct{}, 1)
		e := w.Start(e2e.EditorOptions{Handle: tellEnds(b, ended)})
		turn := func(names ...string) {
			hold := func(name string) string { return fmt.Sprint(name, len(times[name])) }
			for _, name := range names {
				w.Model.Add(scripted.Reply{Hold: hold(name), Calls: []scripted.Call{{Name: "shell", Args: e2e.Object{"command": command}}}})
			}
			w.Model.Add(scripted.Reply{Say: "Done."})
			e.Must("run")
			for _, name := range names {
				if <-w.Model.Held(hold(name)); name == "process-first" {
					time.Sleep(50 * time.Millisecond)
				}
				add(name, func() { w.Model.Release(hold(name)); <-ended })
			}
			e.AwaitTurn()
			add("bwrap", func() { runIn(b, w, wrapped...) })
		}
		typed := func(name string) {
			add(name, func() { e.Must("!" + command); <-ended })
			add("bwrap-online", func() { runIn(b, w, online...) })
		}
		isTyped := strings.HasPrefix(first, "typed")
		if isTyped {
			typed(first) // which also opens the session
		}
		if e.Must("/auto on"); !isTyped {
			turn(first)
		}
		turn("turn-first", "later")
		typed("typed")
		e.Stop()
		add("search", func() { sandbox.Survey(w.State(), []string{w.Project, fmt.Sprint(w.Root, "/none", session)}) }) // folders that it has not seen
	}
	middle := func(name string) time.Duration { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2] }
	for name := range times {
		report(b, name, middle(name))
	}
	for name, peer := range map[string]string{
		"later": "bwrap", "turn-first": "bwrap", "process-first": "bwrap", "cold": "bwrap", "unseen": "bwrap",
		"typed": "bwrap-online", "typed-cold": "bwrap-online", "typed-unseen": "bwrap-online",
	} {
		b.ReportMetric(float64(middle(name))/float64(middle(peer)), name+"-ratio")
	}
}

// repositoryOf is a repository with a copy of a tree, and a home with the usual
// secrets and caches. The settings exist, since bubblewrap cannot protect what does not.
func repositoryOf(b *testing.B, tree string) *e2e.World {
	w := e2e.NewWorld(b)
	for name := range strings.FieldsSeq("../home/.ssh/id ../home/.aws/credentials ../home/.npmrc .radian/x .claude/x") {
		w.Write(name, "")
	}
	w.Write(".mcp.json", "{}")
	runIn(b, w, "cp", "-R", tree+"/.", ".")
	runIn(b, w, "git", "init", "-q")
	w.Run("-p", "!eval true") // which makes the caches
	runIn(b, w, "sync", "-f", ".")
	return w
}

func runIn(b *testing.B, w *e2e.World, args ...string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = w.Project, w.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", args[0], err, output)
	}
}

// tellEnds signals the end of each tool call and `!` command, as an editor sees it.
func tellEnds(b *testing.B, ended chan<- struct{}) func(string, jsontext.Value) (any, bool) {
	return func(method string, params jsontext.Value) (any, bool) {
		var note struct {
			Item event.Item `json:"item"`
		}
		if method != "radian/item" || json.Unmarshal(params, &note) != nil || note.Item.Status == event.Running ||
			note.Item.Kind != event.KindTool && note.Item.Kind != event.KindShell {
			return nil, false
		} else if note.Item.Status != event.Done {
			b.Error(note.Item.Text)
		}
		ended <- struct{}{}
		return nil, false
	}
}

// BenchmarkSandboxWork compares commands in the sandbox with the same outside: a
// build with an empty cache, and the worst case, which only makes and removes files.
// That runs again with late rules, where the supervisor also sets the modes and times.
func BenchmarkSandboxWork(b *testing.B) {
	w := e2e.NewWorld(b)
	w.Write("go.mod", "module m\n")
	w.Write("main.go", "package main\nfunc main() {}\n")
	runIn(b, w, "tar", "-cf", "../net.tar", "-C", goSource(b), "net", "crypto", "runtime")
	const unpack = "tar xf ../net.tar && rm -r net crypto runtime"
	for _, c := range []struct{ name, before, command string }{
		{"build", "", "GOCACHE=$PWD/cache go build && rm -r cache m"},
		{"files", "", unpack},
		{"files-late", "mkdir {1..250}; git init -q 1", unpack},
	} {
		runIn(b, w, "bash", "-c", c.before)
		var inside, outside []time.Duration
		for range 3 {
			runIn(b, w, "rm", "-rf", w.State()+"/surveys")
			inside = append(inside, median(1, func() { w.Run("-p", "!"+c.command) }))
			outside = append(outside, median(1, func() { w.Run("--access", "full", "-p", "!"+c.command) }))
		}
		report(b, c.name, slices.Min(inside))
		b.ReportMetric(float64(slices.Min(inside))/float64(slices.Min(outside)), c.name+"-ratio")
	}
}

func bubblewrap(policy *sandbox.Policy) []string {
	args := strings.Fields("bwrap --unshare-pid --unshare-net --unshare-ipc --new-session --die-with-parent")
	for _, rule := range policy.Rules {
		switch info, err := os.Stat(rule.Path); {
		case err != nil:
		case rule.Level == sandbox.Writable:
			args = append(args, "--bind", rule.Path, rule.Path)
		case rule.Level == sandbox.Readable:
			args = append(args, "--ro-bind", rule.Path, rule.Path)
		case info.IsDir():
			args = append(args, "--tmpfs", rule.Path)
		default:
			args = append(args, "--ro-bind", os.DevNull, rule.Path)
		}
	}
	return append(args, "--proc", "/proc", "--dev", "/dev")
}

// BenchmarkShellOutput gives the server's peak memory after the model's command
// has printed 1 MB, 100 MB and 1 GB.
func BenchmarkShellOutput(b *testing.B) {
	w := e2e.NewWorld(b)
	e := w.Start(e2e.EditorOptions{})
	e.Must("/auto on")
	for _, megabytes := range []int{1, 100, 1000} {
		args := fmt.Sprintf(`{"command":"yes 'a line of a long build log' | head -c %d000000"}`, megabytes)
		w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "shell", Raw: args}}}, scripted.Reply{Say: "Done."})
		took := median(1, func() { e.Turn("print") })
		if !slices.ContainsFunc(e.Panel().Items[len(e.Panel().Items)-2:], func(item event.Item) bool { return item.Tool != nil && item.Status == event.Done }) {
			b.Fatal(e.Panel().Transcript())
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", e.Process.Process.Pid))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		peak, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		b.ReportMetric(peak/1024, fmt.Sprintf("peak-MiB-after-%dMB", megabytes))
		report(b, "1GB", took)
	}
}
