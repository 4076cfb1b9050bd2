package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

const referenceOpening = `<!-- Generated from internal/command by go run ./internal/generate. DO NOT EDIT. -->

# Commands

| A line that starts with | Is |
|---|---|
| '/' | A command. It never reaches the model or the journal. Arguments split by shell quoting, except where a table says "raw". On Windows a backslash escapes nothing. |
| '//' | A message, with one '/' dropped. |
| '!' | A shell command whose output the model sees. |
| '!!' | A shell command whose output it does not. |
| anything else | A message. It opens a turn, or steers the one that runs. '@path' and '@path:10-20' attach a file or its lines. |

Over LSP, '/name' is the command 'radian.name'. Those marked "CLI" also run as 'radian-lsp name', and those marked
"rooms" may be run by the people in a chat room.
`

// commandReference is docs/commands.md.
func commandReference(groups []command.Group) []byte {
	out := bytes.NewBufferString(strings.ReplaceAll(referenceOpening, "'", "`"))
	for _, group := range groups {
		if len(group.Commands) > 0 {
			fmt.Fprintf(out, "\n## %s\n\n| Command | What it does | While a turn runs | Notes |\n|---|---|---|---|\n", group.Name)
		}
		for _, c := range group.Commands {
			fmt.Fprintf(out, "| `%s` | %s. | %s | %s |\n", cell.Replace(c.Usage()), proseCell.Replace(c.Summary), midTurn(c.When), notes(c))
		}
	}
	return out.Bytes()
}

var (
	cell      = strings.NewReplacer("|", `\|`)
	proseCell = strings.NewReplacer("|", `\|`, "<", `\<`)
)

func midTurn(when command.When) string {
	switch when {
	case command.AtOnce:
		return "at once"
	case command.Idle:
		return string(when)
	default:
		return "at the " + string(when)
	}
}

func notes(c *command.Command) string {
	var all []string
	for _, alias := range c.Aliases {
		all = append(all, "also `/"+alias+"`")
	}
	if c.Raw {
		all = append(all, "raw")
	}
	if c.Subcommand {
		all = append(all, "CLI")
	}
	if c.Room {
		all = append(all, "rooms")
	}
	return strings.Join(all, ", ")
}

// A paletteEntry is one of contributes.commands in the extension's manifest.
type paletteEntry struct {
	// Command differs from the server's own id, which the language client registers.
	Command  string `json:"command"`
	Category string `json:"category"`
	Title    string `json:"title"`
	// Action is read by the extension, and ignored by VS Code.
	Action event.Action `json:"action"`
}

// palette has an entry for each name. One that cannot run bare starts a line in the composer.
func palette(table []*command.Command) (entries []paletteEntry) {
	for _, c := range table {
		for _, name := range c.Names() {
			action := event.Action{Label: name, Line: "/" + name}
			switch {
			case c.Glued:
				action.Line, action.Edit = action.Line+":", true
			case c.Syntax != "" && !strings.HasPrefix(c.Syntax, "["):
				action.Line, action.Edit = action.Line+" ", true
			}
			entries = append(entries, paletteEntry{"radian.slash." + name, "Radian", "/" + name + " – " + c.Summary, action})
		}
	}
	return entries
}
