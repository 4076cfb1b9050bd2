package disk

import (
	"cmp"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/ristretto/v2/z"
)

type change struct {
	key, value string
	order      int32 // among the changes of its Tx
	deleted    bool
}

// Set gives a key a value. The Tx itself goes on reading the old one.
func (tx *Tx) Set(key, value string) {
	tx.changes = append(tx.changes, change{key: key, value: value, order: int32(len(tx.changes))})
}

// Delete takes a key away, though its bytes may stay on disk.
func (tx *Tx) Delete(key string) {
	tx.changes = append(tx.changes, change{key: key, deleted: true, order: int32(len(tx.changes))})
}

// Scrub makes the commit leave no byte of what is, or ever was, deleted.
func (tx *Tx) Scrub() { tx.scrub = true }

// size estimates the room that the changes take, with Badger's own bytes for each.
func (tx *Tx) size() (bytes int64) {
	for _, c := range tx.changes {
		bytes += int64(len(c.key) + len(c.value) + 100)
	}
	return bytes
}

func (tx *Tx) commit() error {
	s, size := tx.db.snapshot, tx.size()
	switch {
	case len(tx.changes) == 0:
		return nil
	case tx.scrub || s.name == "" || s.worn() || size > 2*tableSize:
		return tx.rewrite()
	}
	if err := tx.excludeReaders(); err != nil {
		return err
	}
	if err := tx.db.Dir.announce(); err != nil {
		return err
	}
	options := small(tx.db.Dir.join(s.name))
	// A transaction may fill 15% of the memtable.
	db, err := openToWrite(options.WithMemTableSize(max(options.MemTableSize, 8*size)), s.recent+2*size)
	if err != nil {
		return err
	}
	defer db.Close() // The commit is synced by then, so a failure loses nothing; the next open mends it.
	return db.Update(func(txn *badger.Txn) (err error) {
		for _, c := range tx.changes {
			if c.deleted {
				err = cmp.Or(err, txn.Delete([]byte(c.key)))
			} else {
				err = cmp.Or(err, txn.Set([]byte(c.key), []byte(c.value)))
			}
		}
		return err
	})
}

// rewrite commits by copying what is live into a new database. At every moment
// the generation file names either the whole old one or the whole new one.
func (tx *Tx) rewrite() error {
	dir, old, name := tx.db.Dir, tx.db.snapshot, newName()
	err := checkRoom(string(dir), old.bulk+old.recent+tx.size())
	if err == nil {
		err = build(dir.join(building), tx.merged())
	}
	if err = cmp.Or(tx.err, err); err == nil {
		err = tx.excludeReaders()
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir.join(building)))
	}
	if err := os.Rename(dir.join(building), dir.join(name)); err != nil {
		return err
	}
	if err := dir.switchTo(name, format); err != nil {
		return err
	}
	return dir.sweep(name)
}

// merged yields, in order, every key that there will be after the commit.
func (tx *Tx) merged() iter.Seq2[string, string] {
	slices.SortFunc(tx.changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.order, a.order)) })
	changes := slices.CompactFunc(tx.changes, func(a, b change) bool { return a.key == b.key })
	return func(yield func(string, string) bool) {
		// upTo yields the changes up to a key, and reports whether one was to that key.
		upTo := func(key string) (changed, more bool) {
			for ; len(changes) > 0 && changes[0].key <= key; changes = changes[1:] {
				c := changes[0]
				if changed = c.key == key; !c.deleted && !yield(c.key, c.value) {
					return changed, false
				}
			}
			return changed, true
		}
		for key, value := range tx.Scan("") {
			if changed, more := upTo(key); !more || !changed && !yield(key, value) {
				return
			}
		}
		upTo(lastKey)
	}
}

func build(path string, sorted iter.Seq2[string, string]) (err error) {
	db, err := open(small(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	writer := db.NewStreamWriter()
	defer writer.Cancel()
	if err := writer.Prepare(); err != nil {
		return err
	}
	batch, entry := z.NewBuffer(256<<10, "memory"), &pb.KV{Version: 1}
	defer func() { _ = batch.Release() }()
	for key, value := range sorted {
		entry.Key, entry.Value = append(entry.Key[:0], key...), append(entry.Value[:0], value...)
		if badger.KVToBuffer(entry, batch); batch.LenNoPadding() > 128<<10 {
			if err := writer.Write(batch); err != nil {
				return err
			}
			batch.Reset()
		}
	}
	if err := writer.Write(batch); err != nil {
		return err
	}
	return writer.Flush()
}
