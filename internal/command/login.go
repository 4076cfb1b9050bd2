package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

var loginCommands = []*Command{
	{
		Name: "login", Syntax: "[<provider> | custom [<name> <protocol> <url>]]", Summary: "Check a provider's key and store it",
		Subcommand: true, Complete: completeLogin, Run: logIn,
	},
	{
		Name: "logout", Syntax: "[--yes] <provider>", Summary: "Remove a stored key",
		Subcommand: true, Complete: completeLogout, Run: logOut,
	},
}

const custom = "custom"

func completeLogin(ctx context.Context, c *Call, typed string) []event.Candidate {
	s, _ := c.Folder.Settings() // The command reports broken settings.
	return firstWord(append(c.Workspace.Models.Providers(s.Models), custom)...)(ctx, c, typed)
}

func completeLogout(ctx context.Context, c *Call, typed string) []event.Candidate {
	return firstWord(c.Workspace.Models.Logins()...)(ctx, c, typed)
}

func logIn(ctx context.Context, c *Call) (event.Result, error) {
	s, err := c.Folder.Settings()
	switch {
	case err != nil:
		return event.Result{}, err
	case len(c.Words) > 1 && (c.Words[0] != custom || len(c.Words) != 4):
		return event.Result{}, c.Usage("the key is asked for, so that it stays out of your history")
	case !c.Client.HidesInput:
		return event.Result{}, event.Errorf(event.CodeUnattended, "this editor cannot hide what you type; run `radian-lsp login` in a terminal")
	}
	login, err := c.askLogin(ctx, s.Models)
	if err != nil {
		return event.Result{}, err
	}
	doubt, err := c.Workspace.Models.LogIn(ctx, s.Models, login)
	if err != nil {
		return event.Result{}, err
	}
	c.Workspace.ModelsChanged()
	text := "Logged in to " + login.Provider + "."
	if doubt != "" {
		text += " The server gave no way to check the key (" + doubt + "), so a wrong key or address will show at the first prompt."
	}
	if p := s.Providers[login.Provider]; p.APIKeyCommand != "" || os.Getenv(p.APIKeyEnv) != "" {
		text += " The apiKeyCommand or apiKeyEnv in config.toml still comes first."
	}
	return say(fmt.Sprintf("%s `/model %s` lists its models.", text, login.Provider))
}

// askLogin asks for whatever the command's words leave open, and then for the key.
func (c *Call) askLogin(ctx context.Context, s settings.Models) (login model.Login, err error) {
	w := &wizard{ctx: ctx, call: c, given: c.Words}
	login.Provider = w.ask(event.Question, "Log in to which provider?", append(c.Workspace.Models.Providers(s), custom)...)
	hint := ""
	if login.Provider == custom {
		login.Provider = w.ask(event.Question, "A name for the provider:")
		w.check(c.Workspace.Models.CheckName(s, login.Provider))
		protocol := w.ask(event.Question, "Which protocol does it speak?", "chat", "responses", "anthropic", "gemini")
		if err := login.Protocol.UnmarshalText([]byte(protocol)); err != nil {
			w.check(c.Usage(err.Error()))
		}
		login.BaseURL = w.ask(event.Question, "Its base URL, up to the version, as in https://llm.example.com/v1:")
		hint = " (- if it needs none)"
	}
	if w.err != nil {
		return login, w.err
	}
	address, err := c.Workspace.Models.Address(s, login)
	w.check(err)
	if login.Key = w.ask(event.Secret, fmt.Sprintf("The key for %s at %s%s:", login.Provider, address, hint)); login.Key == "-" {
		login.Key = ""
	}
	return login, w.err
}

// A wizard asks one question after another, and none after the first failure.
type wizard struct {
	ctx  context.Context
	call *Call
	// given holds the answers that were typed ahead.
	given []string
	err   error
}

func (w *wizard) check(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *wizard) ask(kind event.AskKind, prompt string, choices ...string) (said string) {
	if w.err != nil {
		return ""
	}
	if len(w.given) > 0 {
		said, w.given = w.given[0], w.given[1:]
		return said
	}
	ask := event.Ask{Kind: kind, Prompt: prompt}
	if choices != nil {
		ask.Options = []event.Option{{ID: event.No, Label: "Cancel"}}
	}
	for _, choice := range choices {
		ask.Options = append(ask.Options, event.Option{ID: choice, Label: choice})
	}
	answer, err := w.call.Ask(w.ctx, ask)
	if answer != nil {
		said = strings.TrimSpace(append(answer.Selected, answer.Text)[0])
	}
	switch {
	case event.CodeOf(err) == event.CodeUnattended:
		w.check(event.Errorf(event.CodeUnattended, "nobody is here to ask; pipe the key to `radian-lsp login <provider>` or `radian-lsp login custom <name> <protocol> <url>`"))
	case err != nil:
		w.check(err)
	case said == "" || answer.Chose(event.No):
		w.check(event.Errorf(event.CodeDeclined, "Cancelled; nothing was changed."))
	}
	return said
}

func logOut(ctx context.Context, c *Call) (event.Result, error) {
	words := slices.DeleteFunc(slices.Clone(c.Words), func(word string) bool { return word == "--yes" })
	if len(words) != 1 {
		return event.Result{}, c.Usage()
	}
	provider := words[0]
	// For a provider with no login there is nothing to confirm, and LogOut says so.
	if len(words) == len(c.Words) && slices.Contains(c.Workspace.Models.Logins(), provider) {
		if err := c.Confirm(ctx, "Remove the stored login for "+provider+"?"); err != nil {
			return event.Result{}, err
		}
	}
	defer c.Workspace.ModelsChanged()
	return sayUnless(c.Workspace.Models.LogOut(provider), "Logged out of "+provider+".")
}
