package command

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

var contextCommands = []*Command{
	{Name: "btw", Syntax: "[question]", Summary: "Ask a side question that leaves no trace, or reopen the last answer", Raw: true, Run: btw},
	{Name: "context", Syntax: "[all]", Summary: "Show the size of the next request", Room: true, Complete: firstWord("all"), Run: showContext},
	{
		Name: "context-window", Syntax: "[<tokens>|auto]", Summary: "Use less than the model's whole window",
		When: TurnEnd, Follows: except(""), Complete: firstWord("auto", "32k", "64k", "128k", "200k"), Run: contextWindow,
	},
	{
		Name: "compact", Syntax: "[note]", Summary: "Summarise the history and keep the recent part",
		When: TurnEnd, Follows: except(), Raw: true, Room: true, Run: compact,
	},
}

func btw(ctx context.Context, c *Call) (event.Result, error) {
	if c.Args == "" {
		return event.Result{}, c.Session.ReopenAside()
	}
	if err := c.Session.Ready(); err != nil {
		return event.Result{}, err
	}
	question, err := c.compose(ctx, c.Args)
	if err != nil {
		return event.Result{}, err
	}
	return event.Result{}, c.Session.AskAside(question)
}

func compact(_ context.Context, c *Call) (event.Result, error) {
	if err := c.Session.Ready(); err != nil {
		return event.Result{}, err
	}
	text := ""
	if c.Session.Busy() {
		text = "The history will be compacted when this turn ends."
	}
	return sayUnless(c.Session.Compact(c.Args), text)
}

func showContext(ctx context.Context, c *Call) (event.Result, error) {
	if c.Args != "" && c.Args != "all" {
		return event.Result{}, c.Usage()
	}
	size, err := c.Session.Context(ctx)
	if err != nil {
		return event.Result{}, err
	}
	lines := []string{fmt.Sprintf("Next request: about %d tokens", size.Total)}
	if size.Window > 0 {
		lines[0] += fmt.Sprintf(" of %d (%d%%)", size.Window, 100*size.Total/size.Window)
	}
	var rows [][]string
	for _, category := range size.Categories {
		rows = append(rows, []string{"  " + category.Name, strconv.Itoa(category.Tokens)})
	}
	reported := "Reported by the provider: nothing yet"
	if size.Reported > 0 {
		reported = fmt.Sprintf("Reported by the provider: %d tokens in the last request", size.Reported)
	}
	lines = append(lines, columns(rows), reported, fmt.Sprintf("Messages: %d. Compactions: %d.", size.Messages, size.Compactions))
	if c.Args == "all" && !c.Workspace.Room {
		var cut []string
		size.Files, cut = c.Session.ContextFiles()
		lines = append(lines, fmt.Sprintf("Context files: %d", len(size.Files)))
		for _, file := range size.Files {
			lines = append(lines, "  "+file)
		}
		lines = append(lines, cut...)
	}
	return event.Result{Text: strings.Join(lines, "\n"), Data: &event.Data{Context: &size}}, nil
}

func contextWindow(ctx context.Context, c *Call) (event.Result, error) {
	wanted, ok := parseTokens(c.Args)
	switch {
	case c.Args != "" && c.Args != "auto" && !ok:
		return event.Result{}, c.Usage()
	case ok && wanted < session.LeastWindow:
		return event.Result{}, c.Usage(fmt.Sprintf("a window needs at least %d tokens", session.LeastWindow))
	}
	limit, err := c.Session.ModelWindow(ctx)
	if err == nil && c.Args != "" {
		err = c.Session.Choose(func(chosen *session.Choices) { chosen.Window = min(wanted, limit) })
		c.Session.Resize(limit)
	}
	if chosen := c.Session.Choices().Window; chosen > 0 && chosen < limit {
		return sayUnless(err, fmt.Sprintf("The context window is %d tokens, of the model's %d.", chosen, limit))
	}
	return sayUnless(err, fmt.Sprintf("The context window is %d tokens, which is the model's limit.", limit))
}

// parseTokens reads a positive count such as 50000, 50,000, 128k or 1m.
func parseTokens(text string) (int, bool) {
	text = strings.NewReplacer(",", "", "_", "", "k", "e3", "m", "e6").Replace(strings.ToLower(text))
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || !(n >= 1) {
		return 0, false
	}
	return int(min(n, math.MaxInt32)), true
}
