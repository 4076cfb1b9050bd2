package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/room/agent"
	"github.com/radian-lsp/radian-lsp/internal/room/lark"
	"github.com/radian-lsp/radian-lsp/internal/room/web"
)

type hostFlags struct {
	agentFlags
	web            web.Options
	lark           lark.Options
	asJSON, revoke bool
}

func declareHost(set *pflag.FlagSet) func(context.Context) error {
	var f hostFlags
	set.StringVar(&f.web.Listen, "listen", "127.0.0.1:0", "listen on this `host:port`; port 0 is the room's last one, or any")
	set.StringVar(&f.web.URL, "url", "", "the `address` that members open, if it is a name or a proxy's")
	set.StringVar(&f.web.Cert, "cert", "", "serve TLS with the certificate in this PEM `file`")
	set.StringVar(&f.web.Key, "key", "", "the PEM `file` with the certificate's key")
	set.BoolVar(&f.revoke, "revoke", false, "replace the invitations, and remove all who joined with them")
	set.BoolVar(&f.asJSON, "json", false, "print the address and the invitations as one line of JSON")
	set.StringVar(&f.lark.Domain, "lark", "", "connect the app in LARK_APP_ID and LARK_APP_SECRET to this `service`: feishu, lark or a URL")
	set.StringSliceVar(&f.lark.Users, "lark-user", nil, "take messages from this Lark user, given as `open_id=name`")
	f.declare(set, "radian", true)
	return f.run
}

func (f *hostFlags) run(ctx context.Context) (err error) {
	switch {
	case (f.web.Cert == "") != (f.web.Key == ""):
		return usageError("--cert and --key go together")
	case f.lark.Domain == "" && len(f.lark.Users) > 0:
		return usageError("--lark-user goes with --lark")
	}
	a, err := f.open(false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	r, err := room.Open(a.Folder.Workspace.Home, a.Folder.Path, cmp.Or(f.language, localLanguage()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	parts, err := f.assemble(r, a)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range parts {
		group.Go(func() error { return part(ctx) })
	}
	return group.Wait()
}

// assemble returns all that is to run, once it has printed the way in.
func (f *hostFlags) assemble(r *room.Room, a *agent.Agent) (parts []func(context.Context) error, err error) {
	if f.revoke {
		if err := r.Revoke(); err != nil {
			return nil, err
		}
	}
	member, err := r.Host(f.name)
	if err != nil {
		return nil, err
	}
	if f.lark.Domain != "" {
		f.lark.AppID, f.lark.AppSecret, f.lark.Tell = os.Getenv("LARK_APP_ID"), os.Getenv("LARK_APP_SECRET"), tell
		_ = os.Unsetenv("LARK_APP_SECRET") // no child needs it
		bridge, err := lark.New(r, f.lark)
		if err != nil {
			return nil, err
		}
		parts = append(parts, bridge.Run)
	}
	f.web.Tell = tell
	server, err := web.Listen(r, f.web)
	if err != nil {
		return nil, err
	}
	if last, _ := r.Last(); a.Membership.Session == "" || a.Membership.Cursor > last {
		a.Membership.Cursor = last // its files or the room's were removed, and old orders must not run again
	}
	if err := a.Sit(agent.Seat{Line: ownLine{r, member}, Name: member.Name, Language: r.Language, Ack: f.ack, Tell: tell}); err != nil {
		return nil, err
	}
	tell(fmt.Sprintf("%s (id %s) works in %s.", member.Name, a.ID, a.Folder.Path))
	if server.Exposed {
		tell("Warning: with no --cert, anyone on the network can read the room's messages and tokens.")
	}
	return append(parts, server.Serve, a.Run), f.announce(r, server)
}

func (f *hostFlags) announce(r *room.Room, server *web.Server) error {
	if !f.asJSON {
		_, err := fmt.Printf("People open:  %s\nAgents run:   radian-room join '%s' --name NAME\n", server.Link(room.Human), server.Link(room.Agent))
		return err
	}
	line, err := json.Marshal(struct {
		URL   string `json:"url"`
		Human string `json:"human"`
		Agent string `json:"agent"`
	}{server.URL.String(), r.Invitation(room.Human), r.Invitation(room.Agent)})
	if err == nil {
		_, err = fmt.Printf("%s\n", line)
	}
	return err
}

func localLanguage() room.Language {
	if strings.HasPrefix(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), "zh") {
		return room.Chinese
	}
	return room.English
}

// ownLine joins the host's agent to the room in the same process.
type ownLine struct {
	*room.Room
	member *room.Member
}

func (l ownLine) Post(_ context.Context, d room.Draft) (int, error) { return l.Room.Post(l.member, d) }
