// Package disk lets many processes share one Badger database, which by itself
// admits only one. It knows nothing of what the keys and values mean.
//
// The database is opened for each operation, under a file lock, and closed at
// once. Beside it lies the generation file. Its first line holds the format's
// version and the name of the database's directory, and it grows by a byte
// before each commit, so that one stat tells a reader whether to look again.
// Replacing that file switches to another database in one step.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Dir is the path of a directory that holds a database, or will at the first commit.
type Dir string

// An operation holds the lock for milliseconds, so whoever keeps it this long is stuck.
const patience = time.Minute

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Read runs fn on what has been committed. Other readers may run beside it.
func (d Dir) Read(fn func(*Tx) error) error {
	// Windows has no read-only mode, and what a killed writer left needs a writer to mend it.
	if runtime.GOOS != "windows" {
		if err := d.run(true, fn); !errors.Is(err, errUnclean) {
			return err
		}
	}
	return d.run(false, fn)
}

// Write runs fn alone and, if it succeeds, commits all of its changes or none.
// They are on disk when Write returns.
func (d Dir) Write(fn func(*Tx) error) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return d.run(false, func(tx *Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return tx.commit()
	})
}

func (d Dir) run(readOnly bool, fn func(*Tx) error) error {
	lock, err := d.lock(readOnly)
	if err != nil {
		return err
	}
	defer lock.Close()
	tx := &Tx{dir: d, changes: map[string][]byte{}}
	if tx.name, err = d.current(readOnly); err != nil {
		return err
	}
	tx.Stamp = d.Stamp()
	if tx.name != "" {
		if tx.db, err = open(d.join(tx.name), readOnly); err != nil {
			return err
		}
	}
	// A commit is synced by now, so a failure to close loses nothing; the next open mends it.
	defer tx.close()
	if !readOnly {
		if err := d.sweep(tx.name); err != nil {
			return err
		}
	}
	return fn(tx)
}

// lock waits in the kernel's queue, which is fair where polling is not.
func (d Dir) lock(shared bool) (*flock.Flock, error) {
	lock := flock.New(d.join("lock"))
	take := lock.Lock
	if shared {
		take = lock.RLock
	}
	taken := make(chan error, 1)
	go func() { taken <- take() }()
	select {
	case err := <-taken:
		return lock, err
	case <-time.After(patience):
		go lock.Close() // returns once take has
		return nil, event.Errorf(event.CodeLocked, "another radian-lsp has held %s for %v; resume or end that process", lock.Path(), patience)
	}
}

// sweep removes the databases that an interrupted rewrite left behind.
func (d Dir) sweep(current string) error {
	entries, err := os.ReadDir(string(d))
	for _, entry := range entries {
		if name := entry.Name(); name == building || isDatabase(name) && name != current {
			err = errors.Join(err, os.RemoveAll(d.join(name)))
		}
	}
	return err
}

func (d Dir) damaged(cause any) error {
	return event.Errorf(event.CodeDamaged, "the memory store in %s is damaged (%v); restore that folder from a backup, or move it away to start afresh", d, cause)
}

func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
