package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func memoryProject(_ context.Context, m *memoryCall) (event.Result, error) {
	var lines []string
	if len(m.args) > 0 {
		if m.args[0] != "new" {
			return event.Result{}, m.usage("%q is not new", m.args[0])
		}
		id, created, err := m.view.Register()
		if err != nil {
			return event.Result{}, err
		}
		if lines = []string{"This folder already has project " + id + "."}; created {
			lines = []string{"Registered project " + id + "."}
		}
	}
	place, err := m.view.Place()
	state := place.Project
	if state == "" {
		state = "not registered; the first write does that, or /memory project new"
	} else if !place.Registered {
		state += ", that of a folder above; /memory project new gives this one its own"
	}
	lines = append(lines, "Identity key: "+place.Key, "Project: "+state)
	if others := slices.DeleteFunc(slices.Sorted(maps.Keys(place.Projects)), func(id string) bool { return id == place.Project }); len(others) > 0 {
		lines = append(lines, "Other projects:")
		for _, id := range others {
			lines = append(lines, "  "+id+"  "+projectFolders(place.Projects[id]))
		}
	}
	return report(place, err, "%s", strings.Join(lines, "\n"))
}

func projectFolders(keys []string) string {
	if len(keys) == 0 {
		return "(no folder)"
	}
	return strings.Join(keys, ", ")
}

func relinkMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	id := m.args[0]
	before, err := m.view.Relink(id)
	text := "This folder now uses project " + id + "."
	if before != "" {
		text += fmt.Sprintf(" It had %s, whose records /memory merge %s %[1]s brings along.", before, id)
	}
	return report(map[string]string{"project": id, "before": before}, err, "%s", text)
}

// confirmBetween spares the user a question about a project that does not exist.
func (m *memoryCall) confirmBetween(ctx context.Context, format string, args ...any) error {
	place, err := m.view.Place()
	if err != nil {
		return err
	}
	if err := cmp.Or(place.Check(m.args[0]), place.Check(m.args[1])); err != nil {
		return err
	}
	return m.confirm(ctx, format, args...)
}

func splitMemory(ctx context.Context, m *memoryCall) (event.Result, error) {
	from, to, ids := m.args[0], m.args[1], slices.Compact(slices.Sorted(slices.Values(m.args[2:])))
	err := m.confirmBetween(ctx, "Move %s from %s to %s?", event.Counted(len(ids), "record"), from, to)
	if err == nil {
		err = m.view.Split(from, to, ids)
	}
	return report(map[string]int{"moved": len(ids)}, err, "Moved %s from %s to %s.", event.Counted(len(ids), "record"), from, to)
}

func mergeMemory(ctx context.Context, m *memoryCall) (event.Result, error) {
	into, from := m.args[0], m.args[1]
	if err := m.confirmBetween(ctx, "Move all records and folders of %s into %s?", from, into); err != nil {
		return event.Result{}, err
	}
	merger, err := m.view.Merge(into, from)
	lines := []string{fmt.Sprintf("Merged %s into %s, with %s.", from, into, event.Counted(merger.Moved, "record"))}
	for _, c := range merger.Conflicts {
		lines = append(lines, fmt.Sprintf("Key conflict on %q: kept %s, archived %s.", c.Key, c.Kept, c.Archived))
	}
	return report(merger, err, "%s", strings.Join(lines, "\n"))
}
