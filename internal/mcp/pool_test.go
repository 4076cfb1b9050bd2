package mcp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

type servers = map[string]settings.MCPServer

func TestBadServersAreShownAndTheRestWork(t *testing.T) {
	slow, off := fixture("slow"), fixture("good")
	slow.StartTimeout, off.Disabled = 0.2, true
	r := newRig(t, servers{
		"dead": fixture("dead"), "missing": {Command: "no-such-program"}, "noisy": fixture("noisy"), "off": off, "slow": slow,
		"unset": {Command: "x", Args: []string{"${NOT_SET_ANYWHERE}"}},
	})
	status := r.Status()
	holds(t, status[0], "failed", "exited with status 3", "cannot find module 'left-pad'")
	holds(t, status[1], "failed", "cannot start it", "no-such-program")
	holds(t, status[2], "ready", "not MCP: 2", "Server listening!")
	holds(t, status[3], "disabled")
	holds(t, status[4], "failed", "timed out after 200ms while starting")
	holds(t, status[5], "failed", "${NOT_SET_ANYWHERE} is not set")
	holds(t, r.call("mcp__noisy__echo", `{"n":12345678901234567890}`), `{"n":12345678901234567890}`)
}

func TestWaitGivesUpOnASlowServer(t *testing.T) {
	r := newRig(t, nil)
	r.Configure(Specs("", servers{"slow": fixture("slow")}))
	r.Wait(t.Context(), 0)
	holds(t, r.Status(), "starting")
}

func TestPagedAndChangingLists(t *testing.T) {
	r := newRig(t, servers{"s": fixture("good")})
	holds(t, r.names(), "[mcp__s__crash mcp__s__echo mcp__s__grow mcp__s__hang mcp__s__pid]")
	r.call("mcp__s__grow", "{}")
	eventually(t, "the new tool is listed", func() bool { return slices.Contains(r.names(), "mcp__s__grown") })
}

func TestCancelAndTimeOutReachTheServer(t *testing.T) {
	brief := fixture("good")
	brief.Timeout = 0.1
	r := newRig(t, servers{"s": fixture("good"), "brief": brief})
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := r.run(ctx, "mcp__s__hang", "{}")
		ended <- err
	}()
	eventually(t, "the call begins", r.hasFile("began"))
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	eventually(t, "the server is told", r.hasFile("cancelled"))
	holds(t, r.call("mcp__brief__hang", "{}"), "timed out after 100ms")
	holds(t, r.call("mcp__s__echo", `{"still":1}`), "still")
}

func TestACrashedServerStartsAgainAndNoneOutlivesThePool(t *testing.T) {
	r := newRig(t, servers{"s": fixture("good")})
	holds(t, r.call("mcp__s__crash", "{}"), "the MCP server s failed: it exited with status 7")
	eventually(t, "it shows as failed", func() bool { return r.Status()[0].State == Failed })
	pid, err := strconv.Atoi(r.call("mcp__s__pid", "{}"))
	if err != nil {
		t.Fatal(err)
	}
	r.Configure(Specs("", servers{"s": fixture("good")}))
	holds(t, r.call("mcp__s__pid", "{}"), strconv.Itoa(pid))
	r.Close()
	if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
		t.Error("the server still runs")
	}
}

func TestNamesThatProvidersWouldRefuse(t *testing.T) {
	r := newRig(t, servers{"my server": fixture("plain")})
	names := r.names()
	holds(t, names[3:], "[mcp_search mcp_call]")
	for i, remote := range []string{"a.b", "a/b", strings.Repeat("long", 30)} {
		if !regexp.MustCompile(`^mcp__my_server__[\w-]{1,48}$`).MatchString(names[i]) {
			t.Errorf("%s is named %s", remote, names[i])
		}
		holds(t, r.call(names[i], "{}"), "ran "+remote)
	}
	holds(t, r.call("mcp_search", `{"query":"odd"}`), "$filter")
}

func TestManyToolsLoadOnDemand(t *testing.T) {
	r := newRig(t, servers{"large": fixture("large"), "small": fixture("good")})
	size := 0
	for _, offered := range r.Tools(r.Pool) {
		size += len(offered.Name) + len(offered.Description) + len(offered.Schema)
	}
	if names := r.names(); len(names) != 7 || size > 6<<10 {
		t.Errorf("%d bytes of %v", size, names)
	}
	found := r.call("mcp_search", `{"query":"report_150"}`)
	holds(t, found, "mcp__large__report_150: Does report_150\ninput: {")
	holds(t, r.call("mcp_call", `{"name":"mcp__large__report_150","input":{"a":1}}`), `{"a":1}`)
	holds(t, r.wrapped, "[mcp__large__report_150]")
	holds(t, r.call("mcp_call", `{"name":"shell","input":{}}`), `mcp_call has no tool "shell"`)
}

func TestAProgramInTheServersOwnPath(t *testing.T) {
	server := fixture("plain")
	server.Env["PATH"], server.Command = filepath.Split(server.Command)
	holds(t, newRig(t, servers{"s": server}).Status(), "ready")
}
