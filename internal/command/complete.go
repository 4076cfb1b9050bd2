package command

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// mostCandidates bounds a completion.
const mostCandidates = 200

// Complete offers ways to go on with a line that is typed up to the cursor.
func (cl *Client) Complete(ctx context.Context, r Request, text string) (event.Completion, error) {
	start := 0
	if space := strings.LastIndexFunc(text, unicode.IsSpace); space >= 0 {
		_, size := utf8.DecodeRuneInString(text[space:])
		start = space + size
	}
	completion := event.Completion{Start: len(utf16.Encode([]rune(text[:start])))}
	line, typed := Parse(text), text[start:]
	c, err := cl.call(r, nil)
	if err != nil {
		return completion, err
	}
	var candidates []event.Candidate
	switch {
	case line.Kind == ShellLine || line.Kind == AsideShellLine:
	case strings.HasPrefix(typed, "@"):
		completion.Items = c.completePath(ctx, typed[1:])
	case line.Kind != CommandLine:
	case strings.TrimSpace(text[:start]) == "":
		candidates = c.completeName(ctx, typed)
	default:
		candidates = c.completeWord(ctx, Parse(text[:start]), typed)
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(strings.ToLower(candidate.Insert), strings.ToLower(typed)) && len(completion.Items) < mostCandidates {
			completion.Items = append(completion.Items, candidate)
		}
	}
	return completion, nil
}

// CompleteAlone offers values for the next word of a subcommand.
func (cl *Client) CompleteAlone(ctx context.Context, folder *workspace.Folder, command *Command, words []string, typed string) []event.Candidate {
	if command.Complete == nil {
		return nil
	}
	return command.Complete(ctx, &Call{Command: command, Client: cl, Workspace: cl.Workspace, Folder: folder, Args: command.Join(words), Words: words}, typed)
}

func (c *Call) completePath(ctx context.Context, typed string) (candidates []event.Candidate) {
	for _, path := range c.Workspace.Files.Complete(ctx, c.Folder.Path, strings.TrimPrefix(typed, `"`), mostCandidates) {
		insert := "@" + path
		if strings.ContainsFunc(path, unicode.IsSpace) {
			insert = `@"` + path + `"`
		}
		candidates = append(candidates, event.Candidate{Label: path, Insert: insert})
	}
	return candidates
}

func (c *Call) completeName(ctx context.Context, typed string) (candidates []event.Candidate) {
	for _, command := range Table() {
		if !command.Glued {
			for _, name := range command.Names() {
				candidates = append(candidates, event.Candidate{Label: "/" + name, Insert: "/" + name, Detail: command.Summary})
			}
			continue
		}
		head := "/" + command.Name + ":"
		if c.Command = command; strings.HasPrefix(head, typed) || strings.HasPrefix(typed, head) {
			for _, glued := range command.Complete(ctx, c, typed[min(len(typed), len(head)):]) {
				candidates = append(candidates, event.Candidate{Label: head + glued.Label, Insert: head + glued.Insert, Detail: glued.Detail})
			}
		}
	}
	return candidates
}

func (c *Call) completeWord(ctx context.Context, before Line, typed string) []event.Candidate {
	words, err := split(before.Text)
	if c.Command = Find(before.Name); err != nil || c.Command == nil || c.Command.Complete == nil {
		return nil
	}
	c.Args, c.Words = before.Text, words
	return c.Command.Complete(ctx, c, typed)
}
