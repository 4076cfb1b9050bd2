package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/mcp"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/session"
)

var extensionCommands = []*Command{
	{
		Name:      "mcp",
		Syntax:    "[login|logout|restart <server>]",
		Summary:   "List the MCP servers and their tools, or act on one",
		Inspector: true,
		Complete:  completeServer,
		Run:       runMCP,
	},
	{
		Name:     "prompt",
		Syntax:   "<server>:<name> [args]",
		Summary:  "Send a prompt of an MCP server as your message",
		When:     NextRequest,
		Glued:    true,
		Complete: completePrompt,
		Run:      runPrompt,
	},
	{
		Name:      "hooks",
		Summary:   "List the hooks, and whether each one's matcher compiles",
		Inspector: true,
		Run:       listHooks,
	},
}

func completeServer(_ context.Context, c *Call, _ string) (candidates []event.Candidate) {
	if len(c.Words) == 0 {
		return offer("login", "logout", "restart")
	}
	for _, server := range c.Session.Servers() {
		if len(c.Words) == 1 {
			candidates = append(candidates, event.Candidate{Label: server.Name, Insert: c.Command.Join([]string{server.Name}), Detail: string(server.State)})
		}
	}
	return candidates
}

func runMCP(ctx context.Context, c *Call) (event.Result, error) {
	if len(c.Words) != 0 && len(c.Words) != 2 {
		return event.Result{}, c.Usage()
	}
	c.Release()
	if err := c.Session.ReloadServers(ctx); err != nil {
		return event.Result{}, err
	}
	if len(c.Words) == 0 {
		return listServers(c)
	}
	name := c.Words[1]
	switch pool := c.Session.Pool(name); c.Words[0] {
	case "login":
		err := pool.Login(ctx, name, func(address string) { showLogin(c, name, address) })
		return sayUnless(c.Folder.Masked(err), "Logged in to "+name+"; its tools join the next turn.")
	case "logout":
		return sayUnless(pool.Logout(ctx, name), "Logged out of "+name+".")
	case "restart":
		return sayUnless(c.Folder.Masked(pool.Restart(ctx, name)), "Restarted "+name+".")
	}
	return event.Result{}, c.Usage()
}

func showLogin(c *Call, name, address string) {
	text := "To log in to " + name + ", open " + address
	if c.Workspace.Headless {
		// A headless run prints notices only once its command has returned.
		fmt.Fprintln(os.Stderr, text)
	} else {
		c.Session.Notice(text)
	}
}

// brief fits text that another program wrote into a row.
func (c *Call) brief(text string, most int) string {
	return guidance.OneLine(c.Folder.Mask().Hide(text), most)
}

// orUntrusted is what an empty page says.
func (c *Call) orUntrusted(none string) string {
	if c.Folder.Trusted() {
		return none
	}
	return none + " This folder's own are not loaded, because it is not trusted; see /trust."
}

func listServers(c *Call) (event.Result, error) {
	page := event.Page{Name: "mcp", Title: "MCP servers"}
	servers := c.Session.Servers()
	// One that failed has no tools, and must not be lost below those of another.
	slices.SortStableFunc(servers, func(a, b mcp.Status) int { return min(len(a.Tools), 1) - min(len(b.Tools), 1) })
	for _, server := range servers {
		page.Rows = append(page.Rows, serverRow(c, server))
		for _, offered := range server.Tools {
			page.Rows = append(page.Rows, event.Row{Label: "  " + offered.Name, Detail: c.brief(offered.Description, 100)})
		}
		for _, prompt := range server.Prompts {
			line := "/prompt:" + prompt.Name + " "
			page.Rows = append(page.Rows, event.Row{
				Label: "  " + c.brief(line+prompt.Syntax(), 100), Detail: c.brief(prompt.Description, 100),
				Actions: []event.Action{{Label: "Run", Line: line, Edit: true}},
			})
		}
	}
	return show(page, c.orUntrusted("No MCP servers. Add one under [mcpServers] in config.toml, or in .mcp.json."))
}

