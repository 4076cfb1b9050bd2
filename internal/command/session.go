package command

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
	"github.com/radian-lsp/radian-lsp/session"
)

var sessionCommands = []*Command{
	{Name: "new", Summary: "End this session and start a fresh one", When: Idle, Unopened: true, Run: newSession},
	{Name: "clear", Summary: "Stop everything and start afresh, keeping the lifetime meter", Room: true, Run: clearSession},
	{
		Name: "sessions", Syntax: "[query] | list [--json] | delete [--yes] <id>", Summary: "List or search this folder's sessions",
		Subcommand: true, Unopened: true, Complete: completeSessions, Run: sessions,
	},
	{
		Name: "resume", Syntax: "<id> [--fork]", Summary: "Make a session, or a fork of it, the current one",
		Unopened: true, Complete: completeSessions, Run: resume,
	},
	{Name: "fork", Summary: "Fork this session at its last turn boundary", When: Idle, Unopened: true, Run: fork},
	{
		Name: "export", Syntax: "[md|markdown|json] [path] [--force]", Summary: "Write the transcript to a file, with secrets redacted",
		Complete: firstWord("md", "markdown", "json"), Run: export,
	},
	{
		Name: "cancel", Syntax: "[turn|btw|shell|compact] [<turn id>]", Summary: "Stop the turn, or what runs beside it",
		Urgent: true, Complete: firstWord("turn", "btw", "shell", "compact"), Run: cancel,
	},
}

func newSession(ctx context.Context, c *Call) (event.Result, error) {
	if c.Session == nil && c.Workspace.Headless { // --resume and --continue name a session that is not open yet
		return c.Client.Run(ctx, Request{Folder: c.Folder.Path}, c.Command.Name, "")
	}
	if c.Session == nil {
		return event.Result{}, event.Errorf(event.CodeConflict, "session %s has already ended", c.Request.Session)
	}
	if jobs := c.Session.Shell.Running(); jobs > 0 {
		return event.Result{}, event.Errorf(event.CodeBusy, "/new cannot run beside %s; use /jobs kill all, or /clear", event.Counted(jobs, "background job"))
	}
	fresh, err := c.successor()
	if err != nil {
		return event.Result{}, err
	}
	c.Session.Cleared()
	fresh.Cleared()
	return c.Switch(fresh, "Started session "+fresh.ID()+"."), c.Session.End()
}

func clearSession(_ context.Context, c *Call) (event.Result, error) {
	chosen := c.Session.Choices()
	c.Session.Cleared()
	ending := c.Session.End()
	meter, _ := c.Session.Usage()
	fresh, err := c.successor()
	if err == nil {
		fresh.Cleared()
		err = fresh.SetLifetime(meter.Lifetime)
	}
	if err == nil {
		err = fresh.Choose(func(next *session.Choices) { next.Model, next.Thinking = chosen.Model, chosen.Thinking })
	}
	if err != nil {
		return event.Result{}, err
	}
	return c.Switch(fresh, "Cleared. This is session "+fresh.ID()+"."), ending
}

// successor starts the session that takes over from this one. A headless run
// ends before it gets a message, so it is stored at once for the next --continue.
func (c *Call) successor() (*workspace.Agent, error) {
	fresh, err := c.Folder.Fresh()
	if err == nil && c.Workspace.Headless && !c.Workspace.Room {
		err = fresh.Store()
	}
	return fresh, err
}

func fork(_ context.Context, c *Call) (event.Result, error) {
	child, err := c.Folder.Fork(c.Request.Session, "")
	return event.Result{
		Text: fmt.Sprintf("Forked into %s. Switch to it with /resume %[1]s", child),
		Data: &event.Data{Value: map[string]string{"id": child}},
	}, err
}

// cutFlag reports whether the words hold a flag, and returns the others.
func cutFlag(words []string, flag string) (rest []string, found bool) {
	rest = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == flag })
	return rest, len(rest) < len(words)
}

func resume(_ context.Context, c *Call) (event.Result, error) {
	words, forking := cutFlag(c.Words, "--fork")
	if len(words) != 1 {
		return event.Result{}, c.Usage()
	}
	id := words[0]
	folder, err := c.Workspace.Locate(id)
	if err == nil && forking {
		id, err = folder.Fork(id, "")
	}
	if err != nil {
		return event.Result{}, err
	}
	agent, err := c.Workspace.Resume(id)
	if err != nil {
		return event.Result{}, err
	}
	result := c.Switch(agent, "Resumed "+id+": "+agent.State().Title)
	// The session that is left frees its lock, unless it still works.
	if left := c.Session; left != nil && left != agent && left.Folder == agent.Folder && left.State().Settled() && left.Shell.Running() == 0 {
		err = left.End()
	}
	return result, err
}

