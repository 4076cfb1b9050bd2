package command

import (
	"cmp"
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// Input runs one line as typed in a composer. It returns once a message or a
// shell command is under way, and once a command has run.
func (cl *Client) Input(ctx context.Context, r Request, text string) (event.Result, error) {
	line := Parse(text)
	if line.Kind == CommandLine {
		return cl.Run(ctx, r, line.Name, line.Text)
	}
	c, err := cl.call(r, nil)
	switch {
	case err != nil:
	case line.Kind == MessageLine:
		err = event.Survive(func() error { return c.send(ctx, line.Text, false) })
	case line.Text == "":
		err = event.Errorf(event.CodeUsage, "usage: !<command>, or !!<command> to keep its output from the model")
	default:
		err = c.runTyped(ctx, line)
	}
	if err != nil {
		return event.Result{}, err
	}
	return event.Result{Session: c.Session.ID()}, nil
}

func (c *Call) runTyped(ctx context.Context, line Line) error {
	run := func(context.Context) error { return c.Session.RunTyped(line.Text, line.Kind == AsideShellLine) }
	if c.Session.Holding() {
		return c.follow(ctx, "", run)
	}
	return run(ctx)
}

// Run runs a command in a session.
func (cl *Client) Run(ctx context.Context, r Request, name, args string) (event.Result, error) {
	command := Find(name)
	if command == nil {
		return event.Result{}, event.Errorf(event.CodeUnknownCommand,
			"unknown command /%s; /help lists the commands, and //%s sends it as a message", name, name)
	}
	c, err := cl.call(r, command)
	if err != nil {
		return event.Result{}, err
	}
	return c.run(ctx, args)
}

// RunAlone runs a subcommand in a folder, with no session.
func (cl *Client) RunAlone(ctx context.Context, folder *workspace.Folder, command *Command, words []string) (event.Result, error) {
	c := &Call{Command: command, Client: cl, Workspace: cl.Workspace, Folder: folder}
	return c.run(ctx, command.Join(words))
}

// Session returns the session that a request names, opened if need be.
func (cl *Client) Session(r Request) (*workspace.Agent, error) {
	if r.Session != "" {
		return cl.Workspace.Resume(r.Session)
	}
	folder, err := cl.Workspace.Folder(r.Folder)
	if err != nil {
		return nil, err
	}
	return folder.Current()
}

func (cl *Client) call(r Request, command *Command) (c *Call, err error) {
	c = &Call{Request: r, Command: command, Client: cl, Workspace: cl.Workspace}
	if command != nil && command.Unopened && r.Session != "" && cl.Workspace.Agent(r.Session) == nil {
		c.Folder, err = cl.Workspace.Locate(r.Session)
		return c, err
	}
	if c.Session, err = cl.Session(r); err != nil {
		return nil, err
	}
	c.Folder, c.Request.Session = c.Session.Folder, c.Session.ID()
	cl.watch(c.Session)
	return c, nil
}

func (cl *Client) watch(agent *workspace.Agent) {
	if cl.Feed != nil {
		agent.Watch(cl.Feed)
	}
}

func (c *Call) run(ctx context.Context, args string) (result event.Result, err error) {
	if c.Args = strings.TrimSpace(args); !c.Command.Raw {
		if c.Words, err = split(c.Args); err != nil {
			return result, err
		}
	}
	if c.Command.Syntax == "" && c.Args != "" {
		return result, c.Usage()
	}
	if c.Command.When == Idle {
		if err := c.idle(); err != nil {
			return result, err
		}
	}
	run := func(ctx context.Context) (err error) {
		result, err = c.Command.Run(ctx, c)
		return err
	}
	if err := event.Survive(func() error {
		if c.follows() {
			return c.follow(ctx, c.Command.Name, run)
		}
		return run(ctx)
	}); err != nil {
		return event.Result{}, err
	}
	result.Session = cmp.Or(result.Session, c.Request.Session)
	if c.Command.Inspector && result.Data != nil && result.Data.Page != nil {
		c.Client.turnTo(c.Command, result.Data.Page)
	}
	return result, nil
}

// idle refuses the command while a turn runs, or a held message is about to open one.
func (c *Call) idle() error {
	if c.Session != nil && (c.Session.Holding() || c.Session.Busy()) {
		return event.Errorf(event.CodeBusy, "%s", cmp.Or(c.Command.Refusal, "/"+c.Command.Name+" cannot run while a turn does; wait for it or cancel it"))
	}
	return nil
}
