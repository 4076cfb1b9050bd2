// Package command is the table of slash commands and the grammar of a line. A
// command is declared once, and dispatch, help, completion, the LSP commands,
// the CLI subcommands, the room's allowlist and the reference page all come from
// that entry. The package knows no transport: a front end describes itself as a
// [Client] and draws the result.
package command

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A Command is one entry of the table.
type Command struct {
	Name    string
	Aliases []string
	// Syntax is what follows the name. A command with none takes no arguments.
	Syntax  string
	Summary string
	When    When
	// Refusal, if set, is what an Idle command says in mid-turn.
	Refusal string
	// Raw is true if the rest of the line is not split into words.
	Raw bool
	// Glued is true if the first word is joined to the name by a colon, as in
	// /skill:review. The handler gets it at the start of Args.
	Glued bool
	// Subcommand is true if `radian-lsp <name>` runs it, with no session.
	Subcommand bool
	// Unopened is true if a session that the call names is not opened for it.
	Unopened bool
	// Room is true if the humans of a room may run it.
	Room bool
	// Inspector is true if the command with no arguments is a page of the inspector.
	Inspector bool
	// Urgent is true if it jumps the line of inputs.
	Urgent bool
	// Follows, if set, is true of the arguments with which the command adds to the
	// conversation or shapes the next turn, and so waits behind a message that a
	// hook still holds. Any other use goes ahead of that message.
	Follows func(args string) bool
	// Prompts is true if such a use may bring a prompt, which a hook may hold in turn.
	Prompts bool

	// Complete offers values for the word after c.Words. The caller keeps those
	// that start with typed, so it matters only to a long list.
	Complete func(ctx context.Context, c *Call, typed string) []event.Candidate
	// Run need not set the result's Session, unless that changes.
	Run func(ctx context.Context, c *Call) (event.Result, error)
}

// When says what a command does while a turn runs.
type When string

// The rules.
const (
	// AtOnce: it acts at once. It is the zero value.
	AtOnce When = ""
	// NextRequest: it is taken at once, and the model's next request shows it.
	NextRequest When = "next request"
	// TurnEnd: it is taken at once, and takes effect when the turn ends.
	TurnEnd When = "turn's end"
	// Idle: it is refused.
	Idle When = "refused"
)

// Usage is the command as /help shows it.
func (c *Command) Usage() string {
	if c.Glued {
		return "/" + c.Name + ":" + c.Syntax
	}
	return strings.TrimSpace("/" + c.Name + " " + c.Syntax)
}

// A Group is a heading of the table.
type Group struct {
	Name     string
	Commands []*Command
}

// groups is set in init, since /help reads the table that it is part of.
var groups []Group

func init() {
	groups = []Group{
		{"Session", sessionCommands},
		{"Model", slices.Concat(modelCommands, loginCommands)},
		{"Context", slices.Concat(contextCommands, guidanceCommands)},
		{"Long work", workCommands},
		{"Review", reviewCommands},
		{"Memory", memoryCommands},
		{"Safety and tools", slices.Concat(permissionCommands, safetyCommands, extensionCommands)},
		{"Output", slices.Concat(outputCommands, themeCommands)},
	}
}

// Groups is the table by heading.
func Groups() []Group { return groups }

// Table lists every command.
func Table() (all []*Command) {
	for _, group := range groups {
		all = append(all, group.Commands...)
	}
	return all
}

// Names lists the command's name and its aliases.
func (c *Command) Names() []string { return append([]string{c.Name}, c.Aliases...) }

// Find returns the command with this name or alias, or nil.
func Find(name string) *Command {
	for _, group := range groups {
		for _, command := range group.Commands {
			if command.Name == name || slices.Contains(command.Aliases, name) {
				return command
			}
		}
	}
	return nil
}

