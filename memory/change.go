package memory

import (
	"cmp"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory/internal/disk"
)

// A change is one write in the making. The process learns of the result as any
// other does, by reading.
type change struct {
	*View
	*filing
	now time.Time
}

// write runs fn alone among all processes, and commits all that it did or
// nothing. It has a handle of its own, so that this process goes on reading.
func (v *View) write(fn func(*change) error) error {
	s := newStore(v.store.dir, writePatience)
	defer s.db.Close()
	return s.db.Write(func(tx *disk.Tx) error {
		if !s.enter(tx) {
			return nil // the Tx has the error
		}
		c := &change{s.View(v.dir, v.audience), newFiling(s.edition), time.Now().UTC().Truncate(time.Second)}
		c.locate()
		err := fn(c)
		if err == nil {
			c.finish()
		}
		return err
	})
}

// create stores the first revision of a record, registering the project if need be.
func (c *change) create(r *Record) {
	if r.Scope == Global {
		r.place(string(Global))
	} else {
		r.place(c.ensureProject())
	}
	if r.ID == "" {
		r.ID = newID(recordIDs)
	}
	r.Status, r.Revision = cmp.Or(r.Status, Active), max(r.Revision, 1)
	r.Verified, r.automatic = r.Source == FromUser, r.Source == FromAgent
	r.Created, r.Updated = c.now, c.now
	c.put(*r, nil)
}

// advance stores a record as the revision after old.
func (c *change) advance(r *Record, old *entry) {
	r.Revision, r.Updated = old.Revision+1, c.now
	c.put(*r, old)
}

// checkKey refuses an active record whose key another one has.
func (s sight) checkKey(r *Record) error {
	holder := s.shelves(r.Scope)[0].holder(r.slot())
	if r.Status == Archived || holder == nil || holder.ID == r.ID {
		return nil
	}
	return event.Errorf(event.CodeConflict, "memory %s already has the key %q; change it with /memory edit --revision %d %s, or archive it first",
		holder.ID, r.Key, holder.Revision, holder.ID)
}

// A Draft is a record yet to be made. Scope defaults to the project, and Kind to fact.
type Draft struct {
	Scope                              Scope
	Agent, Kind, Key, Content, Session string
}

var errGlobalAgent = &event.Error{Code: event.CodeUsage, Message: "an agent's records belong to a project and cannot be global"}

func (d Draft) record(source Source) (Record, error) {
	r := Record{
		Scope: cmp.Or(d.Scope, Project), Agent: d.Agent, Kind: cmp.Or(d.Kind, fact),
		Key: d.Key, Content: d.Content, Session: d.Session, Source: source,
	}
	if r.Scope == Global && r.Agent != "" {
		return r, errGlobalAgent
	}
	err := r.tidy()
	return r, err
}

// Add stores what a person wrote, which counts as verified.
func (v *View) Add(d Draft) (Record, error) {
	r, err := d.record(FromUser)
	if err != nil {
		return r, err
	}
	err = v.write(func(c *change) error {
		if err := c.sight().checkKey(&r); err != nil {
			return err
		}
		c.create(&r)
		return nil
	})
	return r, err
}

// A Target is a record at the revision that a person last saw. Scope may be empty.
type Target struct {
	Scope    Scope
	ID       string
	Revision int
}

// Edit changes a record's content.
func (v *View) Edit(t Target, content string) (Record, error) {
	return v.revise(t, func(r *Record) error {
		r.Content = content
		return r.tidy()
	})
}

// Archive keeps a record from the model, and frees its key.
func (v *View) Archive(t Target) (Record, error) { return v.setStatus(t, Archived) }

// Restore undoes Archive.
func (v *View) Restore(t Target) (Record, error) { return v.setStatus(t, Active) }

func (v *View) setStatus(t Target, status Status) (Record, error) {
	return v.revise(t, func(r *Record) error {
		if r.Status == status {
			return event.Errorf(event.CodeConflict, "memory %s is already %s", r.ID, status)
		}
		r.Status = status
		return nil
	})
}

// Confirm marks a record as verified, and keeps its source.
func (v *View) Confirm(t Target) (Record, error) {
	return v.revise(t, func(r *Record) error {
		r.Verified = true
		return nil
	})
}

func (v *View) revise(t Target, alter func(*Record) error) (r Record, err error) {
	err = v.writeTo(t.Scope, t.ID, func(c *change, e *entry) error {
		if e.Revision != t.Revision {
			return stale(e, t.Revision)
		}
		r = e.Record
		r.automatic = false
		if err := cmp.Or(alter(&r), c.sight().checkKey(&r)); err != nil {
			return err
		}
		c.advance(&r, e)
		return nil
	})
	return r, err
}

func stale(e *entry, revision int) error {
	return event.Errorf(event.CodeConflict, "memory %s is at revision %d, not %d; run /memory show %s", e.ID, e.Revision, revision, e.ID)
}

// Forget takes a record out of every view for good. Its bytes stay until a purge.
func (v *View) Forget(scope Scope, id string) error {
	return v.writeTo(scope, id, func(c *change, e *entry) error {
		c.advance(&Record{ID: e.ID, Scope: e.Scope, Project: e.Project, Status: forgotten}, e)
		return nil
	})
}

// writeTo is write, for a change to one record.
func (v *View) writeTo(scope Scope, id string, fn func(*change, *entry) error) error {
	return v.write(func(c *change) error {
		e, err := c.sight().find(scope, id)
		if err != nil {
			return err
		}
		return fn(c, e)
	})
}
