package disk

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime/debug"
	"sort"

	"github.com/dgraph-io/badger/v4/table"
)

// A span is a table of the bulk, whose blocks are checked when they are first needed.
type span struct {
	table       *table.Table
	first, last string
	starts      []string // the first key of each block, with its version
	verified    []bool
	// The keys between these need no check, which saves a scan a search for each.
	above, below string
}

// verify checks the blocks that Badger may read for a key in this range.
func (t *tables) verify(first, last string) error {
	at := sort.Search(len(t.spans), func(i int) bool { return t.spans[i].last >= first })
	for ; at < len(t.spans) && t.spans[at].first <= last; at++ {
		if err := t.spans[at].verify(first, last); err != nil {
			return Dir(filepath.Dir(filepath.Dir(t.spans[at].table.Filename()))).damaged(err)
		}
	}
	return nil
}

// verify goes one block further each way, as a seek may start before its key and run over a block's end.
func (s *span) verify(first, last string) error {
	if s.above < first && last < s.below {
		return nil
	} else if s.starts == nil {
		s.starts = s.table.KeySplits(math.MaxInt32, nil)
		s.verified = make([]bool, len(s.starts))
	}
	from := max(0, sort.Search(len(s.starts), func(i int) bool { return plain(s.starts[i]) >= first })-1)
	at := from
	for ; at < len(s.starts) && (at == 0 || plain(s.starts[at-1]) <= last); at++ {
		if !s.verified[at] {
			if err := check(s.table.Filename(), func() error { return s.read(at) }); err != nil {
				return err
			}
			s.verified[at] = true
		}
	}
	s.above, s.below = plain(s.starts[from]), plain(s.starts[at-1])
	return nil
}

func (s *span) read(block int) error {
	it := s.table.NewIterator(0)
	defer it.Close()
	if it.Seek([]byte(s.starts[block])); !it.Valid() {
		return errors.New("bad block")
	}
	return nil
}

// check runs fn, which reads a table that may be damaged in any way.
func check(path string, fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil || err != nil {
			err = fmt.Errorf("%s is missing or fails its checksum", path)
		}
	}()
	return fn()
}
