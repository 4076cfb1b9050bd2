package memory

// A filing writes records, and keeps their indexes true. It sees the store as
// it was when the lock was taken, so it may replace each record only once.
type filing struct {
	*edition
	seq     uint32
	touched map[string]*shelfChange
}

type shelfChange struct {
	tally
	byAgent map[string]*reindexing
}

func (c *shelfChange) postings(agent string) *reindexing {
	if c.byAgent[agent] == nil {
		c.byAgent[agent] = new(reindexing)
	}
	return c.byAgent[agent]
}

func newFiling(e *edition) *filing {
	return &filing{edition: e, seq: e.seq, touched: map[string]*shelfChange{}}
}

// put stores a record on the shelf that it names, in place of old if that is not nil.
func (f *filing) put(r Record, old *entry) {
	if old != nil {
		f.takeDown(old)
		if old.Revision != r.Revision {
			f.keepRevision(&old.Record)
		}
	}
	f.seq++
	shelf, seq := r.shelf(), ordinal(f.seq)
	f.tx.Set(recordPrefix(shelf)+seq, r.encode())
	f.tx.Set(idPrefix+r.ID, seq+shelf)
	for _, label := range r.labels() {
		f.tx.Set(labelPrefix(shelf, label)+seq, "")
	}
	change := f.on(shelf)
	if change.count(&r, 1); r.Status == Active {
		change.length += change.postings(r.Agent).added.Add(f.seq, r.searchable())
	}
}

func (f *filing) keepRevision(r *Record) {
	f.tx.Set(historyPrefix(r.ID)+ordinal(uint32(r.Revision)), r.encode())
}

func (f *filing) takeDown(e *entry) {
	shelf, seq := e.shelf(), ordinal(e.seq)
	f.tx.Delete(recordPrefix(shelf) + seq)
	for _, label := range e.labels() {
		f.tx.Delete(labelPrefix(shelf, label) + seq)
	}
	change := f.on(shelf)
	if change.count(&e.Record, -1); e.Status == Active {
		change.length -= change.postings(e.Agent).removed.Add(e.seq, e.searchable())
	}
}

func (f *filing) on(shelf string) *shelfChange {
	if f.touched[shelf] == nil {
		f.touched[shelf] = &shelfChange{f.shelf(shelf).tally, map[string]*reindexing{}}
	}
	return f.touched[shelf]
}

// finish writes what sums up the records that were put.
func (f *filing) finish() {
	for name, change := range f.touched {
		for agent, postings := range change.byAgent {
			f.shelf(name).post(agent, postings)
		}
		f.tx.Set(tallyKey(name), change.String())
	}
	if len(f.touched) > 0 {
		f.tx.Set(seqKey, ordinal(f.seq))
	}
}

func (t *tally) count(r *Record, n int) {
	switch r.Status {
	case Archived:
		t.Archived += n
	case forgotten:
		t.Unpurged += n
	case Active:
		t.Active += n
		if !r.Verified {
			t.Unverified += n
		}
		if r.Agent != "" {
			t.Agents += n
		}
		if r.Key != "" {
			t.keyed += n
		}
	}
}
