package command

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory"
)

func completeMemory(_ context.Context, c *Call, typed string) []event.Candidate {
	if len(c.Words) == 0 {
		var verbs []event.Candidate
		for _, verb := range memoryVerbs {
			verbs = append(verbs, event.Candidate{Label: verb.name, Insert: verb.name, Detail: verb.usage()})
		}
		return verbs
	}
	m, _ := parseMemory(c)
	if m == nil {
		return nil
	}
	switch last := c.Words[len(c.Words)-1]; {
	case last == "--kind":
		return offer(memory.Kinds()...)
	case last == "--revision" && len(m.args) > 0:
		if r, _, err := m.view.Get(m.scope(), m.args[0]); err == nil {
			return offer(strconv.Itoa(r.Revision))
		}
		return nil
	case isFlag(last) && m.verb.takesValue(last):
		return nil
	case strings.HasPrefix(typed, "-"):
		return offer(m.verb.flagNames()...)
	}
	switch m.verb.arg(len(m.args)) {
	case "[new]":
		return offer("new")
	case "<id>", "<id>...":
		return m.completeID(typed)
	case "<project>", "<from>", "<to>", "<into>":
		return m.completeProject()
	}
	return nil
}

// completeID offers the records that the verb applies to, the latest first.
func (m *memoryCall) completeID(typed string) (candidates []event.Candidate) {
	guess := memory.Guess{Scope: m.scope(), Start: typed, Active: m.verb.name != "restore", Archived: m.verb.name != "archive"}
	if m.verb.name == "split" {
		guess.Project = m.args[0]
	}
	records, _ := m.view.Candidates(guess, mostCandidates+len(m.args))
	for _, r := range records {
		if !slices.Contains(m.args, r.ID) && len(candidates) < mostCandidates {
			candidates = append(candidates, event.Candidate{Label: r.ID, Insert: r.ID, Detail: "rev " + strconv.Itoa(r.Revision) + ": " + oneLine(r.Content)})
		}
	}
	return candidates
}

func (m *memoryCall) completeProject() (candidates []event.Candidate) {
	place, _ := m.view.Place()
	for _, id := range slices.Sorted(maps.Keys(place.Projects)) {
		if !slices.Contains(m.args, id) {
			candidates = append(candidates, event.Candidate{Label: id, Insert: id, Detail: projectFolders(place.Projects[id])})
		}
	}
	return candidates
}