func serverRow(c *Call, server mcp.Status) event.Row {
	detail := string(server.State)
	if server.State == mcp.Ready {
		detail += fmt.Sprintf(", tools: %d", len(server.Tools))
	}
	if server.Target != "" {
		detail += " (" + c.brief(server.Target, 80) + ")"
	}
	if server.Problem != "" {
		detail += ": " + c.brief(server.Problem, 2000)
	}
	row := event.Row{Label: c.brief(server.Name, 100), Detail: detail}
	if server.State != mcp.Disabled {
		row.Actions = []event.Action{{Label: "Restart", Line: "/mcp " + c.Command.Join([]string{"restart", server.Name})}}
	}
	return row
}

func prompts(c *Call) (all []mcp.Prompt) {
	for _, server := range c.Session.Servers() {
		all = append(all, server.Prompts...)
	}
	return all
}

func completePrompt(_ context.Context, c *Call, _ string) (candidates []event.Candidate) {
	if c.Args != "" {
		return nil
	}
	for _, prompt := range prompts(c) {
		candidates = append(candidates, event.Candidate{Label: prompt.Name, Insert: prompt.Name, Detail: c.brief(prompt.Syntax()+" "+prompt.Description, 100)})
	}
	return candidates
}

func runPrompt(ctx context.Context, c *Call) (event.Result, error) {
	if len(c.Words) == 0 {
		return event.Result{}, c.Usage()
	}
	c.Release()
	if err := c.Session.ReloadServers(ctx); err != nil {
		return event.Result{}, err
	}
	for _, prompt := range prompts(c) {
		if prompt.Name == c.Words[0] {
			return event.Result{}, c.Folder.Masked(sendPrompt(ctx, c, prompt))
		}
	}
	return event.Result{}, event.Errorf(event.CodeNotFound, "there is no prompt %q; /mcp lists them", c.Words[0])
}

func sendPrompt(ctx context.Context, c *Call, prompt mcp.Prompt) error {
	text, images, err := prompt.Get(ctx, c.Words[1:])
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" && len(images) == 0 {
		return event.Errorf(event.CodeFailed, "the prompt %s is empty, so nothing was sent", prompt.Name)
	}
	m := session.Message{Text: cmp.Or(strings.TrimSpace(text), "See the attachment.")}
	for _, image := range images {
		m.Attached = append(m.Attached, model.Part{Kind: model.ImagePart, Image: &image})
	}
	return c.Session.Submit(ctx, m, false, c.Release)
}

func listHooks(_ context.Context, c *Call) (event.Result, error) {
	entries, err := c.Session.Hooks()
	if err != nil {
		return event.Result{}, err
	}
	page := event.Page{Name: "hooks", Title: "Hooks"}
	for _, entry := range entries {
		page.Rows = append(page.Rows, hookRow(c, entry))
	}
	return show(page, c.orUntrusted("No hooks. Add one under [hooks] in config.toml, or in .claude/settings.json."))
}

func hookRow(c *Call, entry hook.Entry) event.Row {
	var facts []string
	if entry.Compiles {
		facts = append(facts, "matcher compiles")
	}
	switch {
	case entry.Fault != "":
		facts = append(facts, "cannot run: "+entry.Fault)
	case entry.Async:
		facts = append(facts, "time-out "+entry.Timeout.String(), "async")
	default:
		facts = append(facts, "time-out "+entry.Timeout.String())
	}
	label := string(entry.Event) + " " + entry.Matcher
	if entry.If != "" {
		label += " if " + entry.If
	}
	return event.Row{
		Label:  cmp.Or(c.brief(label, 100), entry.Source),
		Detail: c.brief(fmt.Sprintf("%s (%s) %s", c.brief(entry.Command, 200), entry.Source, strings.Join(facts, "; ")), 600),
	}
}
