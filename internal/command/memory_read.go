package command

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory"
)

// memoryRows is how many records a page has. The text and the value have them all.
const memoryRows = 1000

func listMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	if len(m.args) > 0 && strings.TrimSpace(strings.Join(m.args, "")) == "" {
		return event.Result{}, m.usage("<word> is missing")
	}
	records, err := m.view.List(memory.Filter{Scope: m.scope(), Archived: m.has("--all"), Agent: m.flags["--agent"], Words: m.args})
	page := &event.Page{Name: "memory", Title: "Memory"}
	if len(records) > memoryRows {
		page.Title = fmt.Sprintf("Memory: the first %d of %d; /memory search finds the others", memoryRows, len(records))
	}
	lines := make([]string, len(records))
	for i, r := range records {
		lines[i] = memoryTags(r) + "  " + oneLine(r.Content)
		if i < memoryRows {
			page.Rows = append(page.Rows, event.Row{Label: oneLine(r.Content), Detail: memoryTags(r), Actions: memoryActions(r)})
		}
	}
	none := "No records yet. Add one with /memory add <text>."
	if len(m.Words) > 1 {
		none = "No records match."
	}
	return event.Result{Text: cmp.Or(strings.Join(lines, "\n"), none), Data: &event.Data{Page: page, Value: records}}, err
}

// oneLine is as much of a record as suits a list.
func oneLine(content string) string {
	const most = 200
	line := strings.Join(strings.Fields(content), " ")
	if len(line) > most {
		if runes := []rune(line); len(runes) > most {
			return string(runes[:most-1]) + "…"
		}
	}
	return line
}

// memoryTags names a record, and says what sets it apart.
func memoryTags(r memory.Record) string {
	tags := []string{string(r.Scope), r.Kind}
	if r.Key != "" {
		tags = append(tags, "key "+r.Key)
	}
	if r.Agent != "" {
		tags = append(tags, "agent "+r.Agent)
	}
	if !r.Verified {
		tags = append(tags, "unverified")
	}
	if r.Status == memory.Archived {
		tags = append(tags, "archived")
	}
	if r.HiddenBy != "" {
		tags = append(tags, "hidden by "+r.HiddenBy)
	}
	return fmt.Sprintf("%s  rev %d  [%s]", r.ID, r.Revision, strings.Join(tags, ", "))
}

func memoryActions(r memory.Record) []event.Action {
	at := fmt.Sprintf("--revision %d %s", r.Revision, r.ID)
	actions := []event.Action{
		{Label: "Show", Line: "/memory show " + r.ID},
		{Label: "Edit", Line: "/memory edit " + at + " -- " + quote(r.Content), Edit: true},
	}
	if !r.Verified {
		actions = append(actions, event.Action{Label: "Confirm", Line: "/memory confirm " + at})
	}
	shelve := event.Action{Label: "Archive", Line: "/memory archive " + at}
	if r.Status == memory.Archived {
		shelve = event.Action{Label: "Restore", Line: "/memory restore " + at}
	}
	return append(actions, shelve, event.Action{Label: "Forget", Line: "/memory forget " + r.ID})
}

func showMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	r, previous, err := m.view.Get(m.scope(), m.args[0])
	var text strings.Builder
	for _, field := range [][2]string{
		{"id", r.ID}, {"scope", strings.TrimSpace(string(r.Scope) + " " + r.Project)}, {"agent", r.Agent},
		{"kind", r.Kind}, {"key", r.Key}, {"hidden by", r.HiddenBy}, {"source", string(r.Source)}, {"session", r.Session},
		{"verified", fmt.Sprint(r.Verified)}, {"status", string(r.Status)}, {"revision", fmt.Sprint(r.Revision)},
		{"created", r.Created.Local().Format(time.DateTime)}, {"updated", r.Updated.Local().Format(time.DateTime)},
	} {
		if field[1] != "" {
			fmt.Fprintf(&text, "%-10s%s\n", field[0], field[1])
		}
	}
	text.WriteString("\n" + r.Content)
	// The model may overwrite its own record, and this is how a person undoes that.
	if r.Source == memory.FromAgent && previous.ID != "" && previous.Content != r.Content {
		fmt.Fprintf(&text, "\n\nRevision %d said:\n%s", previous.Revision, previous.Content)
	}
	return report(r, err, "%s", &text)
}

func memoryOverview(ctx context.Context, m *memoryCall) (event.Result, error) {
	agent, headless := m.Session, m.Workspace.Headless
	place, err := m.view.Place()
	if err == nil && agent == nil { // on the command line, describe the session that an editor would start
		agent, err = m.Folder.Current()
		headless = false
	}
	if err != nil {
		return event.Result{}, err
	}
	sum, err := agent.SummarizeMemory(ctx)
	instructions, cut := agent.ContextFiles()
	listed, automatic := cmp.Or(strings.Join(append(instructions, cut...), "\n  "), "none"), m.Folder.AutoMemory(headless)
	injected := fmt.Sprintf("%d, in about %d of %d tokens", len(sum.Injected), sum.Tokens, sum.Budget)
	if sum.Untold > 0 {
		injected += fmt.Sprintf("; %d more reach the model only by match or search", sum.Untold)
	}
	lines := []string{
		"Instruction files:\n  " + listed,
		"Project memory (" + cmp.Or(place.Project, "not registered yet") + "): " + memoryCounts(sum.Project),
		"Global memory: " + memoryCounts(sum.Global),
		"Records injected: " + injected + someIDs(sum.Injected),
		"Automatic memory: " + describeAutomatic(automatic),
		"/memory list shows the records, and /memory help what else you can do.",
	}
	value := map[string]any{"instructions": instructions, "place": place, "records": sum, "automatic": automatic}
	return report(value, err, "%s", strings.Join(lines, "\n"))
}

func someIDs(ids []string) string {
	const most = 8
	if len(ids) > most {
		return "\n  " + strings.Join(ids[:most], " ") + " … (--json has them all)"
	}
	return strings.TrimRight("\n  "+strings.Join(ids, " "), "\n ")
}

func memoryCounts(c memory.Counts) string {
	parts := []string{fmt.Sprintf("%d active", c.Active)}
	for _, part := range []struct {
		count int
		what  string
	}{{c.Unverified, "of them unverified"}, {c.Agents, "of them for subagents"}, {c.Archived, "archived"}, {c.Unpurged, "forgotten but not purged"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.what))
		}
	}
	return strings.Join(parts, ", ")
}

func describeAutomatic(scopes []memory.Scope) string {
	switch len(scopes) {
	case 0:
		return "disabled"
	case 1:
		return fmt.Sprintf("on for %s records only", scopes[0])
	}
	return "on for project and global records"
}
