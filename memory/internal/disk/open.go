package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/ristretto/v2/z"
)

var errUnclean = errors.New("the database was not closed")

// small suits a database that is open for milliseconds; Badger's defaults suit a server.
func small(path string) badger.Options {
	return badger.DefaultOptions(path).
		WithSyncWrites(true).WithCompactL0OnClose(true).
		WithMemTableSize(1 << 20).WithBaseTableSize(1 << 20).WithValueLogFileSize(1 << 20).
		WithNumMemtables(2).WithNumCompactors(2).WithValueThreshold(128 << 10).
		WithCompression(options.None).WithBlockCacheSize(0).WithIndexCacheSize(0).
		WithMetricsEnabled(false).WithLogger(nil).WithDetectConflicts(false)
}

func open(path string, readOnly bool) (*badger.DB, error) {
	dir := Dir(filepath.Dir(path))
	if err := verify(path); errors.Is(err, os.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, dir.damaged(err)
	}
	if err := prepare(path, readOnly); err != nil {
		return nil, err
	}
	db, err := badger.Open(small(path).WithReadOnly(readOnly))
	switch {
	case err != nil && readOnly:
		return nil, errUnclean
	case err != nil:
		return nil, fmt.Errorf("cannot open the memory store in %s: %w", dir, err)
	}
	return db, nil
}

// prepare deals with what a killed writer left: a log that only a writer can
// replay, or an empty one that Badger would refuse.
func prepare(path string, readOnly bool) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	var size int64
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue // another reader's open has tidied it away
		}
		size += info.Size()
		ext := filepath.Ext(entry.Name())
		empty := info.Size() == 0 && (ext == ".mem" || ext == ".vlog")
		if readOnly && (empty || ext == ".mem") {
			return errUnclean
		} else if empty {
			if err := os.Remove(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	if readOnly {
		return nil
	}
	return checkRoom(path, size)
}

// verify reads every table's checksums before Badger sees them. Left to
// itself it passes over a bad block in silence, deletes the tables when the
// manifest is lost, and panics on a cut table where no caller can recover.
func verify(path string) error {
	file, err := os.Open(filepath.Join(path, badger.ManifestFilename))
	if err != nil {
		return err
	}
	defer file.Close()
	manifest, _, err := badger.ReplayManifestFile(file, 0, small(path))
	if err != nil {
		return err
	}
	if len(manifest.Tables) == 0 {
		return fmt.Errorf("%s lists no table", file.Name())
	}
	for id := range manifest.Tables {
		if name := table.NewFilename(id, path); !intact(name) {
			return fmt.Errorf("%s is missing or fails its checksum", name)
		}
	}
	return nil
}

func intact(name string) (ok bool) {
	file, err := z.OpenMmapFile(name, os.O_RDONLY, 0)
	if err != nil {
		return false
	}
	defer file.Close(-1)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	t, err := table.OpenTable(file, table.Options{ReadOnly: true})
	return err == nil && t.VerifyChecksum() == nil
}
