package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// The scripted model counts a token for this many bytes.
const tokenBytes = 4

// tokenLimits are those on what goes into a request.
var tokenLimits = []limit{
	{page: "settings", figures: "2000 tokens", name: "a budget for memory", want: "project", exceed: func(c *capped) string {
		c.Configure("memoryBudget = 500")
		return c.atMost(500*tokenBytes, c.recalled("project", "go on"))
	}},
	{page: "memory", figures: "2,000 tokens", name: "records at the start", want: "project", exceed: func(c *capped) string {
		return c.atMost(2000*tokenBytes, c.recalled("project", "go on"))
	}},
	{page: "memory", figures: "a twentieth", name: "a budget that the window cannot spare", want: "project", exceed: func(c *capped) string {
		c.Configure("memoryBudget = 1000000")
		return c.atMost(1_000_000/20*tokenBytes, c.recalled("project", "go on"))
	}},
	{page: "memory", figures: "a quarter", name: "global records", want: "global", exceed: func(c *capped) string {
		return c.atMost(2000/4*tokenBytes, c.recalled("global", "go on"))
	}},
	{page: "memory", figures: "up to five records", name: "records that match", want: "^found 5 times", exceed: func(c *capped) string {
		return counted(c.recalled("project", "about zebras"), "zebras")
	}},
	{page: "memory", figures: "a second budget", name: "messages that match", want: "zebras", exceed: func(c *capped) string {
		c.recalled("project", "go on")
		c.converse(100, "about zebras")
		return c.atMost(2*2000*tokenBytes, c.records())
	}},

	{page: "context", figures: "40,000 tokens", name: "a large window that fills", want: "^found 0 times.*found 1 times", exceed: func(c *capped) string {
		return c.compactionsAt(959_000) + c.compactionsAt(961_000)
	}},
	{page: "context", figures: "less than a fifth", name: "a small window that fills", want: "^found 0 times.*found 1 times", exceed: func(c *capped) string {
		c.e.Must("/context-window 100000")
		return c.compactionsAt(79_000) + c.compactionsAt(81_000)
	}},
	{page: "context", figures: "20,000 tokens", name: "what a large window keeps", want: "§", exceed: func(c *capped) string {
		return c.atMost(20_000*tokenBytes, c.kept("auto"))
	}},
	{page: "context", figures: "up to a fifth", name: "what a small window keeps", want: "§", exceed: func(c *capped) string {
		return c.atMost(40_000/5*tokenBytes, c.kept("40000"))
	}},

	{page: "models", figures: "under 8,192 tokens", name: "a small window", want: "8191 tokens.*at least 8192.*--max-model-len", exceed: func(c *capped) string {
		address := c.serve(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"data":[{"id":"small","owned_by":"vllm","max_model_len":8191}]}`)
		})
		c.Configure(fmt.Sprintf("[providers.vllm]\nbaseUrl = %q", address+"/v1"))
		return c.failure(nil, "--model", "vllm", "-p", "hello")
	}},
	{page: "models", figures: "128,000 tokens", name: "an unknown model's window", want: `window is 128\.0k`, exceed: func(c *capped) string {
		c.Configure("[providers.scripted]\nbaseUrl = \"$MODEL_URL\"")
		return c.failure(strings.NewReader(strings.Repeat("word ", 200_000)), "-p", "-")
	}},
	{page: "models", figures: "capped at 64,000", name: "the catalog's output limit", want: `"max_tokens":64000\b`, exceed: catalogRequest(1_000_000)},
	{page: "models", figures: "a quarter of the window", name: "output in a small window", want: `"max_tokens":25000\b`, exceed: catalogRequest(100_000)},
	{page: "models", figures: "at most 16 tokens", name: "a login's answer", want: `tokens":16\b`, exceed: func(c *capped) string {
		login := c.Command("login", "custom", "mine", "chat", c.Model.URL)
		login.Stdin = strings.NewReader(Key)
		must(c.t, login.Run())
		return c.sent()
	}},
}

// recalled stores far more records than any budget takes, and returns those that a new session's first message brings.
// The oldest are about zebras.
func (c *capped) recalled(scope, message string) string {
	var file strings.Builder
	for i := range 3000 {
		subject := "things"
		if i < 300 {
			subject = "zebras"
		}
		fmt.Fprintf(&file, "## fact\nOne %s record, n%d, tells of %s %s\n", scope, i, subject, strings.Repeat("-", 100))
	}
	c.e.Must("/memory import --" + scope + " " + c.Write("many.md", file.String()))
	c.e.Must("/new")
	c.e.Turn(message)
	return c.records()
}

// records returns the lines of the last request that are records.
func (c *capped) records() string {
	return strings.Join(regexp.MustCompile(`(?m)^- \[m_.*`).FindAllString(ParseRequest(c.sent()).String(), -1), "\n")
}

// compactionsAt has the provider report a size, and counts the session's compactions after one more turn.
func (c *capped) compactionsAt(tokens int) string {
	c.shown(scripted.Reply{Say: "ok", Usage: &scripted.Usage{Input: tokens, Output: 1}})
	return counted(c.shown(), "compaction done")
}

// kept compacts a long conversation in some window, and returns what is then sent of its text.
func (c *capped) kept(window string) string {
	c.converse(100, strings.Repeat("§", 2000))
	c.e.Must("/context-window " + window)
	c.e.Must("/compact")
	c.e.Settle()
	c.e.Turn("go on")
	return strings.Repeat("§", strings.Count(c.sent(), "§"))
}

// catalogRequest returns the request to a model whose answers, says the catalog, may have 128,000 tokens.
func catalogRequest(window int) func(*capped) string {
	return func(c *capped) string {
		c.Configure(fmt.Sprint("[providers.anthropic]\nbaseUrl = \"$MODEL_URL\"\napiKeyEnv = \"SCRIPTED_KEY\"\ncontextWindow = ", window))
		c.Run("--model", "anthropic/claude-opus-5", "-p", "hello")
		return c.sent()
	}
}
