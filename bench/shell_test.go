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

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/scripted"

	// A supervisor is this program started again, so it must carry the start-up
	// cost of all that radian-lsp links.
	_ "github.com/radian-lsp/radian-lsp/internal/cli"
	_ "github.com/radian-lsp/radian-lsp/server"
)

// BenchmarkSandboxStart runs an empty command under our sandbox and under
// bubblewrap with the same mounts and namespaces, in turns. Our time includes
// working out the policy, and Landlock and seccomp, which bubblewrap goes without.
func BenchmarkSandboxStart(b *testing.B) {
	sandbox.Main()
	w := e2e.NewWorld(b)
	for _, name := range []string{"../home/.ssh/id", "../home/.aws/credentials", "../home/.npmrc", "../home/.npm/x", "../home/.cache/go-build/x", ".git/config", ".git/hooks/x"} {
		w.Write(name, "")
	}
	site := sandbox.Site{Folders: []string{w.Project}, Home: w.Home, State: w.State(), Temp: b.TempDir()}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = w.Project, w.Env
		return cmd
	}
	ours := func() {
		process, err := sandbox.Start(b.Context(), command("/bin/bash", "-c", ":"), site.Policy())
		if err != nil {
			b.Fatal(err)
		}
		if exit, err := process.Wait(); err != nil || exit.Code != 0 {
			b.Fatal(exit, err)
		}
	}
	// Bubblewrap would leave its mount points behind, so it gets a project of its own.
	other := site
	other.Folders = []string{b.TempDir()}
	for _, name := range []string{".git/hooks", ".git/config", ".radian", ".claude", ".mcp.json"} {
		if err := os.MkdirAll(other.Folders[0]+"/"+name, 0o755); err != nil {
			b.Fatal(err)
		}
	}
	wrapped := append(bubblewrap(other.Policy()), "/bin/bash", "-c", ":")
	theirs := func() {
		if err := command(wrapped...).Run(); err != nil {
			b.Fatal("bwrap: ", err)
		}
	}

	const runs = 200
	var ourTimes, theirTimes []time.Duration
	for range runs {
		ourTimes, theirTimes = append(ourTimes, median(1, ours)), append(theirTimes, median(1, theirs))
	}
	slices.Sort(ourTimes)
	slices.Sort(theirTimes)
	report(b, "radian", ourTimes[runs/2])
	report(b, "bwrap", theirTimes[runs/2])
	b.ReportMetric(float64(ourTimes[runs/2])/float64(theirTimes[runs/2]), "ratio")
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
