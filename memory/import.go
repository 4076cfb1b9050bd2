package memory

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// The limits of an import, which is held in memory whole.
const (
	// MaxImport is in bytes: about a million records of the usual length.
	MaxImport = 256 << 20
	// mostImported is for a file of very short ones.
	mostImported = 2_000_000
)

// ReadText reads at most limit bytes of UTF-8, honouring a byte order mark.
func ReadText(r io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, xunicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return "", tooLarge(limit)
	}
	return string(text), err
}

func tooLarge(limit int) error {
	return event.Errorf(event.CodeTooLarge, "it is larger than the limit of %s", humanize.IBytes(uint64(limit)))
}

// ReadFile is ReadText for a file to import.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > MaxImport {
		return "", tooLarge(MaxImport)
	}
	return ReadText(file, MaxImport)
}

// Imported is what an import did.
type Imported struct {
	Scope     Scope `json:"scope"`
	Added     int   `json:"added"`
	Edited    int   `json:"edited"`
	Unchanged int   `json:"unchanged"`
	// Absent counts the scope's records that the file does not have. They are kept.
	Absent int `json:"absent"`

	headings map[int]string // of the records added or edited, by line
}

func (done Imported) String() string {
	text := fmt.Sprintf("Imported into %s memory: %d added, %d edited, %d unchanged.", done.Scope, done.Added, done.Edited, done.Unchanged)
	if done.Absent > 0 {
		text += fmt.Sprintf(" Kept %d that the file does not have; only /memory forget removes a record.", done.Absent)
	}
	return text
}

// Import applies the edits and additions in an export, all of them or none.
// With no scope it takes the one that the file names, or else the project.
func (v *View) Import(scope Scope, text, session string) (done Imported, err error) {
	named, sections, err := parse(text)
	if err == nil && scope != "" && named != "" && scope != named {
		err = event.Errorf(event.CodeUsage, "the file is an export of the %s scope, not the %s one", named, scope)
	}
	if err == nil {
		done.Scope, done.headings = cmp.Or(scope, named, Project), map[int]string{}
		err = v.write(func(c *change) error { return c.importAll(sections, session, &done) })
	}
	if err != nil {
		return Imported{}, fmt.Errorf("nothing was imported: %w", err)
	}
	return done, nil
}

func (c *change) importAll(sections []section, session string, done *Imported) error {
	shelf := c.sight().shelves(done.Scope)[0]
	matchAdditions(shelf, sections)
	if err := cmp.Or(checkIDs(shelf, sections), checkKeys(shelf, sections)); err != nil {
		return err
	}
	for _, section := range sections {
		if done.Scope == Global && section.Agent != "" {
			return section.errorf(event.CodeUsage, "%v", errGlobalAgent)
		}
		section.Scope, section.Source, section.Session = done.Scope, FromImport, session
		c.importOne(section, shelf.stored(section.ID), done)
	}
	done.Absent = shelf.Active + shelf.Archived - done.Edited - done.Unchanged
	return nil
}

func (c *change) importOne(s section, stored *entry, done *Imported) {
	r := s.Record
	switch {
	case stored == nil:
		c.create(&r)
		done.Added++
	case s.same(&stored.Record):
		done.Unchanged++
		return
	default:
		r = stored.Record
		r.Kind, r.Key, r.Content, r.Status, r.Agent, r.automatic = s.Kind, s.Key, s.Content, s.Status, s.Agent, false
		c.advance(&r, stored)
		done.Edited++
	}
	done.headings[s.line] = r.heading()
}

// A gist is a record apart from what an editor may change unasked.
type gist struct {
	slot
	kind, content string
	status        Status
}

func (r *Record) gist() gist {
	lines := strings.Split(norm.NFC.String(r.Content), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return gist{slot{r.Agent, norm.NFC.String(r.Key)}, r.Kind, strings.Join(lines, "\n"), r.Status}
}

func (r *Record) same(other *Record) bool { return r.gist() == other.gist() }

// matchAdditions gives an id to each addition that is already stored, so that
// importing a file twice adds nothing twice.
func matchAdditions(shelf *shelf, sections []section) {
	if shelf.Active == 0 {
		return
	}
	named, stored, looked := byID(sections), map[gist][]*entry{}, map[string]bool{}
	for i := range sections {
		s := &sections[i]
		if s.ID != "" {
			continue
		}
		if label := s.textLabel(); !looked[label] {
			looked[label] = true
			for _, e := range slices.Backward(slices.Collect(shelf.labelled(label))) {
				if gist := e.gist(); e.Status == Active && named[e.ID] == nil {
					stored[gist] = append(stored[gist], e)
				}
			}
		}
		if gist := s.gist(); len(stored[gist]) > 0 {
			s.ID, s.Revision = stored[gist][0].ID, stored[gist][0].Revision
			stored[gist] = stored[gist][1:]
		}
	}
}

// byID has the first section with each id.
func byID(sections []section) map[string]*section {
	named := map[string]*section{}
	for i, s := range slices.Backward(sections) {
		if s.ID != "" {
			named[s.ID] = &sections[i]
		}
	}
	return named
}

// checkIDs refuses what is repeated, stale, forgotten or another shelf's. An id
// that the store has never seen is an addition, as from another machine.
func checkIDs(shelf *shelf, sections []section) error {
	named := byID(sections)
	for _, s := range sections {
		switch e := shelf.latest(s.ID); {
		case s.ID != "" && named[s.ID].line != s.line:
			return s.errorf(event.CodeUsage, "memory %s is also on line %d; for a new record, leave the heading's comment out", s.ID, named[s.ID].line)
		case e == nil:
		case !e.kept():
			return s.errorf(event.CodeConflict, "memory %s was forgotten and cannot come back; delete it from the file", s.ID)
		case e.shelf() != shelf.name:
			return s.errorf(event.CodeConflict, "memory %s belongs to %s; to copy it here, leave the heading's comment out", s.ID, e.shelf())
		case e.Revision != s.Revision:
			return s.errorf(event.CodeConflict, "memory %s is at revision %d, not %d; export again and redo the edit", s.ID, e.Revision, s.Revision)
		}
	}
	return nil
}

// checkKeys judges the outcome as a whole, so that two records may swap keys.
func checkKeys(shelf *shelf, sections []section) error {
	named, lines := byID(sections), map[slot]int{}
	for _, s := range sections {
		if s.Key == "" || s.Status != Active {
			continue
		}
		if line := lines[s.slot()]; line != 0 {
			return s.errorf(event.CodeConflict, "the key %q is also on line %d; change or archive one of the two", s.Key, line)
		}
		if holder := shelf.holder(s.slot()); holder != nil && named[holder.ID] == nil {
			return s.errorf(event.CodeConflict, "memory %s already has the key %q; export again and edit that record", holder.ID, s.Key)
		}
		lines[s.slot()] = s.line
	}
	return nil
}
