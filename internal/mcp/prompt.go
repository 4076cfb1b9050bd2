package mcp

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Prompt is a message that a server writes for the user, on command.
type Prompt struct {
	// Name is <server>:<prompt>, as one word.
	Name, Description string

	server *server
	remote *sdk.Prompt
}

func newPrompt(s *server, remote *sdk.Prompt) Prompt {
	remote.Arguments = slices.DeleteFunc(remote.Arguments, func(a *sdk.PromptArgument) bool { return a == nil })
	return Prompt{Name: strings.Join(strings.Fields(s.name+":"+remote.Name), "-"), Description: remote.Description, server: s, remote: remote}
}

// Syntax lists the arguments, such as "<city> [state]".
func (p Prompt) Syntax() string {
	var words []string
	for _, argument := range p.remote.Arguments {
		if argument.Required {
			words = append(words, "<"+argument.Name+">")
		} else {
			words = append(words, "["+argument.Name+"]")
		}
	}
	return strings.Join(words, " ")
}

// Get asks the server for the message. Each word is name=value or else fills
// the next free argument, and the last of those takes all that remain.
func (p Prompt) Get(ctx context.Context, words []string) (string, []event.Image, error) {
	arguments, ok := p.bind(words)
	if !ok {
		return "", nil, event.Errorf(event.CodeUsage, "usage: /prompt:%s", strings.TrimSpace(p.Name+" "+p.Syntax()))
	}
	answer, err := request(ctx, p.server, func(ctx context.Context, session *sdk.ClientSession) (*sdk.GetPromptResult, error) {
		return session.GetPrompt(ctx, &sdk.GetPromptParams{Name: p.remote.Name, Arguments: arguments})
	})
	if err != nil {
		return "", nil, err
	}
	var c content
	for _, message := range answer.Messages {
		if message != nil {
			c.add(message.Content)
		}
	}
	return c.text(), c.images, nil
}

func (p Prompt) bind(words []string) (arguments map[string]string, ok bool) {
	arguments = map[string]string{}
	free := slices.Clone(p.remote.Arguments)
	var loose []string
	for _, word := range words {
		name, value, named := strings.Cut(word, "=")
		if at := slices.IndexFunc(free, func(a *sdk.PromptArgument) bool { return named && a.Name == name }); at >= 0 {
			arguments[name], free = value, slices.Delete(free, at, at+1)
		} else {
			loose = append(loose, word)
		}
	}
	for i, argument := range free {
		switch {
		case i >= len(loose) && argument.Required:
			return nil, false
		case i >= len(loose):
		case i == len(free)-1:
			arguments[argument.Name] = strings.Join(loose[i:], " ")
		default:
			arguments[argument.Name] = loose[i]
		}
	}
	return arguments, len(free) > 0 || len(loose) == 0
}
