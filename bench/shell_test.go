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
// namespaces, in turns. Our time is what the editor sees, from the call's start to
// its end, so it includes the journal, the gate, the policy, and Landlock and
// seccomp, which bubblewrap goes without. A process tries the layers and searches for
// nested repositories while it waits for its first answer, which takes 50 ms here.
// "cold" is a command that comes before it has begun to. The empty repository
// shows how much of that is the search, whose result bubblewrap is handed.
func BenchmarkSandboxStart(b *testing.B) {
	b.Run("go", func(b *testing.B) { timeStarts(b, repositoryOf(b, goSource(b))) })
	b.Run("empty", func(b *testing.B) { timeStarts(b, repositoryOf(b, b.TempDir())) })
}

func timeStarts(b *testing.B, w *e2e.World) {
	const command, sessions, turns = "eval test -w .", 42, 5
	wrapped := append(bubblewrap(sandbox.Site{Folders: []string{w.Project}, Home: w.Home, State: w.State(), Temp: b.TempDir()}.Policy()), "bash", "-c", command)
	times := map[string][]time.Duration{}
	for session := range sessions {
		took := make(chan time.Duration, 2)
		e := w.Start(e2e.EditorOptions{Handle: timeCalls(b, took)})
		e.Must("/auto on")
		call := scripted.Reply{Calls: []scripted.Call{{Name: "shell", Raw: fmt.Sprintf(`{"command":%q}`, command)}}}
		for turn := range turns {
			opening, first := call, "turn-first"
			if turn == 0 && session%2 == 0 {
				opening.Pause, first = 50, "process-first"
			} else if turn == 0 {
				first = "cold"
			}
			w.Model.Add(opening, call, scripted.Reply{Say: "Done."})
			e.Turn("run")
			times[first], times["later"] = append(times[first], <-took), append(times["later"], <-took)
			times["bwrap"] = append(times["bwrap"], median(1, func() { runIn(b, w, wrapped...) }))
		}
		e.Stop()
	}
	middle := func(name string) time.Duration { return slices.Sorted(slices.Values(times[name]))[len(times[name])/2] }
	for name := range times {
		if report(b, name, middle(name)); name != "bwrap" {
			b.ReportMetric(float64(middle(name))/float64(middle("bwrap")), name+"-ratio")
		}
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

// timeCalls sends how long each tool call ran, as an editor sees it.
func timeCalls(b *testing.B, took chan<- time.Duration) func(string, jsontext.Value) (any, bool) {
	var start time.Time
	return func(method string, params jsontext.Value) (any, bool) {
		var note struct {
			Item event.Item `json:"item"`
		}
		if now := time.Now(); method != "radian/item" || json.Unmarshal(params, &note) != nil || note.Item.Tool == nil {
			return nil, false
		} else if note.Item.Status == event.Running {
			start = now
		} else if took <- now.Sub(start); note.Item.Status != event.Done {
			b.Error(note.Item.Text)
		}
		return nil, false
	}
}

// BenchmarkSandboxWork compares commands in the sandbox with the same outside: a
// build with an empty cache, and the worst case, which only makes and removes files.
func BenchmarkSandboxWork(b *testing.B) {
	w := e2e.NewWorld(b)
	w.Write("go.mod", "module m\n")
	w.Write("main.go", "package main\nfunc main() {}\n")
	runIn(b, w, "tar", "-cf", "../net.tar", "-C", goSource(b), "net", "crypto", "runtime")
	for _, c := range []struct{ name, command string }{
		{"build", "GOCACHE=$PWD/cache go build && rm -r cache m"},
		{"files", "tar xf ../net.tar && rm -r net crypto runtime"},
	} {
		var inside, outside []time.Duration
		for range 3 {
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
