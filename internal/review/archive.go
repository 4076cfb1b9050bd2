package review

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// format is the version of an archive, which its index states for all of it.
const format = 1

// An archive is a directory that holds index.json, and each text that the index
// names in texts/, under its SHA-256. A text is never changed once written.
type archive string

func archiveIn(store string) archive { return archive(filepath.Join(store, "checkpoints")) }

// A textID is the SHA-256 of a text, in hexadecimal.
type textID string

func idOf(text string) textID {
	sum := sha256.Sum256([]byte(text))
	return textID(hex.EncodeToString(sum[:]))
}

func (a archive) index() store.File[state] {
	return store.File[state]{Path: filepath.Join(string(a), "index.json"), Version: format}
}

func (a archive) path(id textID) string {
	return filepath.Join(string(a), "texts", filepath.Base(string(id)))
}

func (a archive) put(text string) (textID, error) {
	id := idOf(text)
	if _, err := os.Stat(a.path(id)); err == nil {
		return id, nil
	}
	return id, store.Write(a.path(id), []byte(text))
}

func (a archive) change(before files.File, after string) (c change, err error) {
	if !before.Missing {
		if c.Before, err = a.put(before.Text); err != nil {
			return c, err
		}
	}
	c.After, err = a.put(after)
	return c, err
}

// file is the file at path as it was when it had a text.
func (a archive) file(path string, id textID) (files.File, error) {
	if id == "" {
		return files.File{Path: path, Missing: true}, nil
	}
	data, err := os.ReadFile(a.path(id))
	if err != nil || idOf(string(data)) != id {
		return files.File{}, event.Errorf(event.CodeDamaged,
			"the checkpoint of %s is damaged or missing (%s); remove %s to go on without this session's checkpoints", path, a.path(id), a)
	}
	return files.File{Path: path, Text: string(data)}, nil
}

func (a archive) sides(path string, c change) (before, after files.File, err error) {
	if before, err = a.file(path, c.Before); err == nil {
		after, err = a.file(path, c.After)
	}
	return before, after, err
}

// texts yields the texts that a state names, some more than once.
func (s *state) texts() iter.Seq[textID] {
	return func(yield func(textID) bool) {
		both := func(c change) bool { return (c.Before == "" || yield(c.Before)) && yield(c.After) }
		for _, t := range s.Turns {
			for _, e := range t.Edits {
				if !both(e.change) {
					return
				}
			}
		}
		for _, c := range s.Pending {
			if !both(c) {
				return
			}
		}
	}
}

// prune removes the texts that only the older state needed. One that stays
// behind costs nothing but space.
func (a archive) prune(old, next *state) {
	needed := map[textID]bool{}
	for id := range next.texts() {
		needed[id] = true
	}
	for id := range old.texts() {
		if !needed[id] {
			_ = os.Remove(a.path(id))
		}
	}
}

// Copy gives a fork checkpoints of its own. It takes the sessions' directories.
func Copy(parent, fork string) error {
	l, to := &Log{archive: archiveIn(parent)}, archiveIn(fork)
	if err := copyFile(readsPath(l.archive), readsPath(to)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return l.look(func(s *state) error {
		if len(s.Turns)+len(s.Pending) == 0 {
			return nil
		}
		if err := os.MkdirAll(filepath.Join(string(to), "texts"), 0o700); err != nil {
			return err
		}
		for id := range s.texts() {
			if err := os.Link(l.archive.path(id), to.path(id)); err == nil || errors.Is(err, fs.ErrExist) {
				continue
			}
			if err := copyFile(l.archive.path(id), to.path(id)); err != nil {
				return err
			}
		}
		return to.index().Write(*s)
	})
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return store.Write(to, data)
}
