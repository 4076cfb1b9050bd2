package command

import (
	"context"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// show is a handler's return for a page. Its text has the same rows, or else
// says that there are none.
func show(page event.Page, none string) (event.Result, error) {
	rows := make([][]string, len(page.Rows))
	for i, row := range page.Rows {
		rows[i] = []string{row.Label, row.Detail}
	}
	result := event.Result{Text: columns(rows), Data: &event.Data{Page: &page}}
	if len(rows) == 0 {
		result.Text = none
	}
	return result, nil
}

// columns lines up the cells of each row.
func columns(rows [][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		_, _ = table.Write([]byte(strings.TrimRight(strings.Join(cells, "\t"), "\t") + "\n"))
	}
	_ = table.Flush()
	return strings.TrimRight(text.String(), "\n")
}

func inspectorPages() []*Command {
	return slices.DeleteFunc(Table(), func(c *Command) bool { return !c.Inspector })
}

// turnTo makes a page the inspector's last, and gives it the tabs.
func (cl *Client) turnTo(command *Command, page *event.Page) {
	cl.mu.Lock()
	defer cl.mu.Unlock()
	cl.page = command
	for _, tab := range inspectorPages() {
		page.Tabs = append(page.Tabs, event.Action{Label: tab.Name, Line: "/" + tab.Name})
	}
}

// lastPage shows the inspector's page that the client saw last, or else its first.
func lastPage(ctx context.Context, c *Call) (event.Result, error) {
	c.Client.mu.Lock()
	last := c.Client.page
	c.Client.mu.Unlock()
	if last == nil {
		last = inspectorPages()[0]
	}
	return c.Client.Run(ctx, c.Request, last.Name, "")
}
