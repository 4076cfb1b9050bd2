package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

// The database has two levels in use. A rewrite puts everything in the last,
// the bulk. Once that is larger than smallBulk, commits leave it alone and are
// merged into a level above it, so that their cost does not follow its size.
const (
	bulkLevel = 6
	smallBulk = 256 << 10
	tableSize = 1 << 20
)

// small suits a database that is written for milliseconds; Badger's defaults suit a server.
func small(path string) badger.Options {
	o := badger.DefaultOptions(path).
		WithSyncWrites(true).WithCompactL0OnClose(true).WithNumCompactors(0).
		WithMemTableSize(1 << 20).WithNumMemtables(2).WithValueLogFileSize(1 << 20).WithValueThreshold(128 << 10).
		WithBaseTableSize(tableSize).WithBaseLevelSize(smallBulk).WithLevelSizeMultiplier(1000).
		WithCompression(options.None).WithBlockCacheSize(0).WithIndexCacheSize(0).WithChecksumVerificationMode(options.OnBlockRead).
		WithMetricsEnabled(false).WithLogger(nil).WithDetectConflicts(false)
	o.TableSizeMultiplier = 1
	return o
}

func open(o badger.Options) (*badger.DB, error) {
	db, err := badger.Open(o)
	if err != nil {
		return nil, fmt.Errorf("cannot open the memory store in %s: %w", filepath.Dir(o.Dir), err)
	}
	return db, nil
}

// openToWrite needs room for the changes, and for a copy of the tables that they are merged with.
func openToWrite(o badger.Options, room int64) (*badger.DB, error) {
	if err := checkRoom(o.Dir, room); err != nil {
		return nil, err
	}
	return open(o)
}

// unclean reports whether a writer was killed. It may have left a log that only
// a writer can replay, an empty one that Badger would refuse, or tables that
// Badger removes even when it opens to read, which two readers must not both try.
func unclean(path string) bool {
	entries, _ := os.ReadDir(path) // opening reports it
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Name() == "LOCK" || filepath.Ext(entry.Name()) == ".mem" || emptyLog(entry)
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
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if emptyLog(entry) {
			err = errors.Join(err, os.Remove(filepath.Join(path, entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	db, err := openToWrite(small(path), tables.recent)
	if err != nil {
		return err
	}
	return db.Close()
}
