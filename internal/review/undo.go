package review

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A Report says what an undo did.
type Report struct {
	// Turns counts the turns that had anything to undo.
	Turns int
	// Restored and Removed list files. Left lists those in which some change
	// stays, because it has been changed again since.
	Restored, Removed, Left []string
	// Ran is true if a shell command ran, whose effects stay.
	Ran bool
}

// Undo takes back the last turn that edited a file or ran a command.
func (l *Log) Undo(ctx context.Context) (Report, error) {
	some := func(turns []turn) bool { return len(turns) > 0 }
	return l.undo(ctx, some, func(turns []turn) ([]turn, error) { return turns[max(0, len(turns)-1):], nil })
}

// Rewind takes back everything from some point on. since reports whether a turn
// or a call, by its id, lies after that point.
func (l *Log) Rewind(ctx context.Context, since func(id string) bool) (Report, error) {
	return l.undo(ctx, past(since), func(turns []turn) ([]turn, error) {
		for i, t := range turns {
			if since(t.ID) {
				return turns[i:], nil
			} else if since(t.Last) {
				return nil, event.Errorf(event.CodeUsage, "that message joined a running turn, and files go back by whole turns; use /rewind %s", t.ID)
			}
		}
		return nil, nil
	})
}

// Forget drops the turns that since accepts, and returns the files that they
// edited. These stay as they are, and their hunks stay pending.
func (l *Log) Forget(since func(id string) bool) (edited []string, err error) {
	err = l.update(func(s *state) error {
		if err := l.unbind(s, past(since)); err != nil {
			return err
		}
		gone := slices.DeleteFunc(slices.Clone(s.Turns), func(t turn) bool { return !since(t.ID) })
		edited, s.Turns = pathsIn(gone), slices.DeleteFunc(s.Turns, func(t turn) bool { return since(t.ID) })
		return nil
	}, nil)
	return edited, err
}

// undo can be repeated after a failure: what is already undone is passed over.
func (l *Log) undo(ctx context.Context, enough func([]turn) bool, pick func([]turn) ([]turn, error)) (report Report, err error) {
	var turns []turn
	err = l.look(func(s *state) (err error) {
		if s, err = l.back(s, enough); err == nil {
			turns, err = pick(s.Turns)
		}
		return err
	})
	if len(turns) == 0 {
		return report, err
	}
	report.Turns = len(turns)
	report.Ran = slices.ContainsFunc(turns, func(t turn) bool { return t.Ran })
	for _, path := range pathsIn(turns) {
		if err := l.undoFile(ctx, turns, path, &report); err != nil {
			return report, err
		}
	}
	removeMade(turns)
	_, err = l.Forget(func(id string) bool { return holds(turns, id) })
	return report, err
}

func holds(turns []turn, id string) bool {
	return slices.ContainsFunc(turns, func(t turn) bool { return t.ID == id })
}

func (l *Log) undoFile(ctx context.Context, turns []turn, path string, report *Report) error {
	defer l.fs.Lock(path)()
	now, ok, err := l.load(ctx, path)
	if !ok {
		report.Left = append(report.Left, path)
		return err
	}
	var was, base files.File
	var clashes int
	err = l.look(func(s *state) error {
		pending, err := l.pendingIn(s, now)
		if err != nil {
			return err
		}
		// What was kept leaves the base too, or its absence would show as a new hunk.
		if base, _, err = l.unwind(turns, pending.base()); err == nil {
			was, clashes, err = l.unwind(turns, now)
		}
		return err
	})
	if err == nil {
		err = l.restore(ctx, now, was)
	}
	if err != nil {
		return err
	}
	report.note(now, was, clashes)
	return l.update(func(s *state) error {
		if err := l.unbind(s, func(known []turn) bool { return holds(known, turns[0].ID) }); err != nil {
			return err
		}
		for i, t := range s.Turns {
			if holds(turns, t.ID) {
				s.Turns[i].Edits = slices.DeleteFunc(t.Edits, func(e edit) bool { return e.Path == path })
			}
		}
		return l.setPending(s, base, was.Text)
	}, nil)
}

func (r *Report) note(now, was files.File, clashes int) {
	if was.Missing && !now.Missing && !now.Unsaved {
		r.Removed = append(r.Removed, now.Path)
	} else if was.Text != now.Text {
		r.Restored = append(r.Restored, now.Path)
	}
	if clashes > 0 {
		r.Left = append(r.Left, now.Path)
	}
}

// unwind takes the edits of some turns out of a file, newest first. It counts
// the hunks that must stay, because someone has changed them since.
func (l *Log) unwind(turns []turn, now files.File) (was files.File, clashes int, err error) {
	was = files.File{Path: now.Path, Text: now.Text, Missing: now.Missing}
	for _, e := range slices.Backward(chain(turns, now.Path)) {
		before, after, err := l.archive.sides(now.Path, e.change)
		if slices.Contains(e.between, idOf(was.Text)) {
			after = was // the later changes were taken back, or a kill kept them from the file
		}
		switch {
		case err != nil:
			return was, clashes, err
		case was.Missing && before.Missing:
		case was.Missing, before.Missing && was.Text != after.Text:
			// It was deleted, or it is a new file that someone has since worked on.
			clashes++
		case before.Missing:
			was = before
		default:
			text, more := files.Rebase(after.Text, before.Text, was.Text)
			was.Text, clashes = text, clashes+more
		}
	}
	return was, clashes, nil
}

// A run is some changes joined into one, and the sums of the texts between them.
type run struct {
	change
	between []textID
}

// chain lists the changes to a file, joining those between which nobody else
// changed it.
func chain(turns []turn, path string) []run {
	var changes []run
	for _, t := range turns {
		for _, e := range t.Edits {
			switch last := len(changes) - 1; {
			case e.Path != path:
			case last >= 0 && changes[last].After.sum() == e.Before.sum():
				changes[last].After, changes[last].between = e.After, append(changes[last].between, e.Before.sum())
			default:
				changes = append(changes, run{change: e.change})
			}
		}
	}
	return changes
}

// removeMade removes the directories that were made for new files, if empty.
func removeMade(turns []turn) {
	for _, t := range slices.Backward(turns) {
		for _, e := range slices.Backward(t.Edits) {
			for dir := filepath.Dir(e.Path); e.Made != "" && strings.HasPrefix(dir, e.Made); dir = filepath.Dir(dir) {
				if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir || !isDir(dir) || os.Remove(dir) != nil {
					break
				}
			}
		}
	}
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
