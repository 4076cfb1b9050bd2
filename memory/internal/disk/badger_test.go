package disk

// These tests hold Badger to what a commit assumes of its files: the manifest's
// layout, the version at the end of a key, and the mark of a deletion.

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dgraph-io/badger/v4"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// transact commits through Badger, as earlier versions did. It leaves the changes on a level: 0, recentLevel or bulkLevel.
func (w *twin) transact(level int, changes map[string]string) {
	options := small(filepath.Dir(w.bulk()[0])).WithCompactL0OnClose(level > 0).WithBaseLevelSize(math.MaxInt32)
	if level == recentLevel {
		options = options.WithBaseLevelSize(1).WithLevelSizeMultiplier(math.MaxInt32)
	}
	w.Close()
	w.check(w.Dir.announce())
	db, err := open(options)
	w.check(err)
	w.check(db.Update(func(txn *badger.Txn) (err error) {
		for key, value := range changes {
			if value == deleted {
				err = cmp.Or(err, txn.Delete([]byte(key)))
			} else {
				err = cmp.Or(err, txn.Set([]byte(key), []byte(value)))
			}
		}
		return err
	}))
	w.check(db.Close())
	w.note(changes)
}

func TestCommitsOfEverySizeMatchAMap(t *testing.T) {
	const keys = 4000
	w, random, seen := newTwin(t, keys, 4<<10), rand.New(rand.NewPCG(2, 2)), map[string]int{}
	reader := &twin{t, &DB{Dir: w.Dir, Patience: time.Minute}, w.want}
	defer reader.Close()
	for i := range 150 {
		count := []int{1, 1, 20, 20, 300, 3000}[random.IntN(6)]
		changes, from, step := map[string]string{}, random.IntN(keys), 1+random.IntN(2)*random.IntN(200)
		long := fmt.Sprint(i) + strings.Repeat(".", 4<<10)
		value := []string{deleted, deleted, "", fmt.Sprint(i), long, long}[random.IntN(6)]
		for n := range count {
			changes[name((from+n*step)%keys)] = value
		}
		// These lie outside the bulk at first, and keep it from being empty.
		changes[[]string{"a", "z"}[i%2]] = fmt.Sprint(i)
		before := w.bulk()
		if count <= 20 && random.IntN(3) == 0 {
			w.transact(recentLevel*random.IntN(2), changes)
			seen["transactions"]++
		} else {
			w.write(changes)
		}
		if random.IntN(4) == 0 {
			w.Close()
			seen["reopenings"]++
		}
		switch after := w.bulk(); {
		case len(after) > len(before):
			seen["splits"]++
		case len(after) < len(before):
			seen["emptied tables"]++
		case !slices.Equal(after, before):
			seen["folds"]++
		}
		reader.compare()
		for _, key := range slices.Sorted(maps.Keys(changes))[:2] {
			if reader.lookUp(key) != 0 {
				t.Fatalf("commit %d left damage", i)
			}
		}
	}
	for what, least := range map[string]int{"transactions": 20, "reopenings": 20, "folds": 20, "splits": 3, "emptied tables": 2} {
		if seen[what] < least {
			t.Errorf("too few %s: %v", what, seen)
		}
	}
	t.Log(seen)
}

func TestACommitOutranksWhatBadgerWroteOnAnyLevel(t *testing.T) {
	w := newTwin(t, 10, 1)
	for i, level := range []int{bulkLevel, bulkLevel, bulkLevel, recentLevel, 0, 0} {
		w.transact(level, map[string]string{name(0): fmt.Sprint(i), name(1): fmt.Sprint(i), name(2 + i): deleted})
		if w.compare(); i == 2 {
			w.write(map[string]string{name(0): "ours", name(1): deleted})
			w.compare()
			w.lookUp(name(0))
			w.lookUp(name(1))
		}
	}
	w.write(map[string]string{name(9): "ours"})
	w.compare()
}

func TestACutEntryInBadgersOwnManifestCostsNoTable(t *testing.T) {
	w := newTwin(t, 10, 1)
	path := filepath.Join(filepath.Dir(w.bulk()[0]), badger.ManifestFilename)
	before, err := os.Stat(path)
	w.check(err)
	w.transact(recentLevel, map[string]string{name(1): "listed after the cut"})
	whole, err := os.ReadFile(path)
	w.check(err)
	w.check(os.Truncate(path, before.Size()+3))
	if err := w.Read((*Tx).Verify); event.CodeOf(err) != event.CodeDamaged {
		t.Errorf("the read gave %v", err)
	}
	w.check(os.WriteFile(path, whole, 0o600))
	w.compare()
}
