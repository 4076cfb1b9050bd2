package memory

import (
	"encoding/binary"
	"strings"

	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
)

// The package comment lists the keys.
const seqKey, projectPrefix, idPrefix = "q", "s/", "i/"

func historyPrefix(id string) string { return "h/" + id + "/" }

// ordinal writes a number so that keys sort by it.
func ordinal(n uint32) string { return string(binary.BigEndian.AppendUint32(nil, n)) }

// parseOrdinal reads the ordinal at the start of a text.
func parseOrdinal(text string) uint32 {
	var digits [4]byte
	copy(digits[:], text)
	return binary.BigEndian.Uint32(digits[:])
}

// parsePlace reads the value of an id's key.
func parsePlace(value string) (seq uint32, shelf string) {
	return parseOrdinal(value), value[min(4, len(value)):]
}

// An edition is the store at one stamp. It keeps what has been looked up, so
// that a turn, which asks for much the same as the one before, is cheap.
type edition struct {
	tx       *disk.Tx // of the operation in progress
	stamp    disk.Stamp
	seq      uint32
	projects map[string][]string // identity keys, by project
	shelves  map[string]*shelf
	byID     map[string]*entry
	earlier  map[string]*entry // by key
}

func newEdition(tx *disk.Tx) *edition {
	e := &edition{
		tx: tx, stamp: tx.Stamp, projects: map[string][]string{},
		shelves: map[string]*shelf{}, byID: map[string]*entry{}, earlier: map[string]*entry{},
	}
	seq, _ := tx.Get(seqKey)
	e.seq = parseOrdinal(seq)
	for project, keys := range tx.Scan(projectPrefix) {
		e.projects[project] = strings.FieldsFunc(keys, func(r rune) bool { return r == 0 })
	}
	return e
}

// keep returns what a map has for a key, looking it up the first time.
func keep[K comparable, V any](e *edition, kept map[K]V, key K, lookUp func() V) V {
	value, known := kept[key]
	if !known {
		if value = lookUp(); !e.tx.Failed() {
			kept[key] = value
		}
	}
	return value
}

// latest is a record as it is now, forgotten or not and on whatever shelf, or nil.
func (e *edition) latest(id string) *entry {
	return keep(e, e.byID, id, func() *entry {
		place, found := e.tx.Get(idPrefix + id)
		if !found {
			return nil
		}
		seq, shelf := parsePlace(place)
		return e.shelf(shelf).at(seq)
	})
}

// revision is a record as it was, or nil.
func (e *edition) revision(latest *entry, number int) *entry {
	if number == latest.Revision {
		return latest
	}
	key := historyPrefix(latest.ID) + ordinal(uint32(number))
	return keep(e, e.earlier, key, func() *entry {
		value, found := e.tx.Get(key)
		if !found {
			return nil
		}
		return e.decode(latest.shelf(), 0, value)
	})
}

func (e *edition) decode(shelf string, seq uint32, value string) *entry {
	decoded := &entry{seq: seq}
	if !decoded.decode(value) {
		e.tx.Damaged(recordPrefix(shelf) + ordinal(seq))
	}
	decoded.place(shelf)
	return decoded
}
