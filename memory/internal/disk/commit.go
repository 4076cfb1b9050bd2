package disk

import (
	"cmp"
	"errors"
	"iter"
	"os"
	"slices"
)

type change struct {
	key, value string
	order      int32 // of two changes to a key, the higher counts; below zero once stored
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

// weigh estimates the room that changes take, with Badger's own bytes for each.
func weigh(changes []change) (bytes int64) {
	for _, c := range changes {
		bytes += int64(len(c.key) + len(c.value) + 100)
	}
	return bytes
}

func (tx *Tx) commit() error {
	switch {
	case len(tx.changes) == 0:
		return nil
	case tx.scrub || len(tx.db.snapshot.bulk) == 0:
		return tx.rewrite()
	}
	return tx.fold()
}

// rewrite commits by copying what is live into a new database. At every moment
// the generation file names either the whole old one or the whole new one.
func (tx *Tx) rewrite() error {
	dir, old, name := tx.db.Dir, tx.db.snapshot, newName()
	b := &builder{dir: dir.join(building)}
	err := tx.build(sizeOf(old.all())+weigh(tx.changes), func() error {
		db, err := open(small(b.dir)) // for its other files
		if err != nil {
			return err
		}
		if err := cmp.Or(db.Close(), old.verify("", lastKey)); err != nil {
			return err
		}
		if err := b.addBulk(merge(entries(old.bulk...), tx.pending())); err != nil {
			return err
		}
		return b.writeManifest(b.dir)
	})
	if err != nil {
		return err
	}
	if err := os.Rename(b.dir, dir.join(name)); err != nil {
		return err
	}
	if err := dir.switchTo(name, format); err != nil {
		return err
	}
	return dir.sweep(name)
}

// build lets fn make files where no reader looks, and then waits until the Tx is alone.
func (tx *Tx) build(room int64, fn func() error) error {
	dir := tx.db.Dir
	err := cmp.Or(tx.err, checkRoom(string(dir), room))
	if err == nil {
		err = os.Mkdir(dir.join(building), 0o700)
	}
	if err == nil {
		err = fn()
	}
	if err == nil {
		err = tx.excludeReaders()
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir.join(building)))
	}
	return nil
}

// pending lists by key the latest of the changes that the bulk lacks: the recent ones and the Tx's own.
func (tx *Tx) pending() []change {
	changes := tx.changes
	for _, each := range tx.db.snapshot.recent {
		changes = slices.AppendSeq(changes, entries(each))
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(b.order, a.order)) })
	return slices.CompactFunc(changes, func(a, b change) bool { return a.key == b.key })
}

// merge yields, in order, what is live once some changes are made to what is stored.
func merge(stored iter.Seq[change], changes []change) iter.Seq[change] {
	return func(yield func(change) bool) {
		// upTo yields the changes up to a key, and reports whether one was to that key.
		upTo := func(key string) (changed, more bool) {
			for ; len(changes) > 0 && changes[0].key <= key; changes = changes[1:] {
				c := changes[0]
				if changed = c.key == key; !c.deleted && !yield(c) {
					return changed, false
				}
			}
			return changed, true
		}
		for c := range stored {
			if changed, more := upTo(c.key); !more || !changed && !c.deleted && !yield(c) {
				return
			}
		}
		upTo(lastKey)
	}
}
