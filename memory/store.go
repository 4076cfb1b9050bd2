// Package memory keeps what is worth knowing in later sessions: records with
// revisions, grouped by project, that a person can list, revise and erase. It
// chooses which of them a model is told, and offers the model two tools. It
// knows nothing of commands, journals or editors.
//
// All processes share one store, which holds the records with their indexes, so
// that each operation reads only what it needs. A shelf is "global" or a
// project's id, and a seq numbers each write of a record:
//
//	n/<shelf>/<seq>          a record as it is now
//	h/<id>/<revision>        as it was before
//	i/<id>                   its seq and shelf
//	l/<shelf>/<label>/<seq>  that it is in a tier or archived, fills a slot, or says some text
//	w/<shelf>/<term>/<seq>   a run of the active records that hold a term; a subagent's apart
//	c/<shelf>                the shelf's counts
//	s/<project>              the identity keys of the folders that use the project
//	q                        the last seq
//
// A process keeps what it has read until a stat shows a change.
package memory

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
	"github.com/radian-lsp/radian-lsp/memory/internal/rank"
)

// A Store is one process's handle on the memory of one user. It is safe for concurrent use.
type Store struct {
	dir disk.Dir

	mu       sync.Mutex
	db       disk.DB
	edition  *edition
	searcher rank.Searcher
	failure  failure

	// guesses counts the answers that Resolve has given while it could not read.
	guesses atomic.Uint64
}

// How long to wait for another process. A reader waits only for a commit, which
// takes milliseconds; a writer also for the writes before it, however large.
const readPatience, writePatience = 10 * time.Second, time.Minute

// A failure to read is remembered for a moment, so that a session which
// resolves a hundred refs does not meet it a hundred times.
type failure struct {
	err   error
	stamp disk.Stamp
	until time.Time
}

// Open returns the store under home, which is RADIAN_HOME. It touches no file.
func Open(home string) *Store {
	return newStore(disk.Dir(filepath.Join(home, "memory")), readPatience)
}

func newStore(dir disk.Dir, patience time.Duration) *Store {
	return &Store{dir: dir, db: disk.DB{Dir: dir, Upgrade: upgrade, Patience: patience}}
}

// Generation differs whenever Resolve may answer otherwise: after any process
// has changed the store, and after a guess. It costs one stat.
func (s *Store) Generation() uint64 { return uint64(s.dir.Stamp()) + s.guesses.Load() }

// Check reads the whole store, where other operations check only what they use.
func (s *Store) Check() error {
	db := &newStore(s.dir, readPatience).db // afresh, as a table is checked only once
	defer db.Close()
	return db.Read((*disk.Tx).Verify)
}

// read runs fn, perhaps twice, with the store's edition up to date. The caller holds the lock.
func (s *Store) read(fn func()) error {
	if f := s.failure; time.Now().Before(f.until) && f.stamp == s.dir.Stamp() {
		return f.err
	}
	err := s.db.Read(func(tx *disk.Tx) {
		if s.enter(tx) {
			fn()
		}
	})
	if err != nil && event.CodeOf(err) != event.CodeLocked { // a lock is cheap to try again
		s.failure = failure{err, s.dir.Stamp(), time.Now().Add(5 * time.Second)}
	}
	return err
}

// enter makes the edition that of a Tx, unless the Tx fails.
func (s *Store) enter(tx *disk.Tx) bool {
	if s.edition == nil || s.edition.stamp != tx.Stamp {
		e := newEdition(tx)
		if tx.Failed() {
			return false
		}
		s.edition = e
	}
	s.edition.tx = tx
	return true
}
