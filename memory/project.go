package memory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Place says which project a folder uses.
type Place struct {
	// Key is the folder's identity key.
	Key string `json:"key"`
	// Project is the id of the project in use, or empty while there is none.
	Project string `json:"project,omitzero"`
	// Registered is true if the project is the folder's own, and not that of one above.
	Registered bool `json:"registered"`
	// Projects has the identity keys of every project, by id.
	Projects map[string][]string `json:"projects"`
}

// Place registers nothing.
func (v *View) Place() (p Place, err error) {
	err = v.read(func(s sight) {
		v.locate()
		p = Place{Key: v.identity.key, Project: v.project, Projects: maps.Clone(s.projects)}
		p.Registered = v.registered()
	})
	return p, err
}

func (v *View) registered() bool {
	return slices.ContainsFunc(v.store.edition.projects[v.project], func(key string) bool { return slices.Contains(v.identity.own, key) })
}

func (e *edition) projectOf(key string) string {
	for id, keys := range e.projects {
		if slices.Contains(keys, key) {
			return id
		}
	}
	return ""
}

func (c *change) setKeys(project string, keys ...string) {
	c.tx.Set(projectPrefix+project, strings.Join(keys, "\x00"))
}

// ensureProject returns the project in use, registering the folder if it has none.
func (c *change) ensureProject() string {
	if c.project == "" {
		c.project = newID(projectIDs)
		c.setKeys(c.project, c.identity.key)
	}
	return c.project
}

// Register gives the folder a project of its own, unless it has one.
func (v *View) Register() (project string, created bool, err error) {
	err = v.write(func(c *change) error {
		if created = !c.registered(); created {
			c.project = ""
		}
		project = c.ensureProject()
		return nil
	})
	return project, created, err
}

// Relink attaches the folder to a project. It returns the project that the
// folder's key belonged to before, if another, whose records stay where they are.
func (v *View) Relink(project string) (before string, err error) {
	err = v.write(func(c *change) error {
		key, projects := c.identity.key, c.projects
		if err := c.checkProject(project); err != nil || slices.Contains(projects[project], key) {
			return err
		}
		if before = c.projectOf(key); before != "" {
			c.setKeys(before, slices.DeleteFunc(slices.Clone(projects[before]), func(k string) bool { return k == key })...)
		}
		c.setKeys(project, append(slices.Clone(projects[project]), key)...)
		return nil
	})
	return before, err
}

// Check refuses an id that no project has.
func (p Place) Check(id string) error {
	if _, ok := p.Projects[id]; !ok {
		return event.Errorf(event.CodeNotFound, "there is no project %q; /memory project lists them", id)
	}
	return nil
}

func (c *change) checkProject(id string) error { return Place{Projects: c.projects}.Check(id) }

// between is write, for a change to two projects.
func (v *View) between(from, to string, fn func(c *change, from, to *shelf) error) error {
	if from == to {
		return event.Errorf(event.CodeUsage, "both projects are %s; name two different ones", from)
	}
	return v.write(func(c *change) error {
		if err := cmp.Or(c.checkProject(from), c.checkProject(to)); err != nil {
			return err
		}
		return fn(c, c.shelf(from), c.shelf(to))
	})
}

// movedTo is a record as it would be on another shelf. Its history follows its id.
func (e *entry) movedTo(to *shelf) Record {
	r := e.Record
	r.place(to.name)
	return r
}

// rival is the record on this shelf that has the key of an active record from elsewhere.
func (s *shelf) rival(e *entry) *entry {
	if e.Status != Active {
		return nil
	}
	return s.holder(e.slot())
}

// Split moves records from one project to another, all of them or none.
func (v *View) Split(from, to string, ids []string) error {
	return v.between(from, to, func(c *change, source, target *shelf) error {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			e := source.visible(id)
			if e == nil {
				return event.Errorf(event.CodeNotFound, "there is no memory %q in project %s; nothing was moved", id, from)
			}
			if rival := target.rival(e); rival != nil {
				return event.Errorf(event.CodeConflict, "memory %s has the key %q, as %s does in project %s; archive one of them first", id, e.Key, rival.ID, to)
			}
			c.put(e.movedTo(target), e)
		}
		return nil
	})
}

// A Merger is what Merge did.
type Merger struct {
	Moved     int           `json:"moved"`
	Conflicts []KeyConflict `json:"conflicts"`
}

// A KeyConflict is a key that both projects had. The record that came in was archived.
type KeyConflict struct {
	Key      string `json:"key"`
	Kept     string `json:"kept"`
	Archived string `json:"archived"`
}

// Merge gives one project all the records and folders of another, which then ceases to exist.
func (v *View) Merge(into, from string) (m Merger, err error) {
	err = v.between(from, into, func(c *change, source, target *shelf) error {
		for e := range source.all() {
			r := e.movedTo(target)
			if rival := target.rival(e); rival == nil {
				c.put(r, e)
			} else {
				r.Status = Archived
				c.advance(&r, e)
				m.Conflicts = append(m.Conflicts, KeyConflict{r.Key, rival.ID, r.ID})
			}
		}
		m.Moved = source.Active + source.Archived
		c.setKeys(into, slices.Concat(c.projects[into], c.projects[from])...)
		c.tx.Delete(projectPrefix + from)
		return nil
	})
	return m, err
}
