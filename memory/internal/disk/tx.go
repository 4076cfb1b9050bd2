package disk

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/pb"
	"github.com/dgraph-io/ristretto/v2/z"
)

// A Tx reads the database as it was when the lock was taken, and gathers changes.
type Tx struct {
	// Stamp is that of the data which the Tx reads.
	Stamp Stamp

	dir     Dir
	name    string
	db      *badger.DB        // nil while there is no database
	changes map[string][]byte // nil for a key to delete
	scrub   bool
}

// Scan passes fn each key that has the prefix and is not below from, in order.
func (tx *Tx) Scan(prefix, from string, fn func(key, value string) error) error {
	if tx.db == nil {
		return nil
	}
	return tx.db.View(func(txn *badger.Txn) error {
		it := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix)})
		defer it.Close()
		for it.Seek([]byte(max(prefix, from))); it.Valid(); it.Next() {
			item := it.Item()
			if err := item.Value(func(value []byte) error { return fn(string(item.Key()), string(value)) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Set gives a key a value, which must not be nil.
func (tx *Tx) Set(key string, value []byte) { tx.changes[key] = value }

// Delete takes a key away, though its bytes may stay on disk.
func (tx *Tx) Delete(key string) { tx.changes[key] = nil }

// Scrub makes the commit leave no byte of what is, or ever was, deleted.
func (tx *Tx) Scrub() { tx.scrub = true }

// Damaged is the error for a value that its reader cannot decode.
func (tx *Tx) Damaged(key string) error { return tx.dir.damaged("the entry " + key + " is unreadable") }

func (tx *Tx) commit() error {
	if len(tx.changes) == 0 {
		return nil
	}
	if tx.db == nil || tx.scrub || tx.worn() {
		return tx.rewrite()
	}
	if err := tx.dir.announce(); err != nil {
		return err
	}
	err := tx.db.Update(func(txn *badger.Txn) (err error) {
		for key, value := range tx.changes {
			if value == nil {
				err = txn.Delete([]byte(key))
			} else {
				err = txn.Set([]byte(key), value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, badger.ErrTxnTooBig) {
		return tx.rewrite()
	}
	return err
}

// worn reports whether the manifest, which every commit lengthens and every
// open replays, has come to cost more than a rewrite now and then.
func (tx *Tx) worn() bool {
	info, err := os.Stat(filepath.Join(tx.dir.join(tx.name), badger.ManifestFilename))
	var tables int64
	for _, t := range tx.db.Tables() {
		tables += int64(t.OnDiskSize)
	}
	return err == nil && info.Size() > 8<<10+tables/1024
}

// rewrite commits by copying what is live into a new database. At every moment
// the generation file names either the whole old one or the whole new one.
func (tx *Tx) rewrite() error {
	entries := tx.changes
	err := tx.Scan("", "", func(key, value string) error {
		if _, changed := entries[key]; !changed {
			entries[key] = []byte(value)
		}
		return nil
	})
	if err != nil {
		return err
	}
	tx.close()
	name := newName()
	if err := build(tx.dir.join(building), entries); err != nil {
		return errors.Join(err, os.RemoveAll(tx.dir.join(building)))
	}
	if err := os.Rename(tx.dir.join(building), tx.dir.join(name)); err != nil {
		return err
	}
	if err := tx.dir.switchTo(name); err != nil {
		return err
	}
	return tx.dir.sweep(name)
}

func build(path string, entries map[string][]byte) (err error) {
	sorted := z.NewBuffer(1<<20, "memory")
	defer func() { _ = sorted.Release() }()
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if value := entries[key]; value != nil {
			badger.KVToBuffer(&pb.KV{Key: []byte(key), Value: value, Version: 1}, sorted)
		}
	}
	if err := checkRoom(filepath.Dir(path), 2*int64(sorted.LenNoPadding())); err != nil {
		return err
	}
	db, err := badger.Open(small(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	writer := db.NewStreamWriter()
	defer writer.Cancel()
	if err := writer.Prepare(); err != nil {
		return err
	}
	if err := writer.Write(sorted); err != nil {
		return err
	}
	return writer.Flush()
}

func (tx *Tx) close() {
	if tx.db != nil {
		_ = tx.db.Close()
		tx.db = nil
	}
}
