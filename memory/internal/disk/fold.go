package disk

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4/table"
)

// A share is a table of the bulk, and the pending changes that belong in it.
type share struct {
	table   *table.Table
	changes []change
	weight  int64
	chosen  bool
}

// fold commits by writing the recent level anew. If that would overfill it, the
// tables of the bulk for which most is pending take in the excess. The excess
// comes of this commit, so a small one rewrites one of them, not the store.
func (tx *Tx) fold() error {
	s := tx.db.snapshot
	excess := sizeOf(s.recent) + weigh(tx.changes) - mostRecent
	pending := tx.pending()
	shares := divide(s.bulk, pending)
	replaced := slices.Concat(s.recent, choose(shares, excess))
	b := &builder{dir: tx.db.Dir.join(building)}
	for _, each := range s.all() {
		b.lastID = max(b.lastID, each.ID())
	}
	var obsolete []string
	for _, each := range replaced {
		obsolete = append(obsolete, each.Filename())
	}
	if err := tx.build(sizeOf(replaced)+weigh(pending), func() error { return s.refill(b, shares) }); err != nil {
		return err
	}
	if err := tx.db.Dir.announce(); err != nil {
		return err
	}
	return b.install(tx.db.Dir.join(s.name), obsolete)
}

// divide gives each table the changes below the first key of the next.
func divide(bulk []*table.Table, changes []change) (shares []*share) {
	for i, each := range bulk {
		end := len(changes)
		if i+1 < len(bulk) {
			end, _ = slices.BinarySearchFunc(changes, plain(bulk[i+1].Smallest()), func(c change, key string) int { return cmp.Compare(c.key, key) })
		}
		shares, changes = append(shares, &share{table: each, changes: changes[:end], weight: weigh(changes[:end])}), changes[end:]
	}
	return shares
}

func choose(shares []*share, excess int64) (chosen []*table.Table) {
	for _, s := range slices.SortedFunc(slices.Values(shares), func(a, b *share) int { return cmp.Compare(b.weight, a.weight) }) {
		if s.chosen = excess > 0 && s.weight > 0; s.chosen {
			chosen, excess = append(chosen, s.table), excess-s.weight
		}
	}
	return chosen
}

func (s *snapshot) refill(b *builder, shares []*share) error {
	var rest []change
	for _, each := range shares {
		if !each.chosen {
			b.list(each.table.ID(), bulkLevel)
			rest = append(rest, each.changes...)
		} else if err := s.verify(plain(each.table.Smallest()), plain(each.table.Biggest())); err != nil {
			return err
		} else if err := b.addBulk(merge(entries(each.table), each.changes)); err != nil {
			return err
		}
	}
	// Where Badger itself wrote the bulk, its versions may be any.
	return b.add(recentLevel, s.db.MaxVersion()+1, rest)
}

// install moves the new tables into the database at path. Replacing the manifest
// is the commit. If this stops on either side of that, mend drops the tables
// that the manifest does not list.
func (b *builder) install(path string, obsolete []string) error {
	if err := os.WriteFile(filepath.Join(path, busy), nil, 0o600); err != nil {
		return err
	}
	made, err := os.ReadDir(b.dir)
	for _, each := range made {
		err = errors.Join(err, os.Rename(filepath.Join(b.dir, each.Name()), filepath.Join(path, each.Name())))
	}
	if err != nil {
		return err
	}
	if err := b.writeManifest(path); err != nil {
		return err
	}
	for _, name := range append(obsolete, b.dir, filepath.Join(path, busy)) {
		if os.Remove(name) != nil {
			break
		}
	}
	return nil
}
