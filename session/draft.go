package session

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

func (s *Session) draftFile() store.File[string] {
	return store.File[string]{Path: filepath.Join(s.dir, s.id+".draft"), Version: 1}
}

// SetDraft keeps the composer's unsent text for the next [Session.Open].
func (s *Session) SetDraft(text string) error {
	return s.try(func() error { return s.setDraft(s.clean(text)) })
}

// dropReturned clears a draft that was handed back, once it has been sent again.
func (s *Session) dropReturned(sent string) {
	if s.returned == "" || !strings.Contains(sent, s.returned) {
		return
	}
	if draft, _ := s.peekDraft(); strings.Contains(sent, draft) {
		_ = s.setDraft("") // at worst it comes back once more
	}
}

func (s *Session) setDraft(text string) error {
	s.returned = ""
	if s.log == nil {
		s.draft = text
		return nil
	}
	if s.draft = ""; strings.TrimSpace(text) != "" {
		return s.draftFile().Write(text)
	}
	if err := os.Remove(s.draftFile().Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Session) peekDraft() (string, error) {
	if s.log == nil {
		return s.draft, nil
	}
	return s.draftFile().Read()
}

func (s *Session) takeDraft() string {
	text, err := s.peekDraft()
	if err == nil && text != "" {
		err = s.setDraft("")
	}
	if err != nil {
		s.notice(event.Failed, "The draft could not be restored: "+err.Error())
	}
	return text
}

// saveDraft gives a session that holds nothing but a draft a journal, so that
// it can be resumed.
func (s *Session) saveDraft() error {
	if s.log != nil || strings.TrimSpace(s.draft) == "" {
		return nil
	}
	if err := s.create(s.draft); err != nil {
		return err
	}
	return s.setDraft(s.draft)
}

// handBack moves the user's unsent messages to the draft, and returns them.
func (s *Session) handBack() string {
	var texts []string
	for _, p := range s.Pending {
		if p.fromUser() {
			texts = append(texts, cmp.Or(p.Line, p.shown()))
		}
	}
	if len(texts) == 0 {
		return ""
	}
	returned := strings.Join(texts, "\n\n")
	draft, err := s.peekDraft()
	if err == nil {
		err = s.setDraft(strings.TrimSpace(returned + "\n\n" + draft))
	}
	if err != nil {
		s.notice(event.Failed, "These messages were not sent, and could not be kept as the draft ("+err.Error()+"):\n"+returned)
	}
	for i := len(s.Pending); i > 0; i-- {
		if s.Pending[i-1].fromUser() {
			s.keep(record{Took: i})
		}
	}
	s.returned = returned
	s.emit(event.Event{Returned: &event.Returned{Text: returned}})
	return returned
}
