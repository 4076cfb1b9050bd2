package command

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

var safetyCommands = []*Command{
	{
		Name: "access", Syntax: "[workspace|full|forget]", Summary: "Show what the sandbox enforces, switch tiers, or forget what is always allowed",
		Complete: firstWord("workspace", "full", "forget"), Run: access,
	},
	{
		Name: "jobs", Syntax: "[kill <id|all>]", Summary: "List the background jobs, or stop them",
		Inspector: true, Complete: completeJobs, Run: jobs,
	},
	{Name: "tools", Summary: "List the tools that the model has", Inspector: true, Run: listTools},
	{Name: "panel", Summary: "Open the inspector on the page last used", Run: lastPage},
	{Name: "doctor", Summary: "Check the settings, the model, the sandbox and the store", Subcommand: true, Run: doctor},
}

func access(ctx context.Context, c *Call) (event.Result, error) {
	switch c.Command.Join(c.Words) {
	case "":
	case "forget":
		return sayUnless(c.Session.ForgetGrants(), "Forgot what was always allowed in "+c.Folder.Path+".")
	case "workspace":
		c.Session.SetAccess(settings.Workspace)
	case "full":
		if tier, _ := c.Session.Tier(); tier != settings.Full {
			if err := c.Confirm(ctx, "Remove the sandbox for this session? Commands could then read, change and send whatever you can."); err != nil {
				return event.Result{}, err
			}
		}
		c.Session.SetAccess(settings.Full)
	default:
		return event.Result{}, c.Usage()
	}
	return say(describeAccess(c.Session))
}

func describeAccess(agent *workspace.Agent) string {
	tier, source := agent.Tier()
	lines := []string{fmt.Sprintf("Access: %s (%s).", tier, source)}
	if tier == settings.Full {
		lines = append(lines, "Commands run without the sandbox. Deny rules still apply.")
	} else {
		lines = append(lines, workspace.Enforcement()...)
	}
	grants, err := agent.Grants()
	if err != nil {
		lines = append(lines, err.Error())
	}
	for _, grant := range grants {
		lines = append(lines, "Always allowed here: "+grant.String())
	}
	return strings.Join(lines, "\n")
}

func jobs(_ context.Context, c *Call) (event.Result, error) {
	if len(c.Words) == 0 {
		return listJobs(c.Session)
	} else if len(c.Words) != 2 || c.Words[0] != "kill" {
		return event.Result{}, c.Usage()
	}
	c.Release() // a job has two seconds to end
	stopped, err := c.Session.Shell.Kill(c.Words[1])
	if len(stopped) == 0 {
		return sayUnless(err, noJobs)
	}
	var lines []string
	for _, job := range stopped {
		lines = append(lines, fmt.Sprintf("Stopped job %d (%s).", job.ID, job.Command))
	}
	return say(strings.Join(lines, "\n"))
}

const noJobs = "No job is running."

func listJobs(agent *workspace.Agent) (event.Result, error) {
	page := event.Page{Name: "jobs", Title: "Jobs", Rows: []event.Row{}}
	for _, job := range agent.Shell.Jobs() {
		page.Rows = append(page.Rows, event.Row{
			Label:   fmt.Sprintf("%d  %s", job.ID, job.Command),
			Detail:  "running for " + time.Since(job.Started).Round(time.Second).String(),
			Actions: []event.Action{{Label: "Stop", Line: fmt.Sprintf("/jobs kill %d", job.ID), Edit: true}},
		})
	}
	return show(page, noJobs)
}

func completeJobs(_ context.Context, c *Call, _ string) []event.Candidate {
	if len(c.Words) == 0 {
		return offer("kill")
	} else if len(c.Words) > 1 || c.Words[0] != "kill" {
		return nil
	}
	candidates := offer("all")
	for _, job := range c.Session.Shell.Jobs() {
		id := strconv.Itoa(job.ID)
		candidates = append(candidates, event.Candidate{Label: id, Insert: id, Detail: job.Command})
	}
	return candidates
}

func listTools(_ context.Context, c *Call) (event.Result, error) {
	page := event.Page{Name: "tools", Title: "Tools"}
	for _, tool := range c.Session.Tools() {
		sentence, _, _ := strings.Cut(strings.Join(strings.Fields(tool.Description), " "), ". ")
		page.Rows = append(page.Rows, event.Row{Label: tool.Name, Detail: fmt.Sprintf("%.160s", strings.TrimSuffix(sentence, "."))})
	}
	return show(page, "The model has no tools.")
}

func doctor(ctx context.Context, c *Call) (event.Result, error) {
	c.Release()
	checks, healthy := c.Folder.Checks(ctx), true
	var rows [][]string
	for _, check := range checks {
		name, verdict := check.Name, "ok"
		if !check.OK {
			verdict, healthy = "FAILED", false
		}
		for _, note := range check.Notes {
			rows = append(rows, []string{name, verdict, note})
			name, verdict = "", ""
		}
	}
	if !healthy {
		return event.Result{}, event.Errorf(event.CodeFailed, "not every check passed:\n%s", columns(rows))
	}
	return event.Result{Text: columns(rows), Data: &event.Data{Value: checks}}, nil
}