// A Client is a front end, as commands see it.
type Client struct {
	Workspace *workspace.Workspace
	// Feed, if set, gets the events of each session that the client uses.
	Feed *event.Feed
	// Ask, if set, takes a command's questions in place of the session.
	Ask func(ctx context.Context, ask event.Ask) (*event.Answer, error)
	// HidesInput is true if a secret can be typed unseen.
	HidesInput bool
	// Stdin and Dir are set on the command line alone: `-` reads the first, and
	// relative paths start at the second.
	Stdin io.Reader
	Dir   string

	// page is the inspector's page that was shown last.
	mu   sync.Mutex
	page *Command
}

// A Request says where a line or a command goes.
type Request struct {
	// Session is an id, or empty for the folder's current session.
	Session string
	// Folder is a path, or empty for the first folder.
	Folder      string
	Attachments []Attachment
	// Admitted, if set, lets the client's next input go ahead. It may be called
	// many times, or never.
	Admitted func()
}

// A Call is one use of a command.
type Call struct {
	Request
	Command   *Command
	Client    *Client
	Workspace *workspace.Workspace
	Folder    *workspace.Folder
	// Session is nil in a subcommand, and may be for an Unopened command.
	Session *workspace.Agent
	// Args is the rest of the line, and Words the same split by shell rules
	// unless the command is Raw.
	Args  string
	Words []string
}

// Release lets later inputs go ahead of a command that is about to wait.
func (c *Call) Release() {
	if c.Admitted != nil {
		c.Admitted()
	}
}

// Ask puts a question to the user. It holds up no later input, so the caller
// checks its conditions again afterwards.
func (c *Call) Ask(ctx context.Context, ask event.Ask) (*event.Answer, error) {
	c.Release()
	switch {
	case c.Client.Ask != nil:
		return c.Client.Ask(ctx, ask)
	case c.Session != nil:
		return c.Session.Ask(ctx, ask)
	case c.Client.Feed != nil: // the call names a session that has ended
		current, err := c.Folder.Current()
		if err != nil {
			return nil, err
		}
		c.Client.watch(current)
		return current.Ask(ctx, ask)
	}
	return nil, event.ErrNobody
}

// Confirm returns nil only if the user says yes.
func (c *Call) Confirm(ctx context.Context, prompt string) error {
	answer, err := c.Ask(ctx, event.YesOrNo(prompt))
	switch {
	case event.CodeOf(err) == event.CodeUnattended && strings.Contains(c.Command.Syntax, "--yes"):
		return event.Errorf(event.CodeUnattended, "%s Nobody is here to confirm; pass --yes.", prompt)
	case event.CodeOf(err) == event.CodeUnattended:
		return event.Errorf(event.CodeUnattended, "%s Nobody is here to confirm.", prompt)
	case err == nil && !answer.Chose(event.Yes):
		return event.Errorf(event.CodeDeclined, "Cancelled; nothing was changed.")
	}
	return err
}

// Usage is the error for arguments that do not fit the syntax, after what is wrong with them.
func (c *Call) Usage(problem ...string) error {
	return event.Errorf(event.CodeUsage, "%s", strings.Join(append(problem, "usage: "+c.Command.Usage()), "\n"))
}

// Switch makes a session the current one, and returns the result that tells the client.
func (c *Call) Switch(to *workspace.Agent, text string) event.Result {
	c.Client.watch(to)
	to.MakeCurrent()
	return event.Result{Session: to.ID(), Text: text}
}

// say is a handler's return for plain text.
func say(text string) (event.Result, error) { return event.Result{Text: text}, nil }

// sayUnless is say, unless there is an error.
func sayUnless(err error, text string) (event.Result, error) {
	if err != nil {
		return event.Result{}, err
	}
	return say(text)
}

// offer turns words into candidates.
func offer(words ...string) []event.Candidate {
	candidates := make([]event.Candidate, len(words))
	for i, word := range words {
		candidates[i] = event.Candidate{Label: word, Insert: word}
	}
	return candidates
}

// firstWord completes a command's first argument from fixed words.
func firstWord(words ...string) func(context.Context, *Call, string) []event.Candidate {
	return func(_ context.Context, c *Call, _ string) []event.Candidate {
		if len(c.Words) > 0 {
			return nil
		}
		return offer(words...)
	}
}
