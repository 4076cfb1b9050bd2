package session

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/journal"
)

// syncDelay is how far behind a turn's end the journal is synced, so that the
// disk's wait falls in the pause before the next message.
const syncDelay = 100 * time.Millisecond

// recorder is the owner's hold on the journal.
type recorder struct {
	// log is nil until the first message, so that an unused session leaves no file.
	log   *journal.Log[record]
	title string
	// unwritten holds records that are applied but not yet in the journal: those
	// from before the first message, and those that met a failing disk.
	unwritten []record
	syncLater *time.Timer
	// draft is the unsent text, while there is no journal to keep it beside.
	draft string
	// returned is what was last handed back, while that is in the draft.
	returned string
}

// commit writes a record and then applies it. If it fails, nothing has changed.
func (s *Session) commit(r record) error {
	if s.ctx.Err() != nil {
		return ErrClosed
	}
	if err := s.write(r); err != nil {
		return err
	}
	s.absorb(r)
	return nil
}

// keep applies a record of something that has happened, whether or not it can
// be written. The next flush or commit writes it, or reports why not.
func (s *Session) keep(r record) {
	if s.write(r) != nil {
		s.unwritten = append(s.unwritten, r)
	}
	s.absorb(r)
}

// absorb applies a record and reports its items.
func (s *Session) absorb(r record) {
	if s.apply(r); s.title == "" && s.log != nil {
		s.title = s.firstWords()
		s.log.Header.Title = s.title // for the next segment
	}
	for _, it := range r.Items {
		s.settle(it.ID)
	}
	s.dirty = true
}

func (s *Session) write(r record) error {
	if s.parent != nil {
		return nil
	}
	if s.log == nil && r.Entry == nil && r.Wait == nil {
		s.unwritten = append(s.unwritten, r)
		return nil
	}
	if s.log == nil {
		return s.create(r.headline(), r)
	}
	return s.flush(r)
}

func (s *Session) create(title string, records ...record) (err error) {
	header := journal.Header{Folder: s.folder, Title: Headline(title), Created: s.clock.Now().UTC()}
	if s.log, err = journal.Create(s.dir, header, append(s.unwritten, records...)...); err == nil {
		s.title, s.unwritten = header.Title, nil
	}
	return err
}

// flush writes what is owed to the journal, and then these records.
func (s *Session) flush(records ...record) error {
	if records = append(s.unwritten, records...); s.log == nil || len(records) == 0 {
		return nil
	}
	if err := s.log.Append(records...); err != nil {
		return err
	}
	s.unwritten = nil
	return nil
}

// sync puts the journal on the disk. The owner goes on meanwhile.
func (s *Session) sync() error {
	if s.parent != nil {
		return s.parent.session.sync()
	}
	var log *journal.Log[record]
	if err := s.try(func() error { log = s.log; return s.flush() }); err != nil || log == nil {
		return err
	}
	return log.Sync()
}

func (s *Session) syncSoon() {
	if s.syncLater != nil {
		s.syncLater.Reset(syncDelay)
	} else if log := s.log; log != nil {
		// A disk that fails here fails the next write too, which is reported.
		s.syncLater = time.AfterFunc(syncDelay, func() { _ = log.Sync() })
	}
}

func (s *Session) release() error {
	if s.syncLater != nil {
		s.syncLater.Stop()
	}
	if s.log == nil {
		return nil
	}
	return errors.Join(s.flush(), s.log.Close())
}

// headline is the text that names a session whose first record this is.
func (r record) headline() string {
	switch {
	case len(r.Items) > 0 && r.Items[0].Title != "":
		return r.Items[0].Title
	case len(r.Items) > 0 && r.Items[0].Text != "":
		return r.Items[0].Text
	case r.Wait != nil:
		return r.Wait.shown()
	}
	return r.Entry.Message.Text()
}

// firstWords is the title of a session that was stored before its first message.
func (s *state) firstWords() string {
	if i := slices.IndexFunc(s.Transcript, func(it item) bool { return it.Kind == event.KindUser }); i >= 0 {
		return Headline(s.Transcript[i].Text)
	}
	return ""
}

// Headline shortens text to one line of a list.
func Headline(text string) string {
	const most = 80
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line[:min(len(line), 4*most+4)]); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return strings.TrimSpace(line)
}
