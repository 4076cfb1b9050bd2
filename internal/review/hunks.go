package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A Scope picks changes.
type Scope string

// The scopes.
const (
	// Pending is what has been neither kept nor reverted.
	Pending Scope = "pending"
	// Turn is the last turn that changed a file.
	Turn Scope = "turn"
	// Session is every turn.
	Session Scope = "session"
)

// A View is the agent's changes that still stand in one file.
type View struct {
	now files.File
	// hunks revert them: their old lines are the agent's, and count in now.
	hunks []hunk
	// created is true if the agent made the file.
	created bool
	// Overwritten counts the changes that someone has changed again.
	Overwritten int
}

type hunk struct {
	files.Hunk
	id string
	// stored is its line in the text that was stored as pending.
	stored int
}

func idFor(path string, h files.Hunk) string {
	return string(idOf(fmt.Sprint(path, h))[:8])
}

// without is the file with some hunks reverted.
func (v View) without(hunks []hunk) files.File {
	patch := make([]files.Hunk, len(hunks))
	for i, h := range hunks {
		patch[i] = h.Hunk
	}
	text := files.Patch(v.now.Text, patch)
	return files.File{Path: v.now.Path, Text: text, Missing: v.now.Missing || v.created && text == ""}
}

func (v View) base() files.File { return v.without(v.hunks) }

// Path is the file's path.
func (v View) Path() string { return v.now.Path }

// Unified is the view as a unified diff, in which the file is named from dir.
func (v View) Unified(dir string) string {
	return files.Unified(files.Short(dir, v.now.Path), v.base(), v.now)
}

// Change is the view as clients draw it, with every text passed through show.
func (v View) Change(show func(string) string) event.Change {
	clean := func(text string) string { return show(strings.ToValidUTF8(text, "\uFFFD")) }
	bare := func(lines []string) []string {
		shown := make([]string, len(lines))
		for i, line := range lines {
			shown[i] = clean(strings.TrimSuffix(files.LF(line), "\n"))
		}
		return shown
	}
	change := event.Change{Path: v.now.Path, Base: clean(v.base().Text)}
	for _, h := range v.hunks {
		change.Hunks = append(change.Hunks, event.Hunk{ID: h.id, Line: h.Line + 1, Added: bare(h.Old), Removed: bare(h.New)})
	}
	return change
}

// pendingIn finds a file's pending hunks in its present text. One whose lines
// the user has changed is theirs from then on.
func (l *Log) pendingIn(s *state, now files.File) (View, error) {
	view := View{now: now}
	stored, ok := s.Pending[now.Path]
	if !ok || now.Missing {
		return view, nil
	}
	before, after, err := l.archive.sides(now.Path, stored)
	if err != nil {
		return view, err
	}
	view.created = before.Missing
	hunks := files.Diff(after.Text, before.Text)
	fates, lines := files.Carry(hunks, after.Text, now.Text)
	for i, h := range hunks {
		if fates[i] == files.Fits {
			view.hunks = append(view.hunks, hunk{files.Hunk{Line: lines[i], Old: h.Old, New: h.New}, idFor(now.Path, h), h.Line})
		}
	}
	return view, nil
}

// madeIn finds what the turns of a scope changed in a file's present text.
func (l *Log) madeIn(s *state, scope Scope, now files.File) (View, error) {
	turns, err := l.turnsIn(s, scope)
	if err != nil {
		return View{}, err
	}
	pending, err := l.pendingIn(s, now)
	if err != nil {
		return View{}, err
	}
	base, clashes, err := l.unwind(turns, now)
	view := View{now: now, created: base.Missing, Overwritten: clashes}
	ids := map[string]string{}
	for _, h := range pending.hunks {
		ids[idFor(now.Path, h.Hunk)] = h.id
	}
	for _, h := range files.Diff(now.Text, base.Text) {
		// A hunk that is pending too goes by the same id in both places.
		id, ok := ids[idFor(now.Path, h)]
		if !ok {
			id = idFor(now.Path+"\x00", h)
		}
		view.hunks = append(view.hunks, hunk{Hunk: h, id: id})
	}
	return view, err
}

func (l *Log) turnsIn(s *state, scope Scope) ([]turn, error) {
	edited := func(t turn) bool { return len(t.Edits) > 0 }
	s, err := l.back(s, func(turns []turn) bool { return scope == Turn && slices.ContainsFunc(turns, edited) })
	if err != nil {
		return nil, err
	} else if scope == Session {
		return s.Turns, nil
	}
	for i, t := range slices.Backward(s.Turns) {
		if edited(t) {
			return s.Turns[i : i+1], nil
		}
	}
	return nil, nil
}

func pathsIn(turns []turn) []string {
	var paths []string
	for _, t := range turns {
		for _, e := range t.Edits {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// load reads a file that was changed. It reports false if something other than
// a text file has taken its place.
func (l *Log) load(ctx context.Context, path string) (files.File, bool, error) {
	if resolved, err := files.Resolve("", path); err != nil || resolved != path {
		return files.File{}, false, nil
	}
	now, err := l.fs.Load(ctx, path)
	if _, notText := errors.AsType[*files.NotText](err); notText || errors.Is(err, files.ErrDirectory) {
		return now, false, nil
	}
	return now, err == nil, err
}

// View returns the changes of a scope in one file.
func (l *Log) View(ctx context.Context, scope Scope, path string) (view View, err error) {
	now, ok, err := l.load(ctx, path)
	if !ok {
		return View{}, err
	}
	err = l.look(func(s *state) (err error) {
		if scope == Pending {
			view, err = l.pendingIn(s, now)
		} else {
			view, err = l.madeIn(s, scope, now)
		}
		return err
	})
	return view, err
}

// Paths lists the files in which a scope may have changes. It reads none of them.
func (l *Log) Paths(scope Scope) (paths []string, err error) {
	err = l.look(func(s *state) error {
		if scope == Pending {
			paths = slices.Sorted(maps.Keys(s.Pending))
			return nil
		}
		turns, err := l.turnsIn(s, scope)
		paths = pathsIn(turns)
		return err
	})
	return paths, err
}

// Views returns the changes of a scope, by path.
func (l *Log) Views(ctx context.Context, scope Scope) ([]View, error) {
	paths, err := l.Paths(scope)
	var views []View
	for _, path := range paths {
		view, err := l.View(ctx, scope, path)
		if err != nil {
			return nil, err
		}
		if len(view.hunks) > 0 || view.Overwritten > 0 {
			views = append(views, view)
		}
	}
	return views, err
}
