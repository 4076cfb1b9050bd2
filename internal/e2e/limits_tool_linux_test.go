package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// picture is the start of a GIF of this many pixels a side.
func picture(side uint16) string {
	size := string([]byte{byte(side), byte(side >> 8)})
	return "GIF89a" + size + size + "\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00" + size + size + "\x00\x02\x02D\x01\x00;"
}

// larger makes a file of twice the cap, for a tool that has to go through all of it.
func (c *capped) larger(name, start string) {
	must(c.t, os.Truncate(c.Write(name, start), 2*c.size))
}

func fetching(page string) func(*capped) string {
	return func(c *capped) string {
		return c.result("fetch", Object{"url": c.serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>", page) })})
	}
}

// toolLimits are those on what the model asks of the built-in tools.
var toolLimits = []limit{
	{page: "editing", figures: "32 MiB", name: "a file to change", want: "32 MiB.*\ntool: .*32 MiB", exceed: func(c *capped) string {
		c.huge("big.txt", someText)
		c.huge(".gitignore", someText)
		return c.results(
			scripted.Call{Name: "edit", Args: Object{"path": "big.txt", "old_string": "text", "new_string": "x"}},
			scripted.Call{Name: "write", Args: Object{"path": "big.txt", "content": "x"}},
			scripted.Call{Name: "find", Args: Object{"pattern": "*.txt"}},
		)
	}},
	{page: "editing", figures: "32 MiB", name: "an edit that makes a file too large", want: "32 MiB", exceed: func(c *capped) string {
		c.Write("small.txt", someText)
		return c.results(
			scripted.Call{Name: "read", Args: Object{"path": "small.txt", "limit": 1}},
			scripted.Call{Name: "edit", Args: Object{"path": "small.txt", "old_string": "text", "new_string": strings.Repeat("x", 200_000), "replace_all": true}},
		)
	}},
	{page: "editing", figures: "2,000", name: "ranges in one edit", want: "^found 1 times.*Edited", exceed: editEveryOtherLine},
	{page: "editing", figures: "27 KiB", name: "one read", want: "8589934592 bytes; to go on, read from offset", exceed: func(c *capped) string {
		c.huge("big.txt", someText)
		return c.atMost(27<<10, c.result("read", Object{"path": "big.txt"}))
	}},
	{page: "editing", figures: "27 KiB", name: "an attached file", want: "8589934592 bytes", exceed: func(c *capped) string {
		c.huge("big.txt", someText)
		c.e.Turn("see @big.txt")
		_, attached, _ := strings.Cut(ParseRequest(c.sent()).String(), "<attached")
		return c.atMost(27<<10, attached)
	}},
	{page: "editing", figures: "2,000 bytes", name: "one line", want: `\[cut: the line has 536870912 bytes`, exceed: func(c *capped) string {
		c.larger("line.txt", strings.Repeat("x", 20_000))
		return c.atMost(2000, c.result("read", Object{"path": "line.txt"}))
	}},
	{page: "editing", figures: "3,750 KiB", name: "an image's size", want: "3750 KiB", exceed: func(c *capped) string {
		c.huge("big.gif", picture(1))
		return c.result("read", Object{"path": "big.gif"})
	}},
	{page: "editing", figures: "8,000 pixels", name: "an image's side", want: "8000 pixels", exceed: func(c *capped) string {
		c.Write("wide.gif", picture(65535))
		return c.result("read", Object{"path": "wide.gif"})
	}},
	{page: "editing", figures: "200 matches, 240 bytes", name: "matches", want: "^found 200 times.*20000", exceed: func(c *capped) string {
		c.larger("big.txt", strings.Repeat("needle"+strings.Repeat(" ", 100)+"\n", 20_000))
		return counted(c.result("grep", Object{"pattern": "needle"}), `big.txt:\d+:needle`)
	}},
	{page: "editing", figures: "240 bytes", name: "one match", want: "needle", exceed: func(c *capped) string {
		c.larger("big.txt", "needle"+strings.Repeat("x", 20_000))
		return c.atMost(240, c.result("grep", Object{"pattern": "needle"}))
	}},
	{page: "editing", figures: "500 paths", name: "paths", want: "^found 500 times.*5000", exceed: func(c *capped) string {
		first := c.Write("0.txt", "")
		for i := 1; i < 5000; i++ {
			must(c.t, os.Link(first, filepath.Join(c.Project, fmt.Sprint(i, ".txt"))))
		}
		return counted(c.result("find", Object{"pattern": "*.txt"}), `\d\.txt`)
	}},

	{page: "safety", figures: "120 KiB", name: "a command's text", want: "120 KiB.*120 KiB", exceed: func(c *capped) string {
		command := strings.Repeat("(a);", mib/4)
		told := c.result("shell", Object{"command": command})
		_, err := c.e.Input("!" + command)
		c.e.Settle()
		items := c.e.Panel().Items
		return fmt.Sprint(told, err, items[len(items)-1].Text)
	}},
	{page: "safety", figures: "32 in a session", name: "jobs", want: "found 68 times", exceed: func(c *capped) string {
		defer c.e.Must("/jobs kill all")
		return counted(c.results(repeated(100, "shell", Object{"command": "sleep 600", "background": true})...), "32 jobs are running, which is the limit")
	}},
	{page: "safety", figures: "10 KiB, last 20 KiB, 256 MiB, 256 KiB", name: "output", want: "256 MiB", exceed: func(c *capped) string {
		told := c.result("shell", Object{"command": fmt.Sprint("yes some output | head -c ", 2*c.size)})
		var live strings.Builder
		for _, message := range c.e.Screen().Messages {
			if strings.HasPrefix(message, "radian/delta") {
				live.WriteString(strings.ReplaceAll(message, `\n`, "\n"))
			}
		}
		c.atMost(256<<10, live.String())
		saved, _ := filepath.Glob(c.State("sessions", "*", "*", "*", "*"))
		if info, err := os.Stat(saved[len(saved)-1]); err != nil || info.Size() != 256*mib {
			c.t.Errorf("the saved output is %+v of %q", info, saved)
		}
		return c.atMost(30<<10, told)
	}},
	{page: "acp", figures: "4 KiB", name: "a running command", want: "some output", exceed: func(c *capped) string {
		client := c.StartACP(Object{}, nil)
		client.NewSession()
		c.Write("more", "")
		wait, shown := client.Begin("!yes some output | head -c 200k; while [ -e more ]; do sleep 0.02; done"), ""
		Eventually(c.t, "the output", func() bool {
			for _, update := range client.Updates("tool_call_update") {
				shown = fmt.Sprint(update["content"])
			}
			return len(shown) > 2<<10
		})
		must(c.t, os.Remove(filepath.Join(c.Project, "more")))
		wait()
		return c.atMost(4<<10, shown)
	}},
	{page: "context", figures: "half the window", name: "the results of one step", want: "must fit the context window", exceed: func(c *capped) string {
		c.Write("long.txt", someText)
		c.e.Must("/context-window 64k")
		told := c.results(repeated(200, "read", Object{"path": "long.txt"})...)
		return c.atMost(64_000/2*4, told)
	}},

	{page: "mcp", figures: "10 MiB", name: "a web page", want: "10 MiB", exceed: func(c *capped) string {
		return c.result("fetch", Object{"url": c.flood("text/html", "<html>", "<p>text")})
	}},
	{page: "mcp", figures: "10 MiB", name: "a compressed web page", want: "10 MiB", exceed: func(c *capped) string {
		return c.result("fetch", Object{"url": c.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			_, _ = io.Copy(packer, forever("", "text "))
		})})
	}},
	{page: "mcp", figures: "2 million table cells", name: "a table", want: "2 million|2000000", exceed: fetching("<table>" + strings.Repeat("<tr><td colspan=1000 rowspan=1000>x", 1000))},
	{page: "mcp", figures: "24 deep", name: "nested lists", want: "24", exceed: fetching(strings.Repeat("<ul><li>x", 240))},
	{page: "mcp", figures: "30 KiB", name: "a long web page", want: "the whole output is in", exceed: func(c *capped) string {
		return c.atMost(30<<10, fetching(strings.Repeat("<p>"+strings.Repeat("word ", 100), 10_000))(c))
	}},
}

