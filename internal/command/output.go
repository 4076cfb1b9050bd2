package command

import (
	"context"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

var outputCommands = []*Command{
	{Name: "copy", Syntax: "[code]", Summary: "Copy the last answer, or its last code block", Complete: firstWord("code"), Run: copyAnswer},
	{Name: "help", Summary: "List the commands", Room: true, Run: help},
}

func help(_ context.Context, c *Call) (event.Result, error) {
	var sections []string
	for _, group := range groups {
		var rows [][]string
		for _, command := range group.Commands {
			if command.Room || !c.Workspace.Room {
				rows = append(rows, helpRow(command))
			}
		}
		if len(rows) > 0 {
			sections = append(sections, group.Name+"\n"+columns(rows))
		}
	}
	if !c.Workspace.Room {
		sections = append(sections, "In any line\n"+columns([][]string{
			{"  !<command>", "Run a shell command and show the model its output"},
			{"  !!<command>", "Run a shell command that the model never sees"},
			{"  @path[:10-20]", "Attach a file, or some of its lines"},
			{"  //text", "Send a message that starts with a slash"},
		}))
	}
	return say(strings.Join(sections, "\n\n"))
}

// widestUsage keeps a long syntax from pushing every summary off the screen.
// The command's own usage error has all of it.
const widestUsage = 36

func helpRow(command *Command) []string {
	usage, summary := command.Usage(), command.Summary
	if len(usage) > widestUsage {
		usage = "/" + command.Name + " …"
	}
	if len(command.Aliases) > 0 {
		summary += " (also /" + strings.Join(command.Aliases, ", /") + ")"
	}
	return []string{"  " + usage, summary}
}

func copyAnswer(_ context.Context, c *Call) (event.Result, error) {
	copied := c.Session.LastAnswer()
	switch {
	case c.Args != "" && c.Args != "code":
		return event.Result{}, c.Usage()
	case copied == "":
		return event.Result{}, event.Errorf(event.CodeNotFound, "nothing to copy: there is no finished answer yet")
	case c.Args == "code":
		if copied = lastCodeBlock(copied); copied == "" {
			return event.Result{}, event.Errorf(event.CodeNotFound, "nothing to copy: the last answer has no code block")
		}
	}
	return event.Result{Text: copied, Data: &event.Data{Copy: copied}}, nil
}

func lastCodeBlock(markdown string) (code string) {
	source := []byte(markdown)
	_ = ast.Walk(parser.New().Parse(source), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.CodeBlock); ok && block.CodeBlockKind == ast.CodeBlockKindFenced {
			code = strings.TrimSuffix(block.Value.Str(source), "\n")
		}
		return ast.WalkContinue, nil
	})
	return code
}
