package review

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// format is the version of an archive, which its index states for the texts too.
// The first had no volumes, and its readers would drop them.
const format = 2

// An archive is a directory that holds index.json, and each text that the index
// names in texts/, under its SHA-256 or in a volume. A text is never changed once written.
type archive string

func archiveIn(store string) archive { return archive(filepath.Join(store, "checkpoints")) }

// A textID is the SHA-256 of a text, in hexadecimal, and its [place] if it has one.
type textID string

func idOf(text string) textID {
	sum := sha256.Sum256([]byte(text))
	return textID(hex.EncodeToString(sum[:]))
}

func (a archive) index() store.File[state] {
	return store.File[state]{Path: filepath.Join(string(a), "index.json"), Version: format}
}

func (a archive) texts() string { return filepath.Join(string(a), "texts") }

// path names the file that holds a text.
func (a archive) path(id textID) string { return a.named(id.file()) }

func (a archive) named(file string) string { return filepath.Join(a.texts(), filepath.Base(file)) }

func (id textID) file() string {
	if p, bound := id.place(); bound {
		return p.volume
	}
	return string(id)
}

func (a archive) read(id textID) ([]byte, error) {
	p, bound := id.place()
	if !bound {
		return os.ReadFile(a.path(id))
	}
	volume, err := os.Open(a.path(id))
	if err != nil {
		return nil, err
	}
	defer volume.Close()
	return io.ReadAll(io.NewSectionReader(volume, p.offset, p.size))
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
	data, err := a.read(id)
	if err != nil || idOf(string(data)) != id.sum() {
		return files.File{}, a.damaged(path, id)
	}
	return files.File{Path: path, Text: string(data)}, nil
}

func (a archive) damaged(what string, id textID) error {
	return event.Errorf(event.CodeDamaged,
		"the checkpoint of %s is damaged or missing (%s); remove %s to go on without this session's checkpoints", what, a.path(id), a)
}

func (a archive) sides(path string, c change) (before, after files.File, err error) {
	if before, err = a.file(path, c.Before); err == nil {
		after, err = a.file(path, c.After)
	}
	return before, after, err
}

// files is the set of the files that a state needs.
func (s *state) files() map[string]bool {
	ids := slices.Clone(s.Volumes)
	for _, t := range s.Turns {
		for _, e := range t.Edits {
			ids = append(ids, e.Before, e.After)
		}
	}
	for _, c := range s.Pending {
		ids = append(ids, c.Before, c.After)
	}
	needed := map[string]bool{}
	for _, id := range ids {
		needed[id.file()] = true
	}
	delete(needed, "")
	return needed
}

// prune removes the texts that only the older state needed. One that stays
// behind costs nothing but space.
func (a archive) prune(old, next *state) {
	needed := next.files()
	for file := range old.files() {
		if !needed[file] {
			_ = os.Remove(a.named(file))
		}
	}
}

// sweep removes what killed processes left: every file that the stored state does not need.
func (a archive) sweep(stored *state) {
	needed := stored.files()
	entries, _ := os.ReadDir(a.texts())
	for _, entry := range entries {
		if !needed[entry.Name()] {
			_ = os.Remove(a.named(entry.Name()))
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
		if len(s.Volumes)+len(s.Turns)+len(s.Pending) == 0 {
			return nil
		}
		if err := os.MkdirAll(to.texts(), 0o700); err != nil {
			return err
		}
		for file := range s.files() {
			if err := os.Link(l.archive.named(file), to.named(file)); err == nil {
				continue
			}
			if err := copyFile(l.archive.named(file), to.named(file)); err != nil {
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
