package disk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
	"github.com/dgraph-io/badger/v4/y"
	"github.com/dgraph-io/ristretto/v2/z"
)

// tables is what is known of a database's files before Badger sees them. Left to
// itself it passes over a bad block in silence, deletes the tables when the
// manifest is lost, and panics on a cut table where no caller can recover.
type tables struct {
	// unverified lists, by key, the tables of the bulk whose blocks nobody has needed yet.
	unverified []span
	// The sizes in bytes: of the manifest, of a bulk that commits leave alone, and of the rest.
	manifest, bulk, recent int64
	// unmerged is true if a commit's table was left on the first level.
	unmerged bool
}

// A span is a table and the range of its keys.
type span struct{ path, first, last string }

// inspect checks every table's index, and every block that a commit could touch.
func inspect(path string) (t tables, err error) {
	if t, err = list(path); err != nil && !errors.Is(err, os.ErrPermission) {
		return t, Dir(filepath.Dir(path)).damaged(err)
	}
	if err == nil && t.bulk <= smallBulk {
		t.bulk, t.recent = 0, t.bulk+t.recent
		err = t.verify("", lastKey)
	}
	return t, err
}

func list(path string) (t tables, err error) {
	file, err := os.Open(filepath.Join(path, badger.ManifestFilename))
	if err != nil {
		return t, err
	}
	defer file.Close()
	manifest, size, err := badger.ReplayManifestFile(file, 0, small(path))
	if err != nil {
		return t, err
	} else if len(manifest.Tables) == 0 {
		return t, fmt.Errorf("%s lists no table", file.Name())
	}
	t.manifest = size
	for id, place := range manifest.Tables {
		s := span{path: table.NewFilename(id, path)}
		err := check(s.path, func(opened *table.Table) error {
			if place.Level != bulkLevel {
				t.recent, t.unmerged = t.recent+opened.Size(), t.unmerged || place.Level == 0
				return opened.VerifyChecksum()
			}
			s.first, s.last = string(y.ParseKey(opened.Smallest())), string(y.ParseKey(opened.Biggest()))
			t.bulk, t.unverified = t.bulk+opened.Size(), append(t.unverified, s)
			return nil
		})
		if err != nil {
			return t, err
		}
	}
	// Only a writer that was cut short leaves half an entry. Otherwise the rest is lost, and Badger would delete its tables.
	if info, err := file.Stat(); err == nil && info.Size() > size && !t.unmerged && !unclean(path) {
		return t, fmt.Errorf("%s is cut short", file.Name())
	}
	slices.SortFunc(t.unverified, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	return t, nil
}

// verify checks the blocks of the tables that could hold a key in this range.
func (t *tables) verify(first, last string) error {
	at, _ := slices.BinarySearchFunc(t.unverified, first, func(s span, key string) int { return cmp.Compare(s.last, key) })
	for at < len(t.unverified) && t.unverified[at].first <= last {
		path := t.unverified[at].path
		if err := check(path, (*table.Table).VerifyChecksum); err != nil {
			return Dir(filepath.Dir(filepath.Dir(path))).damaged(err)
		}
		t.unverified = slices.Delete(t.unverified, at, at+1)
	}
	return nil
}

// check opens a table for fn.
func check(path string, fn func(*table.Table) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil || err != nil {
			err = fmt.Errorf("%s is missing or fails its checksum", path)
		}
	}()
	file, err := z.OpenMmapFile(path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close(-1)
	opened, err := table.OpenTable(file, table.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return fn(opened)
}