// editEveryOtherLine changes an open document, and counts the ranges that its editor is sent.
func editEveryOtherLine(c *capped) string {
	session, text := c.e.Session, strings.Repeat("old\n-\n", 20_000)
	document, sent := URI(c.Write("open.txt", text)), make(chan string, 1)
	c.e.Stop()
	c.e = c.Start(EditorOptions{
		Capabilities: Object{"workspace": Object{"applyEdit": true, "workspaceEdit": Object{"documentChanges": true}}},
		Handle: func(method string, params jsontext.Value) (any, bool) {
			if method != "workspace/applyEdit" {
				return nil, false
			}
			sent <- string(params)
			return Object{"applied": true}, true
		},
	})
	c.e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": document, "languageId": "text", "version": 1, "text": text}})
	c.Model.Add(scripted.Reply{Calls: []scripted.Call{
		{Name: "read", Args: Object{"path": "open.txt", "limit": 1}},
		{Name: "edit", Args: Object{"path": "open.txt", "old_string": "old", "new_string": "new", "replace_all": true}},
	}})
	c.e.Session = session
	c.e.Must("change it")
	Eventually(c.t, "the edit", func() bool { return len(sent) > 0 })
	c.e.Notify("textDocument/didChange", Object{
		"textDocument": Object{"uri": document, "version": 2}, "contentChanges": []Object{{"text": strings.ReplaceAll(text, "old", "new")}},
	})
	c.e.AwaitTurn()
	return counted(<-sent, `"range"`) + c.e.Panel().Transcript()
}
