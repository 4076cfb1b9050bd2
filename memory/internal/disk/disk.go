// Package disk lets many processes share one Badger database, which by itself
// admits only one. It knows nothing of what the keys and values mean.
//
// Every look at the database is made under a file lock. Writers take turns, but
// keep readers out only while they commit, however long they take to prepare it.
//
// Badger reads the database, but a commit writes the tables and the manifest
// itself, in one of two ways. A fold replaces a few tables. A rewrite copies
// everything, and so erases what was deleted.
//
// Beside the database lies the generation file. Its first line holds the
// format's version and the name of the database's directory, and it grows by a
// byte before each commit, so that one stat tells a reader whether what it has
// open is still good. Replacing that file switches to another database in one step.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Dir is the path of a directory that holds a database, or will at the first commit.
type Dir string

// A DB is one process's way into a Dir. It is not safe for concurrent use.
type DB struct {
	Dir Dir
	// Upgrade changes the keys of any earlier format into those of the present one.
	Upgrade func(*Tx)
	// Patience is how long to wait for a lock.
	Patience time.Duration

	snapshot *snapshot // nil until the first look
	gaveUp   bool      // on the last lock that it asked for
}

var (
	errStale   = errors.New("the database has changed")
	errUnready = errors.New("the database needs a writer first")
)

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Read runs fn on what has been committed. While nothing has changed, the lock
// waits for fn's first look at a key, which may never come. If something has
// changed by then, fn runs again.
func (db *DB) Read(fn func(*Tx)) error {
	look := func(tx *Tx) error {
		fn(tx)
		return nil
	}
	if stamp := db.Dir.Stamp(); stamp == 0 && db.Dir.vacant() || stamp != 0 && db.snapshot != nil && db.snapshot.stamp == stamp {
		if err := (&Tx{db: db, Stamp: stamp}).run(look); !errors.Is(err, errStale) {
			return err
		}
	}
	tx := &Tx{db: db}
	tx.err = tx.begin(readsShare)
	return tx.run(look)
}

// Write runs fn alone and, if it succeeds, commits all of its changes or none.
// They are on disk when Write returns.
func (db *DB) Write(fn func(*Tx) error) error {
	if err := os.MkdirAll(string(db.Dir), 0o700); err != nil {
		return err
	}
	turn, err := db.lock(writerLock, false)
	if err != nil {
		return err
	}
	defer turn.Close()
	tx := &Tx{db: db}
	if tx.err = tx.begin(readsShare); tx.err == nil {
		tx.err = db.Dir.sweep(db.snapshot.name)
	}
	return tx.run(func(tx *Tx) error {
		if err := fn(tx); err != nil || tx.err != nil {
			return err
		}
		return tx.commit()
	})
}

// Close releases the files that are kept open between operations.
func (db *DB) Close() { db.snapshot.close() }

// begin takes the lock, and makes the snapshot that of the present data.
func (tx *Tx) begin(shared bool) (err error) {
	db := tx.db
	if tx.lock, err = db.lock(tablesLock, shared); err != nil {
		return err
	}
	tx.exclusive = !shared
	if s := db.snapshot; s == nil || s.db == nil || s.stamp != db.Dir.Stamp() {
		if err = db.reopen(shared); errors.Is(err, errUnready) {
			_ = tx.lock.Close()
			return tx.begin(false)
		} else if err != nil {
			return err
		}
	}
	tx.Stamp = db.snapshot.stamp
	return nil
}

// reopen first mends what a killed writer left and upgrades an old format, if it is alone.
func (db *DB) reopen(shared bool) error {
	db.snapshot.close()
	name, version, err := db.Dir.current(shared)
	if err != nil {
		return err
	}
	if name != "" && (version < format || unclean(db.Dir.join(name))) {
		if shared {
			return errUnready
		} else if err := mend(db.Dir.join(name)); err != nil {
			return err
		}
	}
	if db.snapshot, err = openSnapshot(db.Dir, name); err != nil || name == "" || version == format {
		return err
	}
	if err := db.upgrade(); err != nil {
		return err
	}
	return db.reopen(false)
}

// upgrade runs while its caller has the lock alone.
func (db *DB) upgrade() error {
	defer db.snapshot.close()
	tx := &Tx{db: db, Stamp: db.snapshot.stamp, exclusive: true, err: db.Dir.sweep(db.snapshot.name)}
	return tx.run(func(tx *Tx) error {
		db.Upgrade(tx)
		return tx.rewrite()
	})
}

// sweep removes the databases that an interrupted fold or rewrite left behind.
func (d Dir) sweep(current string) error {
	entries, err := os.ReadDir(string(d))
	for _, entry := range entries {
		if name := entry.Name(); name == building || isDatabase(name) && name != current {
			err = errors.Join(err, os.RemoveAll(d.join(name)))
		}
	}
	return err
}

const wayOut = "restore that folder from a backup, or move it away to start afresh"

func (d Dir) damaged(cause any) error {
	return event.Errorf(event.CodeDamaged, "the memory store in %s is damaged (%v); %s", d, cause, wayOut)
}

func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
