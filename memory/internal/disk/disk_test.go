package disk

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A twin is a database and a map that gets the same changes.
type twin struct {
	*testing.T
	*DB
	want map[string]string
}

func name(n int) string { return fmt.Sprintf("k%06d", n) }

// newTwin starts with a value of the given size under each even key.
func newTwin(t *testing.T, keys, size int) *twin {
	w := &twin{t, &DB{Dir: Dir(t.TempDir()), Patience: time.Minute}, map[string]string{}}
	t.Cleanup(w.Close)
	changes := map[string]string{}
	for n := 0; n < keys; n += 2 {
		changes[name(n)] = name(n) + strings.Repeat(".", size)
	}
	w.write(changes)
	return w
}

func (w *twin) check(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

// deleted stands for a deletion among some changes.
const deleted = "deleted"

func (w *twin) write(changes map[string]string) { w.Helper(); w.check(w.try(changes)) }

func (w *twin) try(changes map[string]string) error {
	err := w.Write(func(tx *Tx) error {
		for key, value := range changes {
			if value == deleted {
				tx.Delete(key)
			} else {
				tx.Set(key, value)
			}
		}
		return nil
	})
	if err == nil {
		w.note(changes)
	}
	return err
}

func (w *twin) note(changes map[string]string) {
	maps.Copy(w.want, changes)
	maps.DeleteFunc(w.want, func(_, value string) bool { return value == deleted })
}

func (w *twin) compare() {
	w.Helper()
	var got map[string]string
	w.check(w.Read(func(tx *Tx) { got = maps.Collect(tx.Scan("")) }))
	if !maps.Equal(got, w.want) {
		w.Fatalf("the database has %d keys and the map %d, or their values differ", len(got), len(w.want))
	}
}

// bulk lists its tables' paths.
func (w *twin) bulk() (paths []string) {
	w.check(w.Read(func(tx *Tx) {
		tx.Verify()
		paths = nil // of a run that was stale
		for _, each := range w.snapshot.bulk {
			paths = append(paths, each.Filename())
		}
	}))
	return paths
}

func TestASmallCommitRewritesOneTableAtMost(t *testing.T) {
	const keys = 8000
	w, random := newTwin(t, keys, 4<<10), rand.New(rand.NewPCG(1, 1))
	before, folds := w.bulk(), 0
	for i := range 60 {
		changes := map[string]string{}
		for range 10 {
			changes[name(random.IntN(keys))] = strings.Repeat(fmt.Sprint(i%10), random.IntN(4)<<10)
		}
		w.write(changes)
		after := w.bulk()
		gone := slices.DeleteFunc(before, func(path string) bool { return slices.Contains(after, path) })
		if recent := sizeOf(w.snapshot.recent); len(gone) > 1 || len(after) < 4 || recent > mostRecent {
			t.Fatalf("commit %d replaced %d tables, and left %d and %d recent bytes", i, len(gone), len(after), recent)
		}
		before, folds = after, folds+len(gone)
	}
	if w.compare(); folds < 4 {
		t.Errorf("only %d commits rewrote a table", folds)
	}
}

func TestAFoldThatIsCutShortLeavesAllOrNothing(t *testing.T) {
	for _, committed := range []bool{false, true} {
		w := newTwin(t, 100, 100)
		w.write(map[string]string{name(0): deleted, name(1): "recent"})
		path, before, want := filepath.Dir(w.bulk()[0]), t.TempDir(), maps.Clone(w.want)
		w.check(os.CopyFS(before, os.DirFS(path)))
		w.write(map[string]string{name(2): deleted, name(3): strings.Repeat("x", mostRecent)})

		// The old tables and the new lie side by side, with either manifest.
		old, _ := filepath.Glob(filepath.Join(before, "*.sst"))
		if !committed {
			old, w.want = append(old, filepath.Join(before, badger.ManifestFilename)), want
		}
		for _, file := range old {
			w.check(os.Rename(file, filepath.Join(path, filepath.Base(file))))
		}
		w.check(os.WriteFile(filepath.Join(path, busy), nil, 0o600))
		w.compare()
		if left, _ := filepath.Glob(filepath.Join(path, "*.sst")); len(left) > 2 {
			t.Errorf("these tables are left: %v", left)
		}
	}
}

// The second obstacle is where Badger's own compaction would put its table, and then lose the recent keys.
func TestATableThatCannotBeWrittenLosesNothing(t *testing.T) {
	for next := range uint64(2) {
		w := newTwin(t, 100, 100)
		w.write(map[string]string{name(1): "recent", name(9): "recent"})
		path := filepath.Dir(w.bulk()[0])
		obstacle := table.NewFilename(w.snapshot.recent[0].ID()+1+next, path)
		w.check(os.Mkdir(obstacle, 0o700))
		if err := w.try(map[string]string{name(3): "more"}); next == 0 && err == nil {
			t.Error("the commit did not fail")
		}
		w.compare()
		w.check(os.Remove(obstacle))
		w.write(map[string]string{name(5): "again"})
		w.compare()
	}
}

func TestAFoldCopiesNoTableWithABadBlock(t *testing.T) {
	w := newTwin(t, 60, blockSize/3)
	path := w.bulk()[0]
	data, err := os.ReadFile(path)
	w.check(err)
	w.Close()
	bad := slices.Clone(data)
	bad[len(bad)/2] ^= 1
	w.check(os.WriteFile(path, bad, 0o600))
	if err := w.try(map[string]string{name(1): strings.Repeat("x", 2*mostRecent)}); event.CodeOf(err) != event.CodeDamaged {
		t.Errorf("the commit gave %v", err)
	}
	w.Close()
	w.check(os.WriteFile(path, data, 0o600))
	w.compare()
}

func TestABadBlockIsNeverPassedOver(t *testing.T) {
	const keys = 60
	w := newTwin(t, keys, blockSize/3) // two to a block
	path := w.bulk()[0]
	whole, err := os.ReadFile(path)
	w.check(err)
	for bad := 0; bad < keys-4; bad += 4 { // the last block is read by every open
		w.Close()
		data := slices.Clone(whole)
		data[strings.Index(string(data), name(bad)+"...")+100] ^= 1
		w.check(os.WriteFile(path, data, 0o600))
		refused := 0
		for n := range keys {
			refused += w.lookUp(name(n))
		}
		if refused == 0 || refused > keys/2 {
			t.Errorf("with %s damaged, %d of %d looks fail", name(bad), refused, keys)
		}
	}
}

// lookUp wants the right answer or a report of damage from each kind of look, and is 1 if there was a report.
func (w *twin) lookUp(key string) (refused int) {
	prefix, near := key[:len(key)-1], []string{}
	for _, other := range slices.Sorted(maps.Keys(w.want)) {
		if rest, found := strings.CutPrefix(other, prefix); found {
			near = append(near, rest)
		}
	}
	for i, isRight := range []func(*Tx) bool{
		func(tx *Tx) bool { value, _ := tx.Get(key); return value == w.want[key] },
		func(tx *Tx) bool { return slices.Equal(slices.Sorted(maps.Keys(maps.Collect(tx.Scan(prefix)))), near) },
		func(tx *Tx) bool {
			var found []string
			for rest := range tx.Back(prefix) {
				found = slices.Insert(found, 0, rest)
			}
			return slices.Equal(found, near)
		},
	} {
		right := false
		if err := w.Read(func(tx *Tx) { right = isRight(tx) }); event.CodeOf(err) == event.CodeDamaged {
			refused = 1
		} else if !right {
			w.Fatalf("look %d at %s is wrong, with the error %v", i, key, err)
		}
	}
	return refused
}
