package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/review"
)

var reviewCommands = []*Command{
	{
		Name: "diff", Syntax: "[turn|session|pending]",
		Summary:  "Show what the last turn or the session changed, or the hunks still to review",
		Complete: firstWord(string(review.Turn), string(review.Session), string(review.Pending)), Run: diff,
	},
	{
		Name: "keep", Syntax: "<hunk|path|all>",
		Summary:  "Take hunks off the list to review",
		Complete: completeHunks, Run: keepHunks,
	},
	{
		Name: "revert", Syntax: "<hunk|path|all>",
		Summary:  "Put back what hunks replaced",
		Complete: completeHunks, Run: revertHunks,
	},
	{Name: "undo", Summary: "Revert the files of the last turn", When: Idle, Run: undo},
	{
		Name: "rewind", Syntax: "[<message> [files|conversation|both]]",
		Summary: "Take the files, the conversation or both back to before an earlier message", When: Idle,
		Complete: completeRewind, Run: rewind,
	},
}

var scopes = []review.Scope{review.Pending, review.Turn, review.Session}

func diff(ctx context.Context, c *Call) (event.Result, error) {
	scope := review.Turn
	if len(c.Words) > 0 {
		scope = review.Scope(c.Words[0])
	}
	if len(c.Words) > 1 || !slices.Contains(scopes, scope) {
		return event.Result{}, c.Usage()
	}
	views, changes, err := c.changes(ctx, scope)
	if err != nil {
		return event.Result{}, err
	}
	// Programs that read a diff pass over the lines before its first header.
	var head, body strings.Builder
	if scope == review.Pending {
		for _, hunk := range c.hunkCandidates(changes) {
			fmt.Fprintf(&head, "# %s %s\n", hunk.Label, hunk.Detail)
		}
	}
	for _, view := range views {
		if view.Overwritten > 0 {
			fmt.Fprintf(&head, "# %s: lines that have been changed again since are left out\n", c.shortNames(view.Path()))
		}
		body.WriteString(view.Unified(c.Folder.Path))
	}
	text := c.Folder.Mask().Hide(head.String() + body.String())
	if text == "" {
		text = "No changes."
	}
	return event.Result{Text: text, Data: &event.Data{Changes: changes}}, nil
}

func (c *Call) changes(ctx context.Context, scope review.Scope) ([]review.View, []event.Change, error) {
	views, err := c.Session.Files.Review().Views(c.onBehalf(ctx), scope)
	changes := []event.Change{}
	for _, view := range views {
		if change := view.Change(c.Folder.Mask().Hide); len(change.Hunks) > 0 {
			changes = append(changes, change)
		}
	}
	return views, changes, err
}

// onBehalf names the session in the requests that go to the editor.
func (c *Call) onBehalf(ctx context.Context) context.Context { return files.For(ctx, c.Session.ID()) }

func (c *Call) shortNames(paths ...string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = files.Short(c.Folder.Path, path)
	}
	return strings.Join(names, ", ")
}

func (c *Call) hunkCandidates(changes []event.Change) (candidates []event.Candidate) {
	for _, change := range changes {
		for _, h := range change.Hunks {
			detail := fmt.Sprintf("%s:%d +%d -%d", c.shortNames(change.Path), h.Line, len(h.Added), len(h.Removed))
			candidates = append(candidates, event.Candidate{Label: h.ID, Insert: h.ID, Detail: detail})
		}
	}
	return candidates
}

func completeHunks(ctx context.Context, c *Call, _ string) []event.Candidate {
	if len(c.Words) > 0 || c.Session == nil {
		return nil
	}
	_, changes, _ := c.changes(ctx, review.Pending)
	candidates := offer("all")
	for _, change := range changes {
		name := c.shortNames(change.Path)
		candidates = append(candidates, event.Candidate{Label: name, Insert: c.Command.Join([]string{name})})
	}
	return append(candidates, c.hunkCandidates(changes)...)
}

// pickHunks reads the argument of /keep and /revert.
func (c *Call) pickHunks() (review.Pick, error) {
	if len(c.Words) != 1 {
		return nil, c.Usage()
	}
	word := c.Words[0]
	named, _ := files.Resolve(c.Folder.Path, word)
	return func(path, id string) bool { return word == "all" || word == id || named == path }, nil
}

func keepHunks(ctx context.Context, c *Call) (event.Result, error) {
	pick, err := c.pickHunks()
	if err != nil {
		return event.Result{}, err
	}
	kept, err := c.Session.Files.Review().Keep(c.onBehalf(ctx), pick)
	if err != nil {
		return event.Result{}, err
	}
	return c.settled(ctx, "Kept", kept)
}

func revertHunks(ctx context.Context, c *Call) (event.Result, error) {
	pick, err := c.pickHunks()
	if err != nil {
		return event.Result{}, err
	}
	log := c.Session.Files.Review()
	reverted, err := log.Revert(c.onBehalf(ctx), review.Pending, pick)
	// A hunk that was kept is reverted only by its id, from the diff of a turn or the session.
	for _, scope := range scopes[1:] {
		if len(reverted) == 0 && err == nil {
			reverted, err = log.Revert(c.onBehalf(ctx), scope, func(_, id string) bool { return id == c.Words[0] })
		}
	}
	if len(reverted) > 0 {
		c.Session.Mention("The user reverted some of your edits to " + c.shortNames(slices.Compact(slices.Clone(reverted))...) + ".")
	}
	if err != nil {
		return event.Result{}, err
	}
	return c.settled(ctx, "Reverted", reverted)
}

// settled is the result of /keep and /revert, given the path of each hunk that they took.
func (c *Call) settled(ctx context.Context, verb string, paths []string) (event.Result, error) {
	if len(paths) == 0 && c.Words[0] != "all" {
		return event.Result{}, event.Errorf(event.CodeNotFound,
			"%s is not a pending hunk or a file with one; it may have been changed since. /diff pending lists them", c.Words[0])
	}
	_, changes, err := c.changes(ctx, review.Pending)
	text := fmt.Sprintf("%s %s; %d left to review.", verb, event.Counted(len(paths), "hunk"), len(c.hunkCandidates(changes)))
	return event.Result{Text: text, Data: &event.Data{Changes: changes}}, err
}
