// Package memory keeps what is worth knowing in later sessions: records with
// revisions, grouped by project, that a person can list, revise and erase. It
// chooses which of them a model is told, and offers the model two tools. It
// knows nothing of commands, journals or editors.
//
// On disk the store is a log of revisions that all processes share:
//
//	r/<shelf>/<seq>  one revision of a record; a shelf is "global" or a project's id
//	s/<project>      the identity keys of the folders that use the project
//	z                the era, which a purge changes, and the last seq
//
// Every commit sets z, the last key. Badger merges only tables that overlap, so
// without it each write would leave a file of its own.
//
// A process folds the shelves that it uses into memory, late, and then reads on
// from where it stopped whenever a stat shows a change.
package memory

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
)

const headKey, projectPrefix = "z", "s/"

// A Store is one process's handle on the memory of one user. It is safe for
// concurrent use, and holds no file open between calls.
type Store struct {
	dir disk.Dir

	mu       sync.Mutex
	stamp    disk.Stamp // of the data below
	era      string
	seq      uint64
	projects map[string][]string // identity keys, by project
	shelves  map[string]*shelf   // those loaded
	failure  failure
}

// A failure to read is remembered for a moment, so that a session which
// resolves a hundred refs does not meet it a hundred times.
type failure struct {
	err   error
	stamp disk.Stamp
	until time.Time
}

// Open returns the store under home, which is RADIAN_HOME. It touches no file.
func Open(home string) *Store {
	s := &Store{dir: disk.Dir(filepath.Join(home, "memory"))}
	s.reset()
	return s
}

// Generation differs after any process has changed the store, and is zero
// while there is none. It costs one stat.
func (s *Store) Generation() uint64 { return uint64(s.dir.Stamp()) }

func (s *Store) reset() {
	s.stamp, s.era, s.seq = 0, "", 0
	s.projects, s.shelves = map[string][]string{}, map[string]*shelf{}
}

// fetch catches up with the disk, and then lets load add shelves.
func (s *Store) fetch(stamp disk.Stamp, load func(*disk.Tx) error) error {
	if f := s.failure; f.stamp == stamp && time.Now().Before(f.until) {
		return f.err
	}
	err := s.dir.Read(func(tx *disk.Tx) error {
		if err := s.catchUp(tx); err != nil {
			return err
		}
		return load(tx)
	})
	if err != nil {
		s.failure = failure{err, stamp, time.Now().Add(5 * time.Second)}
	}
	return err
}

func (s *Store) catchUp(tx *disk.Tx) error {
	era, seq := "", uint64(0)
	err := tx.Scan(headKey, "", func(key, value string) error {
		if _, err := fmt.Sscan(value, &era, &seq); err != nil {
			return tx.Damaged(key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if era != s.era || seq < s.seq { // purged, or put back from a backup
		s.reset()
	}
	projects := map[string][]string{}
	err = tx.Scan(projectPrefix, "", func(key, value string) error {
		projects[strings.TrimPrefix(key, projectPrefix)] = strings.FieldsFunc(value, func(r rune) bool { return r == 0 })
		return nil
	})
	if err != nil {
		return err
	}
	for _, shelf := range s.shelves {
		if err := shelf.readOn(tx); err != nil {
			return err
		}
	}
	s.stamp, s.era, s.seq, s.projects = tx.Stamp, era, seq, projects
	return nil
}

// shelf returns a shelf, loading it if need be.
func (s *Store) shelf(tx *disk.Tx, name string) (*shelf, error) {
	if s.shelves[name] == nil {
		shelf := newShelf(name)
		if err := shelf.readOn(tx); err != nil {
			return nil, err
		}
		s.shelves[name] = shelf
	}
	return s.shelves[name], nil
}
