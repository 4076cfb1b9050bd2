package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

// The database has two levels in use. Each commit replaces the recent one, and
// keeps it small by moving entries down into the bulk.
const (
	recentLevel, bulkLevel = 5, 6
	mostRecent             = 256 << 10
	// Larger tables make an open quicker, and a fold slower.
	tableSize = 4 << 20
	blockSize = 16 << 10
)

// small suits a database that is open for milliseconds; Badger's defaults suit a server.
// Badger must never compact: if it cannot write the new table, it still deletes the old ones.
func small(path string) badger.Options {
	return badger.DefaultOptions(path).
		WithSyncWrites(true).WithNumCompactors(0).WithCompactL0OnClose(false).
		WithMemTableSize(1 << 20).WithNumMemtables(2).WithValueLogFileSize(1 << 20).WithValueThreshold(128 << 10).
		WithCompression(options.None).WithBlockCacheSize(0).WithIndexCacheSize(0).WithChecksumVerificationMode(options.OnBlockRead).
		WithMetricsEnabled(false).WithLogger(nil).WithDetectConflicts(false)
}

func open(o badger.Options) (*badger.DB, error) {
	db, err := badger.Open(o)
	if err != nil {
		return nil, fmt.Errorf("cannot open the memory store in %s: %w", filepath.Dir(o.Dir), err)
	}
	return db, nil
}

// busy is the file that Badger keeps while it is open to write, and that a fold borrows.
const busy = "LOCK"

// unclean reports whether a writer was killed. It may have left a log that only
// a writer can replay, an empty one that Badger would refuse, or tables that
// Badger removes even when it opens to read, which two readers must not both try.
func unclean(path string) bool {
	entries, _ := os.ReadDir(path) // opening reports it
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == busy || filepath.Ext(entry.Name()) == ".mem" || emptyLog(entry)
	})
}

func emptyLog(entry fs.DirEntry) bool {
	if ext := filepath.Ext(entry.Name()); ext != ".mem" && ext != ".vlog" {
		return false
	}
	info, err := entry.Info()
	return err == nil && info.Size() == 0
}

// mend finishes or drops the commit of a killed writer.
func mend(path string) error {
	tables, err := inspect(path)
	if err != nil {
		return err
	}
	tables.close()
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if emptyLog(entry) {
			err = errors.Join(err, os.Remove(filepath.Join(path, entry.Name())))
		}
	}
	if err := cmp.Or(err, checkRoom(path, 0)); err != nil {
		return err
	}
	db, err := open(small(path))
	if err != nil {
		return err
	}
	return db.Close()
}
