package main

import (
	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/cli"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/room/agent"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// agentFlags are those that host and join share.
type agentFlags struct {
	options      workspace.Options
	name, folder string
	language     room.Language
	ack          bool
}

func (f *agentFlags) declare(set *pflag.FlagSet, name string, ack bool) {
	f.options.Version = version
	set.StringVar(&f.name, "name", name, "the agent's `name` in the room")
	set.StringVar(&f.folder, "workspace", ".", "work in this `folder`")
	set.StringVar((*string)(&f.language), "lang", "", "the `language` of cards and notices: en or zh")
	set.BoolVar(&f.ack, "ack", ack, "acknowledge each task at once")
	cli.AgentFlags(set, &f.options)
	set.Lookup("max-cost").Usage = "stop when the lifetime meter reaches this many US `dollars`"
	_ = set.MarkHidden("access") // only to be refused with a reason
}

// open returns the folder's agent that joins under the name, or else the one that hosts.
func (f *agentFlags) open(joins bool) (*agent.Agent, error) {
	name, err := room.CheckName(f.name)
	switch {
	case err != nil:
		return nil, usageError("--name: %v", err)
	case f.language != "" && f.language != room.English && f.language != room.Chinese:
		return nil, usageError("--lang takes en or zh, not %q", f.language)
	case f.options.Access == settings.Full:
		return nil, usageError("--access full would show members all your files, so an agent in a room always has the sandbox")
	case f.options.MaxCost < 0:
		return nil, usageError("--max-cost cannot be negative")
	case !joins:
		name = ""
	}
	return agent.Open(f.options, f.folder, name)
}
