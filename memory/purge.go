package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Purge erases the text of forgotten records, with all their revisions, and
// leaves their ids. With no scope it covers every project. It returns how many
// records it erased and the texts, so that the caller can look for them elsewhere.
func (v *View) Purge(scope Scope) (records int, texts []string, err error) {
	err = v.write(func(c *change) error {
		shelves := c.sight().shelves(scope)
		if scope == "" {
			shelves = c.everyShelf()
		}
		for _, shelf := range shelves {
			left := shelf.Unpurged
			for e := range shelf.newest() {
				if left == 0 {
					break
				} else if e.Status == forgotten {
					texts = append(texts, c.erase(e)...)
					records, left = records+1, left-1
				}
			}
		}
		return c.store.removeDocuments()
	})
	return records, slices.Compact(texts), err
}

func (e *edition) everyShelf() []*shelf {
	shelves := []*shelf{e.shelf(string(Global))}
	for project := range e.projects {
		shelves = append(shelves, e.shelf(project))
	}
	return shelves
}

func (c *change) erase(e *entry) (texts []string) {
	for revision, value := range c.tx.Scan(historyPrefix(e.ID)) {
		c.tx.Delete(historyPrefix(e.ID) + revision)
		texts = append(texts, c.decode(e.shelf(), 0, value).Content)
	}
	c.tx.Scrub()
	r := e.Record
	r.Status = purged
	c.put(r, e)
	return texts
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
