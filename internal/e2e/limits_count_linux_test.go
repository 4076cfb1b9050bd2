package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// countLimits are those on how many of a thing are listed, searched or run.
var countLimits = []limit{
	{page: "sessions", figures: "newest 100", name: "the list", want: "^found 100 times.*the newest 100.*found 301 times", exceed: func(c *capped) string {
		for range 300 {
			c.e.Must("/fork")
		}
		return counted(c.e.Must("/sessions").Text, "--resume") + counted(c.e.Must("/sessions list").Text, "--resume")
	}},
	{page: "sessions", figures: "two turns in a row", name: "a goal that repeats itself", want: "paused.* 3/30 turns", exceed: func(c *capped) string {
		c.e.Must("/goal never met")
		c.e.Settle()
		defer c.e.Must("/goal drop")
		return c.e.Must("/goal").Text
	}},
	{page: "editing", figures: "the last 100", name: "messages to rewind to", want: "^found 100 times", exceed: func(c *capped) string {
		c.converse(300, "")
		c.e.Must("/compact")
		c.e.Settle()
		return counted(c.e.Must("/rewind").Text, `number 2\d\d\b`)
	}},
	{page: "instructions", figures: "50,000 names", name: "the search for nested files",
		want: "^found 2 times.*ended after 50000 names.*found 2 times.*ended after 50000 names", exceed: func(c *capped) string {
			c.Write("a/b/c/AGENTS.md", "too deep")
			for dir, names := range map[string]int{"a": 1000, "a/b": 49_000} {
				first := c.Write(dir+"/AGENTS.md", "nested")
				for i := range names {
					must(c.t, os.Link(first, fmt.Sprint(first, i)))
				}
			}
			return counted(c.e.Must("/memory").Text, "AGENTS.md is not") + counted(c.e.Must("/context all").Text, "AGENTS.md is not")
		}},
	{page: "any-editor", figures: "newest 200 items", name: "a long session", want: "^found 99 times.*the newest part.*number 200 ", exceed: func(c *capped) string {
		c.converse(299, "again")
		c.shown(scripted.Reply{Say: lastWord})
		return counted(c.chatFile("/resume "+c.e.Session+" --fork"), `number \d+`)
	}},
	{page: "any-editor", figures: "72 columns", name: "a long paragraph", want: "^found 0 times.*\n[a ]{71,72}\n", exceed: func(c *capped) string {
		return counted(c.chatFile("go on", scripted.Reply{Chunks: []string{strings.Repeat("a ", mib/2), lastWord}}), `[a ]{73}`)
	}},

	{page: "safety", figures: "2,000 shallowest directories", name: "directories to search", want: "^found 1 times.*d1998 is fixed", exceed: func(c *capped) string {
		for i := range 5000 {
			must(c.t, os.Mkdir(filepath.Join(c.Project, fmt.Sprintf("d%04d", i)), 0o755))
		}
		// The folder itself is the first.
		return c.fixedRepositories("d1998", "d1999", "d4999")
	}},
	{page: "safety", figures: "100 repositories", name: "nested repositories", want: "^found 100 times.*r099 is fixed", exceed: func(c *capped) string {
		var names []string
		for i := range 130 {
			// They lie at two depths, so that a level which is counted twice shows.
			names = append(names, fmt.Sprintf("%sr%03d", strings.Repeat("deeper/", i/65), i))
		}
		return c.fixedRepositories(names...)
	}},

	{page: "hooks", figures: "16 such hooks", name: "async hooks", want: "^found 16 times.*found 50 times", exceed: func(c *capped) string {
		c.Configure("[[hooks.PostToolUse]]\nasync = true\ncommand = \"echo started >>log; flock -s gate true\"")
		gate, log := c.lock(c.Write("gate", "")), c.Write("log", "")
		defer gate.Close()
		started := func(least int) (text string) {
			Eventually(c.t, "the hooks", func() bool {
				data, _ := os.ReadFile(log)
				text = string(data)
				return strings.Count(text, "\n") >= least
			})
			return counted(text, "started")
		}
		c.results(repeated(50, "read", Object{"path": "gate"})...)
		started(16)
		c.shown()
		atOnce := started(16)
		must(c.t, gate.Close())
		return atOnce + started(50)
	}},
	{page: "hooks", figures: "5 times between two messages", name: "a hook that always wakes", want: "^found 5 times", exceed: func(c *capped) string {
		c.Configure("[[hooks.Stop]]\nasyncRewake = true\ncommand = \"printf 'not %s' yet >&2; exit 2\"")
		c.e.Must("go on")
		c.e.Await("the limit", func(_ *Screen, p *Panel) bool { return strings.Contains(p.Transcript(), "which is the limit") })
		return counted(c.sent(), "not yet")
	}},

	{page: "models", figures: "`retries` | 4", name: "a provider that always fails", want: "^found 4 times.*notice error", exceed: func(c *capped) string {
		for range 5 {
			c.Model.Add(scripted.Reply{Status: 503, Body: "busy", Headers: map[string]string{"Retry-After": "0.01"}})
		}
		return counted(c.shown(), `retry \d of 4`)
	}},
	{page: "models", figures: "64 KiB", name: "what a key's command prints", want: "apiKeyCommand.*64 KiB.*apiKeyCommand.*complaint", exceed: func(c *capped) string {
		return c.askOnce(c.Model.URL, `apiKeyCommand = "yes key"`) +
			c.askOnce(c.Model.URL, fmt.Sprintf(`apiKeyCommand = "yes complaint | head -c %d >&2; false"`, 2*c.size))
	}},

	{page: "memory", figures: "2,000,000 records", name: "records in an import", want: "3000000 records, and the limit is 2000000", exceed: func(c *capped) string {
		c.Write("many.md", strings.Repeat("## fact\nx\n", 3_000_000))
		return c.refusal("/memory import many.md")
	}},
}

