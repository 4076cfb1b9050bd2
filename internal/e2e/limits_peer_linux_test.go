package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// endlessAnswer runs a prompt against a provider that repeats some text for
// ever, each time with another number in place of #.
func endlessAnswer(protocol, start, text string) func(*capped) string {
	return func(c *capped) string {
		address := c.serve(func(w http.ResponseWriter, _ *http.Request) {
			_, err := io.WriteString(w, start)
			for i := 0; err == nil; i++ {
				_, err = io.WriteString(w, strings.ReplaceAll(text, "#", fmt.Sprint(i)))
			}
		})
		return c.askOnce(address, fmt.Sprintf("protocol = %q", protocol))
	}
}

// askOnce runs a prompt against a provider with no retries, and returns why it failed.
func (c *capped) askOnce(address, setting string) string {
	c.Configure(fmt.Sprintf("[providers.other]\nbaseUrl = %q\ncontextWindow = 100000\nretries = 0\n%s", address, setting))
	return c.failure(nil, "--model", "other/model", "-p", "hello")
}

var manyWords = strings.Repeat("word ", 10_000)

func chatDelta(fields string) string {
	return `data: {"choices":[{"delta":{` + fields + `}}]}` + "\n\n"
}

// withServer adds the MCP server s, and returns its state once it is ready or has failed.
func (c *capped) withServer(entry string) (state string) {
	c.Configure(cappedSettings + "[mcpServers.s]\n" + entry)
	settled := func() bool {
		state = c.e.Must("/mcp").Text
		return strings.Contains(state, "ready") || strings.Contains(state, "failed")
	}
	c.sitOut(settled)
	Eventually(c.t, "the server's start", settled)
	return state
}

func endlessServer(path, contentType, start string) func(*capped) string {
	return func(c *capped) string {
		return c.withServer(fmt.Sprintf("url = %q", c.flood(contentType, start, "x")+path))
	}
}

// offer adds a server whose tools all give this result.
func (c *capped) offer(instructions string, tools []*sdk.Tool, result ...sdk.Content) {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, &sdk.ServerOptions{Instructions: instructions})
	for _, tool := range tools {
		tool.InputSchema = Object{"type": "object"}
		server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: result}, nil
		})
	}
	c.connect(server, "")
}

func (c *capped) connect(server *sdk.Server, setting string) {
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	c.withServer(fmt.Sprintf("url = %q\n%s", c.serve(handler.ServeHTTP), setting))
}

func (c *capped) serverResult(result ...sdk.Content) string {
	c.offer("", []*sdk.Tool{{Name: "get"}}, result...)
	return c.result("mcp__s__get", Object{})
}

func manyTools(count int, description string) (tools []*sdk.Tool) {
	for i := range count {
		tools = append(tools, &sdk.Tool{Name: fmt.Sprint("tool", i), Description: description})
	}
	return tools
}

