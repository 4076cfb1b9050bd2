package disk

import (
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// The lock files. A writer takes both, in this order.
const (
	// writerLock is held for the whole of a write.
	writerLock = "writer"
	// tablesLock is shared for a look, and held alone while the database's files change.
	tablesLock = "lock"
)

// On Windows Badger has no read-only mode, and a file that is open cannot be removed.
const readsShare = runtime.GOOS != "windows"

// lock waits in the kernel's queue, which is fair where polling is not. Once a
// wait has been in vain it only tries, so that a stopped process delays this one once.
func (db *DB) lock(name string, shared bool) (*flock.Flock, error) {
	lock := flock.New(db.Dir.join(name))
	try, take := lock.TryLock, lock.Lock
	if shared {
		try, take = lock.TryRLock, lock.RLock
	}
	if free, err := try(); err != nil {
		return nil, err
	} else if free {
		db.gaveUp = false
		return lock, nil
	}
	if !db.gaveUp {
		taken := make(chan error)
		abandoned := make(chan struct{})
		go func() {
			select {
			case taken <- take():
			case <-abandoned:
				_ = lock.Close()
			}
		}()
		select {
		case err := <-taken:
			return lock, err
		case <-time.After(db.Patience):
			db.gaveUp = true
			close(abandoned)
		}
	}
	return nil, event.Errorf(event.CodeLocked, "another radian-lsp has held %s for over %v; let it finish, or resume or end it", lock.Path(), db.Patience)
}

// excludeReaders waits until the Tx alone has the files, which it then lets go of.
func (tx *Tx) excludeReaders() (err error) {
	db := tx.db
	tx.stopReading()
	db.snapshot.close()
	if !tx.exclusive {
		_ = tx.lock.Close()
		if tx.lock, err = db.lock(tablesLock, false); err != nil {
			return err
		}
		tx.exclusive = true
	}
	if db.Dir.Stamp() != tx.Stamp {
		return event.Errorf(event.CodeConflict, "the memory store in %s was replaced during this write, which changed nothing; try again", db.Dir)
	}
	return nil
}