// pickerRows is how many sessions a picker shows. Only those are opened, so a
// long history costs no more than a stat for each.
const pickerRows = 100

func sessions(ctx context.Context, c *Call) (event.Result, error) {
	words, asJSON := cutFlag(c.Words, "--json")
	limit := pickerRows
	switch {
	case len(words) > 0 && words[0] == "delete" && (c.Workspace.Headless || !isQuery(words[1:])):
		return deleteSession(ctx, c, words[1:])
	case len(words) > 0 && words[0] == "list":
		words, limit = words[1:], math.MaxInt
	}
	if len(words) > 0 {
		c.Release()
	}
	found, more, err := c.Folder.Sessions(words, limit)
	if err != nil {
		return event.Result{}, err
	}
	if asJSON {
		return sayJSON(found)
	}
	page := event.Page{Name: "sessions", Title: "Sessions", Pick: true}
	rows := make([][]string, len(found))
	for i, s := range found {
		row := sessionRow(s)
		page.Rows, rows[i] = append(page.Rows, row), []string{"--resume " + s.ID, s.Modified.Format("2006-01-02 15:04"), row.Label}
	}
	text := columns(rows)
	switch {
	case len(found) == 0:
		text = "No sessions found."
	case more:
		text += fmt.Sprintf("\nThese are the newest %d. Search with /sessions <query>, or see all with /sessions list.", limit)
	}
	return event.Result{Text: text, Data: &event.Data{Page: &page, Value: found}}, nil
}

// isQuery tells the rest of `/sessions delete old files` from a deletion. A
// script gets no such guess, so that a mistyped id fails.
func isQuery(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
		return strings.HasPrefix(word, "s_") || strings.HasPrefix(word, "--")
	})
}

func sessionRow(s workspace.Summary) event.Row {
	row := event.Row{
		Label: cmp.Or(s.Title, "(empty)"), Detail: s.Modified.Format("2006-01-02 15:04") + "  --resume " + s.ID, Current: s.Current,
		Actions: []event.Action{
			{Label: "Resume", Line: "/resume " + s.ID, Edit: true},
			{Label: "Open", Line: "/resume " + s.ID},
			{Label: "Fork", Line: "/resume " + s.ID + " --fork"},
			{Label: "Delete", Line: "/sessions delete " + s.ID},
		},
	}
	if s.Problem != "" {
		row.Label = "(cannot be read) " + s.Problem
	}
	return row
}

func deleteSession(ctx context.Context, c *Call, words []string) (event.Result, error) {
	words, yes := cutFlag(words, "--yes")
	if len(words) != 1 {
		return event.Result{}, c.Usage()
	}
	id := words[0]
	folder, err := c.Workspace.Locate(id)
	if err == nil && !yes {
		err = c.Confirm(ctx, "Delete session "+id+" for good?")
	}
	if err != nil {
		return event.Result{}, err
	}
	return sayUnless(folder.Delete(id), "Deleted session "+id+".")
}

func completeSessions(_ context.Context, c *Call, _ string) (candidates []event.Candidate) {
	switch {
	case c.Command.Name == "sessions" && len(c.Words) == 0:
		return offer("list", "delete")
	case c.Command.Name == "sessions" && c.Words[0] != "delete":
		return nil
	}
	found, _, _ := c.Folder.Sessions(nil, pickerRows)
	for _, s := range found {
		candidates = append(candidates, event.Candidate{Label: s.ID, Insert: s.ID, Detail: s.Title})
	}
	return candidates
}

func cancel(_ context.Context, c *Call) (event.Result, error) {
	what, words := session.Turn, c.Words
	activities := []session.Activity{session.Turn, session.Btw, session.Shell, session.Compact}
	if len(words) > 0 && slices.Contains(activities, session.Activity(words[0])) {
		what, words = session.Activity(words[0]), words[1:]
	} else if len(words) > 0 {
		return event.Result{}, c.Usage()
	}
	if len(words) > 1 {
		return event.Result{}, c.Usage()
	}
	turn := ""
	if what == session.Turn {
		turn = strings.Join(words, "")
	}
	unsaid := what == session.Turn && (turn == "" || turn == c.Session.State().Turn) && c.Session.Unsay()
	switch stopped, returned := c.Session.Cancel(what, turn); {
	case !stopped && !unsaid:
		return say("Nothing to cancel.")
	case returned != "":
		return say("Cancelled. These were not sent, and are back in the draft:\n" + returned)
	}
	return say("Cancelled.")
}
