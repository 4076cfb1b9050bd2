package command

import (
	"context"
	"maps"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

var permissionCommands = []*Command{
	{
		Name: "auto", Aliases: []string{"yolo"}, Syntax: "on|off", Summary: "Approve edits and commands without asking, in this session",
		Complete: firstWord("on", "off"), Run: auto,
	},
	{
		Name: "trust", Syntax: "[status|on|off|forget|list]", Summary: "Show or save whether this folder's own files are loaded",
		Subcommand: true, Complete: firstWord("status", "on", "off", "forget", "list"), Run: trust,
	},
}

func (c *Call) onOrOff() (bool, error) {
	if len(c.Words) != 1 || (c.Words[0] != "on" && c.Words[0] != "off") {
		return false, c.Usage()
	}
	return c.Words[0] == "on", nil
}

func auto(_ context.Context, c *Call) (event.Result, error) {
	on, err := c.onOrOff()
	if err != nil {
		return event.Result{}, err
	}
	if c.Session.SetAuto(on); on {
		return say("Auto is on: edits and commands no longer ask. Deny rules and the sandbox still apply.")
	}
	return say("Auto is off.")
}

func trust(_ context.Context, c *Call) (event.Result, error) {
	const later = " It takes effect at the next start."
	switch path := c.Folder.Path; c.Command.Join(c.Words) {
	case "", "status":
		return trustStatus(c.Folder, "")
	case "on":
		return sayUnless(c.Folder.SaveTrust(new(true)), "Saved: "+path+" is trusted."+later)
	case "off":
		return sayUnless(c.Folder.SaveTrust(new(false)), "Saved: "+path+" is untrusted."+later)
	case "forget":
		if err := c.Folder.SaveTrust(nil); err != nil {
			return event.Result{}, err
		}
		return trustStatus(c.Folder, "Forgot the decision for "+path+"."+later+"\n")
	case "list":
		return trustList(c.Workspace)
	}
	return event.Result{}, c.Usage()
}

func trustStatus(folder *workspace.Folder, before string) (event.Result, error) {
	decision, err := folder.Trust()
	text := before + folder.Path + ": " + decision.String()
	if before == "" && decision.Trusted != folder.Trusted() {
		text += "\nThis takes effect at the next start."
	}
	if decision.Source == workspace.Undecided {
		text += "\n" + workspace.UntrustedHint
	}
	return event.Result{Text: text, Data: &event.Data{Value: decision}}, err
}

func trustList(w *workspace.Workspace) (event.Result, error) {
	saved, err := w.SavedTrust()
	if len(saved) == 0 {
		return sayUnless(err, "No decision is saved.")
	}
	var rows [][]string
	for _, path := range slices.Sorted(maps.Keys(saved)) {
		rows = append(rows, []string{map[bool]string{true: "trusted", false: "untrusted"}[saved[path]], path})
	}
	return say(columns(rows))
}
