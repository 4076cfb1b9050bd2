package disk

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"
)

// A Tx reads the database as it was at one stamp, and gathers changes. After
// its first failure it finds nothing, and the operation returns that failure.
type Tx struct {
	// Stamp is that of the data which the Tx reads.
	Stamp Stamp

	db        *DB
	lock      *flock.Flock
	exclusive bool // it has the lock alone, or runs within a Tx that has
	txn       *badger.Txn
	err       error
	changes   []change
	scrub     bool
}

// lastKey is above every key. So no key, nor what follows a prefix in one, may start with this byte.
const lastKey = "\xff"

var errOver = errors.New("the operation is over")

func (tx *Tx) run(fn func(*Tx) error) (err error) {
	defer tx.end()
	if tx.err != nil {
		return tx.err
	}
	// Badger can panic on a block that is damaged, or that was cut while it was mapped.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if err = tx.diagnose(); err == nil {
				panic(cause)
			}
		}
	}()
	err = fn(tx)
	return cmp.Or(tx.err, err)
}

func (tx *Tx) diagnose() error {
	s := tx.db.snapshot
	if tx.txn == nil {
		return nil
	}
	tx.txn = nil // an iterator may be half open, and Discard would object
	s.close()
	tables, err := inspect(tx.db.Dir.join(s.name))
	if err != nil {
		return err
	}
	defer tables.close()
	return tables.verify("", lastKey)
}

func (tx *Tx) end() {
	tx.stopReading()
	if !readsShare {
		tx.db.snapshot.close()
	}
	if tx.lock != nil {
		_ = tx.lock.Close()
	}
	tx.err = errOver
}

func (tx *Tx) stopReading() {
	if tx.txn != nil {
		tx.txn.Discard()
		tx.txn = nil
	}
}

// Failed reports whether what was read since the last good look may be incomplete.
func (tx *Tx) Failed() bool { return tx.err != nil }

// Damaged fails the Tx for a value that its reader cannot decode.
func (tx *Tx) Damaged(key string) {
	tx.err = cmp.Or(tx.err, tx.db.Dir.damaged(fmt.Sprintf("the entry %q is unreadable", key)))
}

// ready reports whether there is a database to look into, and takes the lock if need be.
func (tx *Tx) ready() bool {
	if stamp := tx.Stamp; tx.err == nil && tx.lock == nil && !tx.exclusive {
		if stamp == 0 {
			return false
		} else if tx.err = tx.begin(readsShare); tx.err == nil && tx.Stamp != stamp {
			tx.err = errStale
		}
	}
	if tx.err == nil && tx.txn == nil && tx.db.snapshot.db != nil {
		tx.txn = tx.db.snapshot.db.NewTransaction(false)
	}
	return tx.err == nil && tx.txn != nil
}

// sound reports whether what Badger says of the keys between these two can be believed.
func (tx *Tx) sound(a, b string) bool {
	if tx.err == nil {
		tx.err = tx.db.snapshot.verify(min(a, b), max(a, b))
	}
	return tx.err == nil
}

// Verify checks the whole database against its checksums.
func (tx *Tx) Verify() { _ = tx.ready() && tx.sound("", lastKey) }

// Get returns a key's value.
func (tx *Tx) Get(key string) (value string, found bool) {
	if !tx.ready() || !tx.sound(key, key) {
		return "", false
	}
	item, err := tx.txn.Get([]byte(key))
	if errors.Is(err, badger.ErrKeyNotFound) {
		return "", false
	} else if tx.err = err; err == nil {
		value = tx.value(item)
	}
	return value, tx.err == nil
}

func (tx *Tx) value(item *badger.Item) (value string) {
	tx.err = item.Value(func(data []byte) error {
		value = string(data)
		return nil
	})
	return value
}

// Scan yields, in order, what follows the prefix in each key that has it, and the value.
func (tx *Tx) Scan(prefix string) iter.Seq2[string, string] {
	return tx.walk(prefix, prefix, prefix+lastKey)
}

// Back is Scan in reverse.
func (tx *Tx) Back(prefix string) iter.Seq2[string, string] {
	return tx.walk(prefix, prefix+lastKey, prefix)
}

func (tx *Tx) walk(prefix, from, to string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if !tx.ready() {
			return
		}
		it := tx.txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix), Reverse: from > to})
		defer it.Close()
		at := from
		for it.Seek([]byte(from)); it.Valid(); it.Next() {
			key := string(it.Item().Key())
			if !tx.sound(at, key) {
				return
			}
			if value := tx.value(it.Item()); tx.err != nil || !yield(key[len(prefix):], value) {
				return
			}
			at = key
		}
		tx.sound(at, to)
	}
}
