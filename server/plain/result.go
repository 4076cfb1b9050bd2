package plain

import (
	"cmp"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// deliver acts on the data that leads somewhere else, and reports whether that
// stands for the result's text. With toFront, the chat comes to the front in any case.
func (c *chat) deliver(data *event.Data, toFront bool) bool {
	switch data = cmp.Or(data, &event.Data{}); {
	case data.Compose != "":
		c.compose(data.Compose)
	case toFront:
		c.reveal(chatFile, true)
	}
	if path := data.Document; path != "" {
		go c.f.showDocument(&protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)}, path)
	}
	if data.Copy == "" || !c.f.can.edit {
		return false
	}
	c.sheets[outputFile].set(strings.TrimSuffix(data.Copy, "\n") + "\n")
	c.reveal(outputFile, true)
	return true
}

// announce shows a result outside the chat file: a line as a message, and more as a document.
func (c *chat) announce(result event.Result) {
	long := strings.Contains(strings.TrimSpace(result.Text), "\n") || len(rowsOf(result)) > 0
	switch {
	case long && c.f.can.edit && c.f.can.showDocument:
		c.sheets[outputFile].set(c.render(result) + "\n")
		c.reveal(outputFile, true)
	case result.Text != "":
		c.f.tell(result.Text)
	}
}

func rowsOf(result event.Result) []event.Row {
	if result.Data == nil || result.Data.Page == nil {
		return nil
	}
	return result.Data.Page.Rows
}

// render is a result as Markdown.
func (c *chat) render(result event.Result) string {
	switch text := strings.TrimSpace(result.Text); {
	case len(rowsOf(result)) > 0:
		return c.renderPage(*result.Data.Page)
	case !strings.Contains(text, "\n"):
		return remark(noticeMark, text)
	case result.Data != nil && result.Data.Changes != nil:
		return command.Fence("diff", result.Text)
	}
	return command.Fence("text", result.Text)
}

// renderPage lists a page's rows, and notes their actions for a code action on each line.
func (c *chat) renderPage(page event.Page) string {
	lines, acts := []string{"**" + oneLine(page.Title, "") + "**", ""}, false
	for _, row := range page.Rows {
		line := "- " + oneLine(row.Label, row.Detail)
		if row.Current {
			line += " (current)"
		}
		if lines = append(lines, line); len(row.Actions) > 0 {
			c.rows[line], acts = row.Actions, true
		}
	}
	if acts {
		lines = append(lines, "", "A code action on a row acts on it.")
	}
	if len(page.Tabs) > 0 {
		tabs := []string{"Pages:"}
		for _, tab := range page.Tabs {
			tabs = append(tabs, span(tab.Line))
		}
		lines = append(lines, "", strings.Join(tabs, " "))
	}
	return strings.Join(lines, "\n")
}