// peerLimits are those on what a provider, an MCP server or a hook sends.
var peerLimits = []limit{
	{page: "models", figures: "32 MiB", name: "text", cap: 512, want: "32 MiB", exceed: endlessAnswer("chat", "", chatDelta(`"content":"`+manyWords+`"`))},
	{page: "models", figures: "32 MiB", name: "reasoning", cap: 512, want: "32 MiB", exceed: endlessAnswer("chat", "", chatDelta(`"reasoning_content":"`+manyWords+`"`))},
	{page: "models", figures: "32 MiB", name: "one event", want: "32 MiB", exceed: endlessAnswer("chat", "data: ", manyWords)},
	{page: "models", figures: "32 MiB", name: "a call's arguments", want: "32 MiB", exceed: endlessAnswer("chat", "",
		chatDelta(`"tool_calls":[{"index":0,"function":{"arguments":"`+manyWords+`"}}]`))},
	{page: "models", figures: "32 MiB", name: "calls with no arguments", want: "32 MiB", exceed: endlessAnswer("chat", "",
		chatDelta(`"tool_calls":[{"index":#,"id":"# `+manyWords+`","function":{"name":"read"}}]`))},
	{page: "models", figures: "32 MiB", name: "hidden reasoning", want: "32 MiB", exceed: endlessAnswer("anthropic", "",
		"event: content_block_start\n"+`data: {"type":"content_block_start","index":#,"content_block":{"type":"redacted_thinking","data":"`+manyWords+`"}}`+"\n\n")},
	{page: "models", figures: "32 MiB", name: "encrypted reasoning", want: "32 MiB", exceed: endlessAnswer("chat", "",
		chatDelta(`"reasoning_details":[{"type":"reasoning.encrypted","data":"`+manyWords+`"}]`))},
	{page: "models", figures: "five minutes", name: "a wait", want: "(?i)wait|again in", exceed: func(c *capped) string {
		return c.shown(scripted.Reply{Status: 429, Body: `{"error":{"message":"slow down"}}`, Headers: map[string]string{"Retry-After": "86400"}})
	}},

	{page: "mcp", figures: "64 MiB", name: "a message over stdio", cap: 512, want: "64 MiB|67108864", exceed: func(c *capped) string {
		return c.withServer("command = \"cat\"\nargs = [\"/dev/zero\"]")
	}},
	{page: "mcp", figures: "64 MiB", name: "a message as JSON", cap: 512, want: "64 MiB|67108864", exceed: endlessServer("/mcp", "application/json", `{"result":"`)},
	{page: "mcp", figures: "64 MiB", name: "a message as an event", cap: 512, want: "64 MiB|67108864", exceed: endlessServer("/mcp", "text/event-stream", "data: ")},
	{page: "mcp", figures: "64 MiB", name: "a message over SSE", cap: 512, want: "64 MiB|67108864", exceed: endlessServer("/sse", "text/event-stream", "data: ")},
	{page: "mcp", figures: "64 MiB", name: "a refusal", cap: 512, want: "failed.*Bad Request", exceed: func(c *capped) string {
		return c.withServer(fmt.Sprintf("url = %q", c.serve(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.Copy(w, forever("", "x"))
		})))
	}},
	{page: "mcp", figures: "38 KiB", name: "a result", want: "the whole output is in", exceed: func(c *capped) string {
		return c.atMost(38<<10, c.serverResult(&sdk.TextContent{Text: strings.Repeat("some text\n", 400_000)}))
	}},
	{page: "mcp", figures: "Up to 8 a result, 3,750 KiB, 8,000 pixels", name: "images", want: "^found 92 times.*3750 KiB.*8000 pixels", exceed: func(c *capped) string {
		images := []sdk.Content{&sdk.ImageContent{Data: []byte(picture(1) + strings.Repeat("x", 4*mib))}, &sdk.ImageContent{Data: []byte(picture(65535))}}
		for range 100 {
			images = append(images, &sdk.ImageContent{Data: []byte(picture(1))})
		}
		return counted(c.serverResult(images...), "the limit is 8 images")
	}},
	{page: "mcp", figures: "4 KiB, 64 characters", name: "instructions and names", want: `"mcp__s__\w{56}"`, exceed: func(c *capped) string {
		c.offer(strings.Repeat("§", mib), []*sdk.Tool{{Name: strings.Repeat("n", 128)}})
		c.shown()
		c.atMost(4<<10, strings.Repeat("§", strings.Count(c.sent(), "§")))
		return c.sent()
	}},
	{page: "mcp", figures: "64 tools", name: "many tools", want: "mcp_search", exceed: func(c *capped) string {
		c.offer("", manyTools(2000, ""))
		c.shown()
		if offered := strings.Count(c.sent(), `"name":"mcp__s__`); offered > 64 {
			c.t.Errorf("%d tools are offered", offered)
		}
		return c.sent()
	}},
	{page: "mcp", figures: "24 KiB", name: "long schemas", want: "mcp_search", exceed: func(c *capped) string {
		before := len(c.sent())
		c.offer("", manyTools(60, manyWords))
		c.shown()
		if grown := len(c.sent()) - before; grown > 24<<10 {
			c.t.Errorf("the request grew by %d bytes", grown)
		}
		return c.sent()
	}},

	{page: "hooks", figures: "16 KiB", name: "output", want: "16 KiB", exceed: func(c *capped) string {
		c.Configure(fmt.Sprintf("[[hooks.UserPromptSubmit]]\ncommand = \"yes from the hook | head -c %d\"", 2*c.size))
		c.shown()
		_, told, _ := strings.Cut(ParseRequest(c.sent()).String(), "from the hook")
		return c.atMost(16<<10, told)
	}},
	{page: "hooks", figures: "5 times a turn", name: "a Stop that always blocks", want: "^found 5 times", exceed: func(c *capped) string {
		c.Configure("[[hooks.Stop]]\ncommand = \"echo not yet >&2; exit 2\"")
		c.shown()
		return counted(c.sent(), "not yet")
	}},
}
