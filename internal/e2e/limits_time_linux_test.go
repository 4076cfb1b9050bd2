package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// never is a command that outlasts every time-out.
const never = "sleep 9999"

// settable returns two cases for a time-out that has a setting: one that shortens
// it, and one that sits out the default. In want, # stands for its length.
func settable(l limit, key string, exceed func(c *capped, setting string) string) []limit {
	const short = 200 * time.Millisecond
	quick, usual := l, l
	quick.waits, quick.want = 0, strings.ReplaceAll(l.want, "#", short.String())
	quick.exceed = func(c *capped) string { return exceed(c, fmt.Sprintln(key, "=", short.Seconds())) }
	usual.name, usual.want = l.name+" by default", strings.ReplaceAll(l.want, "#", l.waits.String())
	usual.exceed = func(c *capped) string { return exceed(c, "") }
	return []limit{quick, usual}
}

// timeLimits are the time-outs. In each case something never ends, and the work must go on without it.
var timeLimits = slices.Concat(
	settable(limit{page: "models", figures: "local 900", name: "a silent local server", waits: 15 * time.Minute, want: "nothing came for #"}, "idleTimeout",
		func(c *capped, setting string) string { return c.askOnce(c.silent(), setting) }),
	settable(limit{page: "models", figures: "| 300;", name: "a silent provider", waits: 5 * time.Minute, want: "nothing came for #"}, "idleTimeout",
		func(c *capped, setting string) string {
			// Only behind a proxy does a server of ours pass for one that is not local.
			c.Env = append(c.Env, "HTTP_PROXY="+c.silent())
			return c.askOnce("http://gateway.invalid/v1", setting)
		}),
	settable(limit{page: "hooks", figures: "default is 600", name: "a hook", waits: 10 * time.Minute, want: "timed out after #"}, "timeout", endlessHook("Stop")),
	settable(limit{page: "hooks", figures: "but 30 for", name: "a prompt's hook", waits: 30 * time.Second, want: "timed out after #.*assistant done"}, "timeout",
		endlessHook("UserPromptSubmit")),
	settable(limit{page: "mcp", figures: "Default 30.", name: "a start", waits: 30 * time.Second, want: "failed.*#"}, "startTimeout",
		func(c *capped, setting string) string { return c.withServer(muteServer + setting) }),
	settable(limit{page: "mcp", figures: "Default 300", name: "a call", waits: 5 * time.Minute, want: "#"}, "timeout", endlessCall),
	settable(limit{page: "settings", figures: "600 seconds", name: "a question", waits: 10 * time.Minute, want: "No answer came in #"}, "askTimeout",
		func(c *capped, setting string) string {
			c.Configure(setting)
			return c.shown(question)
		}),
	settable(limit{page: "any-editor", figures: "600 seconds", name: "a question", waits: 10 * time.Minute, want: "No answer came in #"}, "askTimeout",
		func(c *capped, setting string) string {
			c.Configure(setting)
			return c.chatFile("ask me", question, scripted.Reply{Say: lastWord})
		}),
	settable(limit{page: "rooms", figures: "600 seconds", name: "a question", waits: 10 * time.Minute, want: "timed out"}, "askTimeout", unansweredCard),
	fixedTimeLimits,
)