// converse sends numbered messages that end in some text.
func (c *capped) converse(count int, text string) {
	for i := range count {
		c.e.Turn(fmt.Sprint("number ", i, " ", text))
	}
}

// lastWord ends an answer that a case waits for in the chat file.
const lastWord = "Done."

// chatFile sends a line from an editor with no plugin, and returns the file once it shows lastWord.
func (c *capped) chatFile(line string, replies ...scripted.Reply) string {
	c.Model.Add(replies...)
	b := startBare(c.World, nil)
	defer b.Stop()
	must(c.t, b.execute("radian.chat", nil))
	b.typeIn(line)
	must(c.t, b.execute("radian.send", nil))
	shows := func() bool { return strings.Contains(b.text("chat"), lastWord) }
	c.sitOut(shows)
	Eventually(c.t, "the answer in the chat file", shows)
	return b.text("chat")
}

// fixedRepositories makes nested repositories, and counts those that the search has found, whose
// config a command can thus not change. Found or not, none may take a hook.
func (c *capped) fixedRepositories(names ...string) string {
	for _, name := range names {
		c.Write(name+"/.git/HEAD", "ref: refs/heads/main\n")
		c.Write(name+"/.git/config", "[core]\n\trepositoryformatversion = 0\n")
		for _, dir := range []string{"objects", "refs", "hooks"} {
			must(c.t, os.Mkdir(filepath.Join(c.Project, name, ".git", dir), 0o755))
		}
	}
	told := c.result("shell", Object{"command": "for r in " + strings.Join(names, " ") + `; do
		git -C $r config user.name ada || echo $r is fixed; echo true >$r/.git/hooks/pre-commit; done 2>/dev/null`})
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(c.Project, name, ".git/hooks/pre-commit")); err == nil {
			c.t.Errorf("a command wrote a hook in %s", name)
		}
	}
	return counted(told, `\d is fixed`)
}
