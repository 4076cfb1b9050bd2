package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// someText is enough for a file to pass for text, whatever follows it.
var someText = strings.Repeat("text\n", 5000)

// hugeForATurn makes a file that a turn reads, and returns the transcript.
func hugeForATurn(name string) func(*capped) string {
	return func(c *capped) string {
		c.huge(name, someText)
		return c.shown()
	}
}

// inputLimits are those on what the user sends, and on the files that they keep.
var inputLimits = []limit{
	{page: "protocol", figures: "64 MiB", name: "a frame", want: "the limit is 64 MiB.*idle", exceed: func(c *capped) string {
		r, start := startRaw(c.t, c.World), `{"jsonrpc":"2.0","id":5,"params":"`
		r.exchange(frame(rawInitialize))
		r.write(fmt.Sprintf("Content-Length: %d\r\n\r\n", 2*c.size))
		_, err := io.CopyN(r.in, forever(start, "x"), 2*c.size)
		must(c.t, err)
		r.write(frame(`{"jsonrpc":"2.0","id":6,"method":"radian/open"}`))
		return readUntil(c, r.out.R, `"status":"idle"`)
	}},
	{page: "protocol", figures: "64 MiB", name: "a header", want: "idle", exceed: func(c *capped) string {
		r := startRaw(c.t, c.World)
		r.exchange(frame(rawInitialize))
		_, err := io.CopyN(r.in, forever("", "x"), 2*c.size)
		must(c.t, err)
		r.write("\r\n" + frame(`{"jsonrpc":"2.0","id":6,"method":"radian/open"}`))
		return readUntil(c, r.out.R, `"status":"idle"`)
	}},
	{page: "protocol", figures: "8 MiB", name: "a message that nearly fills a frame", cap: 512, want: "8 MiB", exceed: func(c *capped) string {
		r := startRaw(c.t, c.World)
		r.exchange(frame(rawInitialize))
		r.write(frame(`{"jsonrpc":"2.0","id":2,"method":"workspace/executeCommand","params":{"command":"radian.input","arguments":[{"text":"` + strings.Repeat("x", 63*mib) + `"}]}}`))
		return readUntil(c, r.out.R, `"too_large"`)
	}},
	{page: "protocol", figures: "8 MiB", name: "a message from a pipe", want: "8 MiB", exceed: func(c *capped) string {
		return c.failure(forever("", "word "), "-p", "-")
	}},
	{page: "protocol", figures: "32 MiB", name: "a client that falls behind", want: `"stale":true`, exceed: func(c *capped) string {
		// Each command sends a fourth of a MiB to the client, and the session keeps little of it.
		c.Write("long.txt", strings.Repeat("text\n", 60_000))
		c.Model.Add(scripted.Reply{Calls: repeated(200, "shell", Object{"command": "cat long.txt"})}, scripted.Reply{Say: "The last word."})
		r := startRaw(c.t, c.World)
		r.exchange(frame(rawInitialize))
		r.write(frame(`{"jsonrpc":"2.0","id":2,"method":"workspace/executeCommand","params":{"command":"radian.input","arguments":["go"]}}`))
		Eventually(c.t, "the turn's end", func() bool { return len(c.Model.Unused()) == 0 })
		return readUntil(c, r.out.R, `"stale":true`)
	}},
	{page: "acp", figures: "10 MiB", name: "a message", want: "the limit of 10 MiB.*sessionId", exceed: func(c *capped) string {
		cmd := c.Command("acp")
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		must(c.t, cmd.Start())
		defer func() { _, _ = in.Close(), cmd.Wait() }()
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}`)
		_, err := io.CopyN(in, forever(`{"jsonrpc":"2.0","id":2,"params":"`, "x"), 2*c.size)
		must(c.t, err)
		fmt.Fprintf(in, "\n"+`{"jsonrpc":"2.0","id":3,"method":"session/new","params":{"cwd":%q,"mcpServers":[]}}`+"\n", c.Project)
		return readUntil(c, bufio.NewReader(out), "sessionId")
	}},

	{page: "settings", figures: "4 MiB", name: "your settings", want: "config.toml.*4 MiB.*not saved.*4 MiB", exceed: func(c *capped) string {
		c.huge(c.State("config.toml"), someText)
		return c.refusal("hello") + c.e.Must("/theme dark").Text
	}},
	{page: "settings", figures: "4 MiB", name: "a folder's settings", want: "config.toml.*4 MiB", exceed: func(c *capped) string {
		c.huge(".radian/config.toml", someText)
		return c.refusal("hello")
	}},
	{page: "settings", figures: "4 MiB", name: "MCP servers", want: "mcp.json.*4 MiB", exceed: func(c *capped) string {
		c.huge(".mcp.json", someText)
		return c.e.Must("/mcp").Text
	}},
	{page: "settings", figures: "4 MiB", name: "hooks", want: "settings.json.*4 MiB", exceed: func(c *capped) string {
		c.huge(".claude/settings.json", someText)
		return c.e.Must("/hooks").Text
	}},
	{page: "settings", figures: "4 MiB", name: "a theme", want: "big.toml.*4 MiB", exceed: func(c *capped) string {
		c.huge(c.State("themes", "big.toml"), someText)
		result, err := c.e.Input("/theme big")
		return fmt.Sprint(result.Text, err)
	}},

	{page: "instructions", figures: "4 MiB", name: "instructions", want: "AGENTS.md.*4 MiB", exceed: hugeForATurn("AGENTS.md")},
	{page: "instructions", figures: "4 MiB", name: "a skill", want: "SKILL.md.*4 MiB", exceed: hugeForATurn(".radian/skills/big/SKILL.md")},
	{page: "instructions", figures: "4 MiB", name: "a named agent", want: "big.md.*4 MiB", exceed: hugeForATurn(".radian/agents/big.md")},
	{page: "instructions", figures: "4 MiB", name: "an include", want: "big.md.*4 MiB", exceed: func(c *capped) string {
		c.Write("AGENTS.md", "@big.md\n")
		return hugeForATurn("big.md")(c)
	}},
	{page: "instructions", figures: "1,024 characters", name: "a skill's description", want: "found 102[34] times", exceed: func(c *capped) string {
		c.Write(".radian/skills/long/SKILL.md", "---\ndescription: "+strings.Repeat("é", 30_000)+"\n---\nDo it.\n")
		c.shown()
		return counted(c.sent(), "é")
	}},

	{page: "memory", figures: "200 bytes", name: "a key", want: "^.{0,200}200.{0,200}$", exceed: func(c *capped) string {
		return c.refusal("/memory add --key " + strings.Repeat("k", mib) + " text")
	}},
	{page: "memory", figures: "64 KiB", name: "a record", want: "64 KiB.*64 KiB", exceed: func(c *capped) string {
		return c.refusal("/memory add "+strings.Repeat("word ", mib)) + c.failure(forever("", "word "), "memory", "add", "-")
	}},
	{page: "memory", figures: "256 MiB", name: "an import", want: "256 MiB", exceed: func(c *capped) string {
		c.huge("big.md", someText)
		return c.refusal("/memory import big.md")
	}},
	{page: "memory", figures: "256 MiB", name: "an import from a pipe", cap: 1024, want: "256 MiB", exceed: func(c *capped) string {
		return c.failure(forever("", "## fact\nword\n"), "memory", "import", "-")
	}},

	{page: "sessions", figures: "30 turns or 2 hours", name: "a goal that is never met", want: "30/30 turns, [^/]*/2h", exceed: func(c *capped) string {
		for i := range 100 {
			c.Model.Add(scripted.Reply{When: "never met", Say: fmt.Sprint("step ", i)})
		}
		c.e.Must("/goal never met")
		c.e.Settle()
		defer c.e.Must("/goal drop")
		return c.e.Must("/goal").Text
	}},
	{page: "sessions", figures: "20 turns", name: "a loop with no end", want: "found 20 times", exceed: func(c *capped) string {
		c.e.Must("/loop once more")
		c.e.Settle()
		return counted(c.sent(), "once more")
	}},
	{page: "sessions", figures: "up to eight at once", name: "subagents", want: "found 8 times.*found 100 times", exceed: func(c *capped) string {
		c.Model.Add(scripted.Reply{Calls: repeated(100, "agent", Object{"task": "a part"})})
		for range 100 {
			c.Model.Add(scripted.Reply{Say: "report", Hold: "all"})
		}
		c.e.Must("share it out")
		Eventually(c.t, "eight subagents", func() bool { return strings.Count(c.e.Panel().Transcript(), "assistant running") >= 8 })
		c.e.CatchUp()
		running := counted(c.e.Panel().Transcript(), "assistant running")
		c.Model.Release("all")
		if state := c.e.AwaitTurn(); state.Outcome != event.Done {
			c.t.Errorf("the turn ended with %s", state.Outcome)
		}
		return running + counted(ParseRequest(c.sent()).String(), "tool: report")
	}},
}

func repeated(count int, tool string, args Object) (calls []scripted.Call) {
	for range count {
		calls = append(calls, scripted.Call{Name: tool, Args: args})
	}
	return calls
}

// readUntil returns a program's output up to the end of the object that holds some text.
func readUntil(c *capped, out *bufio.Reader, text string) string {
	for read := ""; ; {
		part, err := out.ReadString('}')
		if err != nil {
			c.t.Fatalf("%v before %s, after: %.1000s", err, text, read)
		}
		if read = read[max(0, len(read)-4096):] + part; strings.Contains(part, text) {
			return read
		}
	}
}
