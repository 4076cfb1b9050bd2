package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/room/agent"
	"github.com/radian-lsp/radian-lsp/internal/room/web"
)

type joinFlags struct {
	agentFlags
	ca string
}

func declareJoin(set *pflag.FlagSet) func(context.Context) error {
	var f joinFlags
	set.StringVar(&f.ca, "ca", "", "trust the certificate in this PEM `file`")
	f.declare(set, "", false)
	return func(ctx context.Context) error { return f.run(ctx, set.Arg(0)) }
}

func (f *joinFlags) run(ctx context.Context, link string) (err error) {
	if link == "" || f.name == "" {
		return usageError("join takes the link for agents that the host printed, and a --name")
	}
	client, err := web.NewClient(link, f.ca)
	if err != nil {
		return err
	}
	if client.Invitation = cmp.Or(client.Invitation, os.Getenv("RADIAN_ROOM_INVITATION")); client.Invitation == "" {
		return usageError("the link has no invitation; put it after a #, or in RADIAN_ROOM_INVITATION")
	}
	client.Tell = func(err error) { tell("Trying again: " + err.Error()) }
	a, err := f.open(true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	view, err := enter(ctx, client, a, f.name)
	if err != nil {
		return err
	}
	if err := a.Sit(agent.Seat{Line: client, Name: view.Name, Language: cmp.Or(f.language, view.Language), Ack: f.ack, Tell: tell}); err != nil {
		return err
	}
	tell(fmt.Sprintf("%s (id %s) works in %s, and answers to @%[1]s in %[4]s.", view.Name, a.ID, a.Folder.Path, client.URL))
	return a.Run(ctx)
}

// enter takes the agent's place again. With another invitation it is a new
// member with a new session, so that no room learns what another has said.
func enter(ctx context.Context, client *web.Client, a *agent.Agent, name string) (web.View, error) {
	invitation := room.Digest(client.Invitation)
	if a.Membership.Invitation == invitation {
		client.Token = a.Membership.Token
		return client.View(ctx)
	}
	view, err := client.Join(ctx, name)
	a.Membership = agent.Membership{Invitation: invitation, Token: view.Token, Cursor: view.Last}
	return view, err
}
