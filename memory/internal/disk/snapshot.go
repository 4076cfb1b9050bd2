package disk

import (
	"fmt"
	"runtime"

	"github.com/dgraph-io/badger/v4"
)

// A snapshot is the database as it was at one stamp. It stays open between
// operations, but may be read only under the lock and while that stamp holds:
// a commit removes the tables that it replaces.
type snapshot struct {
	stamp Stamp
	name  string     // empty while there is no database
	db    *badger.DB // nil likewise, and once closed
	*tables
}

func openSnapshot(dir Dir, name string) (_ *snapshot, err error) {
	s := &snapshot{stamp: dir.Stamp(), name: name, tables: new(tables)}
	if name == "" {
		return s, nil
	}
	if s.tables, err = inspect(dir.join(name)); err != nil {
		return nil, err
	}
	// Badger's own lock would keep writers out for as long as this is open.
	if s.db, err = open(small(dir.join(name)).WithReadOnly(readsShare).WithBypassLockGuard(readsShare)); err != nil {
		s.tables.close()
		// The tables are sound, but Badger has other files, and does not say whether one is damaged or out of reach.
		return nil, fmt.Errorf("%w; if a file there is damaged, %s", err, wayOut)
	}
	runtime.AddCleanup(s, func(db *badger.DB) { _ = db.Close() }, s.db)
	runtime.AddCleanup(s, (*tables).close, s.tables)
	return s, nil
}

func (s *snapshot) close() {
	if s != nil && s.db != nil {
		_ = s.db.Close() // nothing was written
		s.db = nil
		s.tables.close()
	}
}
