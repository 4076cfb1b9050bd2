package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/review"
)

// What /rewind can take back. The first is the default.
const rewindBoth, rewindFiles, rewindConversation = "both", "files", "conversation"

var rewindParts = []string{rewindBoth, rewindFiles, rewindConversation}

func undo(ctx context.Context, c *Call) (event.Result, error) {
	report, err := c.Session.Files.Review().Undo(c.onBehalf(ctx))
	if err == nil && report.Turns == 0 {
		err = event.Errorf(event.CodeNotFound, "nothing to undo")
	}
	c.mentionUndone(report)
	return sayUnless(err, c.describeUndone(report))
}

func (c *Call) mentionUndone(report review.Report) {
	if paths := slices.Concat(report.Restored, report.Removed); len(paths) > 0 {
		c.Session.Mention("The user undid your latest edits to " + c.shortNames(paths...) + ".")
	}
}

func (c *Call) describeUndone(report review.Report) string {
	var lines []string
	list := func(format string, paths []string) {
		if len(paths) > 0 {
			lines = append(lines, fmt.Sprintf(format, c.shortNames(paths...)))
		}
	}
	list("Restored %s.", report.Restored)
	list("Removed %s.", report.Removed)
	list("Left in place, because they have been changed since: edits to %s.", report.Left)
	if len(lines) == 0 {
		lines = append(lines, "No file had an edit to take back.")
	}
	if report.Ran {
		lines = append(lines, "A shell command ran too; what it changed cannot be undone.")
	}
	return strings.Join(lines, "\n")
}

func isMessage(item event.Item) bool { return item.Kind == event.KindUser && item.Parent == "" }

// messageRows lists the user's messages, newest first.
func messageRows(items []event.Item) (rows []event.Row) {
	for _, item := range slices.Backward(items) {
		if !isMessage(item) {
			continue
		}
		row := event.Row{Label: fmt.Sprintf("%.70s", strings.Join(strings.Fields(item.Text), " ")), Detail: item.ID}
		for _, part := range rewindParts {
			row.Actions = append(row.Actions, event.Action{Label: part, Line: "/rewind " + item.ID + " " + part})
		}
		rows = append(rows, row)
	}
	return rows
}

func completeRewind(_ context.Context, c *Call, _ string) (candidates []event.Candidate) {
	if len(c.Words) == 1 {
		return offer(rewindParts...)
	} else if len(c.Words) > 1 || c.Session == nil {
		return nil
	}
	items, _ := c.recentItems()
	for _, row := range messageRows(items) {
		candidates = append(candidates, event.Candidate{Label: row.Detail, Insert: row.Detail, Detail: row.Label})
	}
	return candidates
}

// recentItems reads back as far as a picker's worth of messages.
func (c *Call) recentItems() ([]event.Item, error) {
	messages := 0
	return c.Session.ItemsBackTo(func(item event.Item) bool {
		if isMessage(item) {
			messages++
		}
		return messages >= pickerRows
	})
}

func rewind(ctx context.Context, c *Call) (event.Result, error) {
	if len(c.Words) == 0 {
		items, err := c.recentItems()
		if err != nil {
			return event.Result{}, err
		}
		return show(event.Page{Name: "rewind", Title: "Rewind to before a message", Pick: true, Rows: messageRows(items)}, "No messages yet.")
	}
	items, err := c.Session.ItemsBackTo(func(item event.Item) bool { return item.ID == c.Words[0] })
	if err != nil {
		return event.Result{}, err
	}
	part := append(slices.Clone(c.Words), rewindBoth)[1]
	if len(c.Words) > 2 || !slices.Contains(rewindParts, part) {
		return event.Result{}, c.Usage()
	}
	at := slices.IndexFunc(items, func(item event.Item) bool { return item.ID == c.Words[0] && isMessage(item) })
	if at < 0 {
		return event.Result{}, event.Errorf(event.CodeNotFound, "this session has no message %s; /rewind lists them", c.Words[0])
	}
	later := map[string]bool{}
	for _, item := range items[at:] {
		later[item.ID] = true
	}
	since := func(id string) bool { return later[id] }

	text := "The files are as they were left."
	if part != rewindConversation {
		report, err := c.Session.Files.Review().Rewind(c.onBehalf(ctx), since)
		c.mentionUndone(report)
		if text = c.describeUndone(report); err != nil || part == rewindFiles {
			return sayUnless(err, text)
		}
	}
	result, err := c.forkBefore(items[at], since)
	if err != nil {
		return result, fmt.Errorf("%s\nThe conversation could not be rewound: %w", text, err)
	}
	result.Text += "\n" + text
	return result, nil
}

// forkBefore switches to a fork that ends just before a message.
func (c *Call) forkBefore(message event.Item, since func(id string) bool) (event.Result, error) {
	id, err := c.Folder.Fork(c.Session.ID(), message.ID)
	if err != nil {
		return event.Result{}, err
	}
	child, err := c.Workspace.Resume(id)
	if err != nil {
		return event.Result{}, err
	}
	// The fork will use the ids of the later turns again.
	edited, err := child.Files.Rewound(since)
	if err != nil {
		return event.Result{}, err
	}
	if len(edited) > 0 {
		child.Mention("These files have been edited since; read them again before you change them: " + c.shortNames(edited...) + ".")
	}
	result := c.Switch(child, fmt.Sprintf("Rewound into session %s; /resume %s goes back.", id, c.Session.ID()))
	result.Data = &event.Data{Compose: message.Text}
	return result, nil
}
