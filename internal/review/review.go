// Package review remembers what a session's file tools changed, so that it can
// be shown, kept or reverted by hunk, and undone by turn. It never changes a
// line that anyone else has changed since, and knows nothing of git, tools or
// the conversation: to it a turn is only an id.
package review

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A Log is the checkpoints of one session. It is safe for concurrent use.
type Log struct {
	fs      *files.FS
	archive archive
	changed func()

	// writing admits one change at a time, for as long as the editor takes.
	writing sync.Mutex
	// mu guards state, and the texts that it names against being pruned.
	mu    sync.Mutex
	state *state
	// volumes keeps the lists of turns that have been read, which never change.
	volumes map[textID][]turn
}

// state is what is stored. A change to it is made on a copy.
type state struct {
	// Turns holds, oldest first, the turns that have something to undo. Volumes
	// names the lists of those that came before.
	Volumes []textID `json:"volumes,omitempty"`
	Turns   []turn   `json:"turns"`
	// Pending holds, by path, the changes that are neither kept nor reverted.
	Pending map[string]change `json:"pending"`
}

type turn struct {
	ID    string `json:"id"`
	Edits []edit `json:"edits"`
	// Last is the id of the last call that made an edit.
	Last string `json:"last,omitzero"`
	// Ran is true if a shell command may have changed more than Edits.
	Ran bool `json:"ran,omitzero"`
}

type edit struct {
	Path string `json:"path"`
	change
	// Made is the outermost directory that was made for a new file.
	Made string `json:"made,omitzero"`
}

// A change names two texts. Before is empty if there was no file.
type change struct {
	Before textID `json:"before"`
	After  textID `json:"after"`
}

func (s *state) clone() *state {
	next := &state{Volumes: slices.Clone(s.Volumes), Turns: slices.Clone(s.Turns), Pending: map[string]change{}}
	maps.Copy(next.Pending, s.Pending)
	for i := range next.Turns {
		next.Turns[i].Edits = slices.Clone(next.Turns[i].Edits)
	}
	return next
}

func (l *Log) turn(s *state, id string) *turn {
	if at := slices.IndexFunc(s.Turns, func(t turn) bool { return t.ID == id }); at >= 0 {
		return &s.Turns[at]
	}
	if len(s.Turns) >= keptTurns+volumeTurns {
		l.archive.sweep(l.state)
		_ = l.archive.bind(s) // a damaged old text is no reason to refuse a new edit
	}
	s.Turns = append(s.Turns, turn{ID: id})
	return &s.Turns[len(s.Turns)-1]
}

// New returns the log of the session whose directory is store. It calls changed
// whenever the pending hunks may differ.
func New(fs *files.FS, store string, changed func()) *Log {
	return &Log{fs: fs, archive: archiveIn(store), changed: changed, volumes: map[textID][]turn{}}
}

// look runs a function that reads the state and its texts.
func (l *Log) look(read func(*state) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == nil {
		stored, err := l.archive.index().Read()
		if err != nil {
			return err
		}
		l.state = &stored
	}
	return read(l.state)
}

// update stores an altered state and then, if there is one, runs the write that
// it describes, so that no crash leaves a change without its checkpoint. If the
// write certainly failed, the state goes back.
func (l *Log) update(alter func(*state) error, write func() error) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	var old, next *state
	err := l.look(func(now *state) (err error) {
		old, next = now, now.clone()
		if err = alter(next); err == nil {
			err = l.commit(next)
		}
		if err != nil {
			l.archive.prune(next, old) // or each try on a full disk would leave a volume
		}
		return err
	})
	if err != nil {
		return err
	}
	if write != nil {
		err = write()
	}
	defer l.changed()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && !errors.Is(err, files.ErrUnconfirmed) {
		if failure := l.commit(old); failure != nil {
			return errors.Join(err, failure)
		}
		old, next = next, old
	}
	l.archive.prune(old, next)
	return err
}

func (l *Log) commit(next *state) error {
	err := l.archive.index().Write(*next)
	if err == nil {
		l.state = next
	}
	return err
}

// Write changes a file for one call of a turn. The caller holds the file's lock.
func (l *Log) Write(ctx context.Context, turnID, callID string, was files.File, text string) error {
	return l.update(func(s *state) error {
		t := l.turn(s, turnID)
		t.Last = callID
		return l.record(s, t, was, text)
	}, func() error { return l.fs.Write(ctx, was, text) })
}

// Amend counts the present text of a file as part of the last edit to it, as
// when a formatter has run on it.
func (l *Log) Amend(now files.File) error {
	return l.update(func(s *state) error {
		for i := range slices.Backward(s.Turns) {
			if last := lastEdit(s.Turns[i].Edits, now.Path); last >= 0 {
				was, err := l.archive.file(now.Path, s.Turns[i].Edits[last].After)
				if err != nil {
					return err
				}
				return l.record(s, &s.Turns[i], was, now.Text)
			}
		}
		return nil
	}, nil)
}

// lastEdit is the index of the newest edit to a file, or -1.
func lastEdit(edits []edit, path string) int {
	for i, e := range slices.Backward(edits) {
		if e.Path == path {
			return i
		}
	}
	return -1
}

// join makes one of the turn's last two edits to a file, if nobody else changed it between them.
func (t *turn) join(path string) {
	last := lastEdit(t.Edits, path)
	if earlier := lastEdit(t.Edits[:max(last, 0)], path); earlier >= 0 && t.Edits[earlier].After.sum() == t.Edits[last].Before.sum() {
		t.Edits[earlier].After = t.Edits[last].After
		t.Edits = slices.Delete(t.Edits, last, last+1)
	}
}

func (l *Log) record(s *state, t *turn, was files.File, text string) error {
	made, err := l.archive.change(was, text)
	if err != nil {
		return err
	}
	// The new edit stays apart, since a kill may yet keep it from the file.
	if last := lastEdit(t.Edits, was.Path); last >= 0 && t.Edits[last].After.sum() == made.Before {
		t.join(was.Path)
	}
	t.Edits = append(t.Edits, edit{Path: was.Path, change: made, Made: firstMissing(filepath.Dir(was.Path))})
	view, err := l.pendingIn(s, was)
	if err != nil {
		return err
	}
	return l.setPending(s, view.base(), text)
}

// firstMissing is the outermost of dir and its parents that does not exist.
func firstMissing(dir string) (missing string) {
	for ; dir != missing; missing, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
	}
	return missing
}

// setPending makes the difference from base to text all that is pending in a file.
func (l *Log) setPending(s *state, base files.File, text string) (err error) {
	if base.Text == text {
		delete(s.Pending, base.Path)
		return nil
	}
	s.Pending[base.Path], err = l.archive.change(base, text)
	return err
}

// Ran notes that a turn ran a shell command.
func (l *Log) Ran(turnID string) error {
	noted := false
	err := l.look(func(s *state) error {
		noted = slices.ContainsFunc(s.Turns, func(t turn) bool { return t.ID == turnID && t.Ran })
		return nil
	})
	if noted || err != nil {
		return err
	}
	return l.update(func(s *state) error {
		l.turn(s, turnID).Ran = true
		return nil
	}, nil)
}
