package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Purge erases the text of forgotten records, with all their revisions, and
// leaves their ids. With no scope it covers every project. It returns how many
// records it erased and the texts, so that the caller can look for them elsewhere.
func (v *View) Purge(scope Scope) (records int, texts []string, err error) {
	err = v.write(func(c *change) error {
		names, err := c.shelfNames()
		if err != nil {
			return err
		}
		for _, name := range names {
			shelf := newShelf(name)
			if err := shelf.readOn(c.tx); err != nil {
				return err
			}
			covered := scope == "" || scope == Global && name == string(Global) || scope == Project && name == c.project
			erased, gone := c.prune(shelf, covered)
			records, texts = records+erased, append(texts, gone...)
		}
		if len(names) > 0 {
			c.era, c.touched = newID(""), true
			c.tx.Scrub()
		}
		return c.store.removeDocuments()
	})
	return records, texts, err
}

// shelfNames also finds the shelves of projects that were merged away.
func (c *change) shelfNames() (names []string, err error) {
	err = c.tx.Scan("r/", "", func(key, _ string) error {
		name, _, _ := strings.Cut(strings.TrimPrefix(key, "r/"), "/")
		if len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// prune deletes what records left behind when they moved away, since they may
// be forgotten elsewhere, and if the shelf is covered what forgotten ones held.
func (c *change) prune(s *shelf, covered bool) (records int, texts []string) {
	for _, e := range s.log {
		gone := e.history
		if e.Status == forgotten && !e.replaced && covered && e.previous != nil {
			gone = e.previous.history
			records++
		} else if e.Status != moved {
			continue
		}
		for _, revision := range gone() {
			c.tx.Delete(entryKey(s.name, revision.seq))
			if e.Status == forgotten {
				texts = append(texts, revision.Content)
			}
		}
	}
	return records, slices.Compact(texts)
}

// removeDocuments empties the folder of WriteDocument, with whatever backup
// and swap files an editor left there.
func (s *Store) removeDocuments() error {
	entries, err := os.ReadDir(s.documents())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.documents(), entry.Name())))
	}
	return err
}
