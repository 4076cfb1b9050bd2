package server

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/server/plain"
)

const (
	commandPrefix = "radian."
	inputCommand  = "input"
)

// arguments holds the fields of event.CommandParams and event.InputParams.
type arguments struct {
	event.InputParams
	Args string `json:"args"`
}

func (s *server) executeCommand(ctx context.Context, r request) (any, error) {
	var params protocol.ExecuteCommandParams
	if err := decode(r.params, &params); err != nil {
		return nil, err
	}
	if !s.rich && plain.Serves(params.Command) {
		return nil, s.plain.Execute(ctx, params.Command, params.Arguments, r.admit)
	}
	name := strings.TrimPrefix(params.Command, commandPrefix)
	entry := command.Find(name)
	if name == params.Command || (entry == nil && name != inputCommand) {
		return nil, event.Errorf(event.CodeUnknownCommand, "unknown command %s; radian.help lists the commands", params.Command)
	}
	given, err := readArguments(entry, params.Arguments)
	if err != nil {
		return nil, err
	}
	to, err := requestFor(given.Target, given.Attachments...)
	if err != nil {
		return nil, err
	}
	to.Admitted = r.leave

	line := given.Text
	if entry != nil {
		line = "/" + name + " " + given.Args
	}
	if err := r.admit(ctx, line); err != nil {
		return nil, err
	}
	if !s.rich {
		return s.plain.Run(ctx, to, line)
	}
	return s.client.Input(ctx, to, line)
}

// admit waits for the inputs before a line, and only briefly if the line is urgent.
func (r request) admit(ctx context.Context, line string) error {
	if entry := command.Find(command.Parse(line).Name); entry != nil && entry.Urgent {
		r.waitBriefly(ctx)
		return nil
	}
	return r.wait(ctx)
}

// readArguments takes one object, or plain words. The entry is nil for radian.input.
func readArguments(entry *command.Command, values []jsontext.Value) (given arguments, err error) {
	if len(values) == 1 && values[0].Kind() != '"' && values[0].Kind() != '0' {
		err = decode(values[0], &given)
		return given, err
	}
	words := make([]string, len(values))
	for i, value := range values {
		switch value.Kind() {
		case '"':
			err = errors.Join(err, decode(value, &words[i]))
		case '0': // Helix reads its arguments as JSON, so a typed 2 is a number
			words[i] = string(value)
		default:
			return given, invalidParams(errors.New("pass one object, or plain strings"))
		}
	}
	if given.Text = strings.Join(words, " "); entry != nil {
		given.Args = entry.Join(words)
	}
	return given, err
}

// requestFor turns URIs into paths.
func requestFor(target event.Target, attachments ...event.Attachment) (to command.Request, err error) {
	to.Session = target.Session
	if target.Folder != "" {
		if to.Folder, err = pathOf(target.Folder); err != nil {
			return to, err
		}
	}
	for _, a := range attachments {
		attachment := command.Attachment{Path: a.URI, From: a.StartLine, To: a.EndLine, Text: a.Text, Image: a.Image}
		if path, err := pathOf(a.URI); err == nil {
			attachment.Path = path
		} else if a.Text == "" && a.Image == nil {
			return to, err
		}
		to.Attachments = append(to.Attachments, attachment)
	}
	return to, nil
}
