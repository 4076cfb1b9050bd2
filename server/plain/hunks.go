package plain

import (
	"context"
	"slices"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/review"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A hunkCache remembers where each open document's pending hunks were. Finding
// them takes a diff of the whole file, which a keystroke must not cost.
type hunkCache struct{ sync.Map }

type hunkKey struct{ uri, session string }

// A survey is a file's pending hunks at one moment.
type survey struct {
	hunks []event.Hunk
	// changes is the session's count, and lines the document's.
	changes, lines int
}

func (h *hunkCache) forget(uri string) {
	h.Range(func(key, _ any) bool {
		if key.(hunkKey).uri == uri {
			h.Delete(key)
		}
		return true
	})
}

// touching returns the hunks that have a line at a place, give or take some lines.
func (s survey) touching(at place, slack int) (found []event.Hunk) {
	for _, h := range s.hunks {
		// A hunk that only removes lies between two lines, and belongs to both.
		first, last := h.Line, h.Line+len(h.Added)-1
		if min(first, last)-slack <= max(at.to, at.from) && at.from <= max(first, last)+slack {
			found = append(found, h)
		}
	}
	return found
}

func (f *Front) hunkActions(ctx context.Context, params ActionParams, at place) (actions []action) {
	for _, folder := range f.Client.Workspace.Folders() {
		for _, agent := range folder.Agents() {
			if hunks := f.hunksAt(ctx, agent, params, at); len(hunks) > 0 {
				line := func(name string) order {
					return order{Do: runLine, Session: agent.ID(), Text: name + " " + hunks[0].ID}
				}
				actions = append(actions, act("Radian: keep this hunk", line("/keep")), act("Radian: revert this hunk", line("/revert")))
			}
		}
	}
	return actions
}

func (f *Front) hunksAt(ctx context.Context, agent *workspace.Agent, params ActionParams, at place) []event.Hunk {
	log := agent.Files.Review()
	if paths, _ := log.Paths(review.Pending); !slices.Contains(paths, at.path) {
		return nil
	}
	key, now := hunkKey{params.TextDocument.URI, agent.ID()}, survey{changes: agent.State().Changes, lines: at.lines}
	if value, found := f.hunks.Load(key); found && value.(survey).changes == now.changes {
		// Typing moves a hunk by about as many lines as the file has gained or lost.
		was := value.(survey)
		if len(was.touching(at, max(now.lines-was.lines, was.lines-now.lines))) == 0 && !params.invoked() {
			return nil
		}
	}
	view, err := log.View(ctx, review.Pending, at.path)
	if err != nil {
		return nil
	}
	now.hunks = view.Change(func(string) string { return "" }).Hunks
	f.hunks.Store(key, now)
	return now.touching(at, 0)
}