var fixedTimeLimits = []limit{
	{page: "models", figures: "threefold", name: "a stream of comments", want: "nothing came for 1.5s", exceed: func(c *capped) string {
		return c.askOnce(c.flood("text/event-stream", "", ": still here\n\n"), "idleTimeout = 0.5")
	}},
	{page: "models", figures: "at most a minute", name: "a key's command", waits: time.Minute, want: "apiKeyCommand.*a minute", exceed: func(c *capped) string {
		return c.askOnce(c.Model.URL, fmt.Sprintf("apiKeyCommand = %q", "exec "+never))
	}},

	{page: "safety", figures: "SIGKILL two seconds later", name: "a command that ignores SIGTERM", want: "timed out after 200ms", exceed: func(c *capped) string {
		return c.result("shell", Object{"command": "trap '' TERM; " + never, "timeout": 0.2})
	}},
	{page: "safety", figures: "120 seconds", name: "a command", waits: 2 * time.Minute, want: "timed out after 2m0s", exceed: func(c *capped) string {
		return c.result("shell", Object{"command": never})
	}},

	{page: "mcp", figures: "two seconds after", name: "the wait for a server", want: "s is still starting.*assistant done", exceed: func(c *capped) string {
		c.Configure("[mcpServers.s]\n" + muteServer + "startTimeout = 9999")
		return c.shown()
	}},
	{page: "mcp", figures: "within five minutes", name: "a login", waits: 5 * time.Minute, want: "no answer came from the browser within 5m0s", exceed: func(c *capped) string {
		c.withServer(fmt.Sprintf("url = %q\noauth.clientId = \"ours\"", guardedServer(c.t)))
		return c.failure(nil, "-p", "/mcp login s")
	}},
	{page: "mcp", figures: "30 seconds", name: "a web page that never comes", waits: 30 * time.Second, want: "did not answer within 30s", exceed: func(c *capped) string {
		return c.result("fetch", Object{"url": c.silent()})
	}},

	{page: "hooks", figures: "1.5 for", name: "a hook at the session's end", want: `started.*time-out 1\.5s`, exceed: func(c *capped) string {
		return c.outliveHook("[[hooks.SessionEnd]]") + c.Run("-p", "/hooks")
	}},
	{page: "hooks", figures: "1.5 seconds to finish", name: "an async hook at the session's end", want: "started", exceed: func(c *capped) string {
		return c.outliveHook("[[hooks.UserPromptSubmit]]\nasync = true\ntimeout = 9999")
	}},

	{page: "memory", figures: "after a minute", name: "a write behind a lock", waits: time.Minute, want: "has held .* for over 1m0s", exceed: func(c *capped) string {
		defer c.lock(c.State("memory", "writer")).Close()
		return c.failure(nil, "memory", "add", "a later record")
	}},
	{page: "memory", figures: "after ten seconds", name: "a read behind a lock", waits: 10 * time.Second, want: "has held .* for over 10s", exceed: func(c *capped) string {
		defer c.lock(c.State("memory", "lock")).Close()
		return c.failure(nil, "memory", "list")
	}},
	{page: "protocol", figures: "at most 4 seconds", name: "work that does not end", want: "^(<nil>|exit status 1.*did not end within 4s)", exceed: func(c *capped) string {
		defer c.lock(c.State("memory", "writer")).Close()
		c.Model.Add(scripted.Reply{Calls: repeated(1, "remember", Object{"text": "It waits for the lock."})})
		other := c.Start(EditorOptions{})
		other.Must("remember this")
		Eventually(c.t, "the wait for the lock", func() bool {
			locks, _ := os.ReadFile("/proc/locks")
			return strings.Contains(strings.Join(strings.Fields(string(locks)), " "), fmt.Sprint("-> FLOCK ADVISORY WRITE ", other.Process.Process.Pid, " "))
		})
		// The write would wait for longer than Wait does.
		other.Hangup()
		return fmt.Sprint(other.Wait(), other.Log())
	}},

	{page: "sessions", figures: "2 hours", name: "a goal's time", want: "stopped at its cap of 1s", exceed: func(c *capped) string {
		c.Model.Add(scripted.Reply{Say: "step", Hold: "slow"})
		c.e.Must("/goal never met")
		c.e.Must("/goal budget 1s")
		passed := regexp.MustCompile(` ([2-9]|\d\d)s/1s`)
		Eventually(c.t, "the time's end", func() bool { return passed.MatchString(c.e.Must("/goal").Text) })
		c.Model.Release("slow")
		c.e.Settle()
		defer c.e.Must("/goal drop")
		return c.e.Panel().Transcript()
	}},
	{page: "sessions", figures: "1 hour", name: "a loop's time", want: "1h.*ended after 1s", exceed: func(c *capped) string {
		c.e.Must("/loop --every 10m once more")
		c.e.CatchUp()
		usual := c.e.Panel().State.Goal.Budget
		c.e.Must("/loop off")
		c.e.Must("/loop --every 1s --for 1s once more")
		c.e.Await("the loop's end", func(_ *Screen, p *Panel) bool { return strings.Contains(p.Transcript(), "The loop has ended") })
		return usual + c.e.Panel().Transcript()
	}},
}

const muteServer = "command = \"sleep\"\nargs = [\"9999\"]\n"

var question = scripted.Reply{Calls: repeated(1, "ask", Object{"question": "Still there?"})}

// silent is a server that takes each request and never answers.
func (c *capped) silent() string {
	return c.serve(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
}

func endlessHook(on string) func(*capped, string) string {
	return func(c *capped, setting string) string {
		c.Configure(fmt.Sprintf("[[hooks.%s]]\ncommand = %q\n%s", on, never, setting))
		return c.shown()
	}
}

// outliveHook runs a prompt with a hook that never ends, and returns what the hook wrote once its process is gone.
func (c *capped) outliveHook(table string) string {
	c.Configure(fmt.Sprintf("%s\ncommand = %q", table, "exec flock held sh -c 'echo started >held; "+never+"'"))
	held, err := os.Open(c.Write("held", ""))
	must(c.t, err)
	defer held.Close()
	other := c.Start(EditorOptions{})
	other.Turn("hello")
	other.Stop()
	Eventually(c.t, "the hook's end", func() bool { return syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil })
	wrote, _ := io.ReadAll(held)
	return string(wrote)
}

func endlessCall(c *capped, setting string) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, nil)
	server.AddTool(&sdk.Tool{Name: "get", InputSchema: Object{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		<-c.t.Context().Done()
		return nil, context.Canceled
	})
	c.connect(server, setting)
	return c.result("mcp__s__get", Object{})
}

func unansweredCard(c *capped, setting string) string {
	c.Configure(setting)
	c.Model.Add(question)
	return inRoom(func(c *capped, ada *Member) string {
		ada.Say("ask me")
		ada.Await("Still there?")
		c.sitOut(func() bool { return strings.Contains(c.sent(), "Still there?") })
		ada.Await("radian: ok")
		return ParseRequest(c.sent()).String()
	})(c)
}

// lock holds a file's lock, as a suspended process would, until the file is closed.
func (c *capped) lock(path string) *os.File {
	file, err := os.Open(path)
	must(c.t, err)
	must(c.t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	return file
}
