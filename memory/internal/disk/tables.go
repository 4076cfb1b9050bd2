package disk

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"
)

// tables is a database's files, opened before Badger sees them. Left to itself
// it passes over a bad block in silence, deletes the tables when the manifest
// is lost, and panics on a cut table where no caller can recover.
type tables struct {
	bulk   []*table.Table // by key
	spans  []span         // one for each of those
	recent []*table.Table
	// unmerged is true if one of Badger's own commits left a table on the first level.
	unmerged bool
}

// inspect checks every table's index, and every block that a commit could touch.
func inspect(path string) (*tables, error) {
	t := new(tables)
	if err := t.open(path); err != nil {
		if t.close(); errors.Is(err, os.ErrPermission) {
			return nil, err
		}
		return nil, Dir(filepath.Dir(path)).damaged(err)
	}
	slices.SortFunc(t.bulk, func(a, b *table.Table) int { return y.CompareKeys(a.Smallest(), b.Smallest()) })
	for _, each := range t.bulk {
		t.spans = append(t.spans, span{table: each, first: plain(each.Smallest()), last: plain(each.Biggest())})
	}
	return t, nil
}

func (t *tables) open(path string) error {
	file, err := os.Open(filepath.Join(path, badger.ManifestFilename))
	if err != nil {
		return err
	}
	defer file.Close()
	manifest, size, err := badger.ReplayManifestFile(file, 0, small(path))
	if err != nil {
		return err
	} else if len(manifest.Tables) == 0 {
		return fmt.Errorf("%s lists no table", file.Name())
	}
	for id, place := range manifest.Tables {
		name := table.NewFilename(id, path)
		if err := check(name, func() error { return t.add(name, place.Level) }); err != nil {
			return err
		}
	}
	// Only a writer that was cut short leaves half an entry. Otherwise the rest is lost, and Badger would delete its tables.
	if info, err := file.Stat(); err == nil && info.Size() > size && !t.unmerged && !unclean(path) {
		return fmt.Errorf("%s is cut short", file.Name())
	}
	return nil
}

func (t *tables) add(path string, level uint8) error {
	file, err := z.OpenMmapFile(path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	var opened *table.Table
	defer func() {
		if opened == nil {
			unmap(file)
		}
	}()
	if opened, err = table.OpenTable(file, table.Options{ReadOnly: true, ChkMode: options.OnBlockRead}); err != nil {
		return err
	} else if level == bulkLevel {
		t.bulk = append(t.bulk, opened)
		return nil
	}
	t.recent, t.unmerged = append(t.recent, opened), t.unmerged || level == 0
	return opened.VerifyChecksum()
}

// unmap closes a file without the sync of its own Close, which is slow even when nothing was written.
func unmap(file *z.MmapFile) { _, _ = z.Munmap(file.Data), file.Fd.Close() }

func (t *tables) all() []*table.Table { return slices.Concat(t.bulk, t.recent) }

func (t *tables) close() {
	for _, each := range t.all() {
		unmap(each.MmapFile)
	}
	*t = tables{}
}

func sizeOf(list []*table.Table) (bytes int64) {
	for _, each := range list {
		bytes += each.Size()
	}
	return bytes
}

// plain takes the version off one of Badger's keys.
func plain[K string | []byte](key K) string { return string(key[:len(key)-8]) }

// deletion is how a table marks a key as deleted.
const deletion = 1

// entries yields, in order, the latest change to each key of some verified tables that do not overlap.
func entries(list ...*table.Table) iter.Seq[change] {
	return func(yield func(change) bool) {
		it := table.NewConcatIterator(list, 0)
		defer it.Close()
		var c change
		for it.Rewind(); it.Valid(); it.Next() {
			if key := plain(it.Key()); key != c.key {
				stored := it.Value()
				c = change{key, string(stored.Value), math.MinInt32 + int32(y.ParseTs(it.Key())), stored.Meta&deletion != 0}
				if !yield(c) {
					return
				}
			}
		}
	}
}
