package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// bareOverlay returns the flag for a build with no MCP, hooks, fetch or ACP. It
// drops the files that wire them in, and puts empty stand-ins where it must.
func bareOverlay(t testing.TB) string {
	root, _ := filepath.Abs("..")
	replace := map[string]string{}
	for _, pattern := range []string{"acp/*.go", "tool/fetch*.go", "workspace/hooks*.go", "workspace/servers.go"} {
		paths, _ := filepath.Glob(filepath.Join(root, "internal", pattern))
		for _, path := range paths {
			replace[path] = ""
		}
	}
	for path, standIn := range map[string]string{"acp/acp.go": "acp.go", "command/extensions.go": "command.go", "workspace/extensions.go": "workspace.go"} {
		replace[filepath.Join(root, "internal", path)] = filepath.Join(root, "bench/testdata/bare", standIn)
	}
	text, _ := json.Marshal(e2e.Object{"Replace": replace})
	path := filepath.Join(t.TempDir(), "overlay.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return "-overlay=" + path
}

func TestTheBareBuildLacksTheExtensionsAndWorks(t *testing.T) {
	overlay := bareOverlay(t)
	packages, err := exec.Command("go", "list", overlay, "-deps", "../cmd/radian-lsp").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"internal/mcp", "internal/hook", "modelcontextprotocol", "acp-go-sdk", "x/net/html"} {
		if strings.Contains(string(packages), part) {
			t.Errorf("it still links %s", part)
		}
	}
	w := e2e.NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "Hello there."})
	w.Program = e2e.Build(t, "radian-lsp", t.TempDir(), overlay)
	if said := w.Run("-p", "hello"); !strings.Contains(said, "Hello there.") {
		t.Errorf("it said %q", said)
	}
}

// BenchmarkExtensions shows what MCP, hooks, fetch and ACP cost a user who has
// none configured. The two builds take turns, so that noise falls on both.
func BenchmarkExtensions(b *testing.B) {
	b.Setenv("CGO_ENABLED", "0")
	release := []string{"-trimpath", "-ldflags=-s -w"}
	builds := [2]*e2e.World{answering(b), answering(b)}
	builds[0].Program = e2e.Build(b, "radian-lsp", b.TempDir(), release...)
	builds[1].Program = e2e.Build(b, "radian-lsp", b.TempDir(), append(release, bareOverlay(b))...)
	compare := func(name string, runs int, measure func(build int) float64) {
		var figures [2][]float64
		for run := range 2 * runs {
			build := (run + run/2) % 2 // 0 1 1 0, since the first of a pair may pay for the second
			figures[build] = append(figures[build], measure(build))
		}
		for build, label := range []string{"with", "without"} {
			slices.Sort(figures[build])
			b.ReportMetric(figures[build][runs/2], name+"-"+label)
		}
	}
	since := func(start time.Time) float64 { return float64(time.Since(start)) / float64(time.Millisecond) }

	b.ReportMetric(0, "ns/op")
	compare("initialize-ms", 201, func(build int) float64 {
		start := time.Now()
		defer builds[build].Start(e2e.EditorOptions{}).Stop()
		return since(start)
	})
	compare("first-token-ms", 201, func(build int) float64 {
		start := time.Now()
		e := builds[build].Start(e2e.EditorOptions{})
		defer e.Stop()
		e.Must("hello")
		e.Await("a token", func(_ *e2e.Screen, p *e2e.Panel) bool { return len(p.Items) > 1 && p.Items[1].Text != "" })
		return since(start)
	})

	var idle [2][]*e2e.Editor
	const idlers = 5
	for i := range 2 * idlers {
		e := builds[i%2].Start(e2e.EditorOptions{})
		e.Turn("hello")
		idle[i%2] = append(idle[i%2], e)
	}
	time.Sleep(2 * time.Second)
	// Resident memory is mostly pages of the program's file, which all its processes share.
	for name, field := range map[string]string{"idle-MiB": "VmRSS", "idle-private-MiB": "RssAnon"} {
		var asked [2]int
		compare(name, idlers, func(build int) float64 {
			asked[build]++
			return float64(idle[build][asked[build]-1].Kilobytes(field)) / 1024
		})
	}
	compare("warm-turn-ms", 501, func(build int) float64 {
		start := time.Now()
		idle[build][0].Turn("hello")
		return since(start)
	})
}
