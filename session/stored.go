package session

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/journal"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// Fork copies the journal in parent to dir: up to the user's item with the id
// before, or if that is empty, up to the last turn boundary. It takes no lock,
// so it also forks a session that another process holds.
func Fork(parent, dir, before string) error {
	segment, err := journal.ReadCurrent[record](parent)
	if err != nil {
		return err
	}
	title := segment.Title
	folded, err := fold(segment)
	if err != nil {
		return err
	}
	before = cmp.Or(before, folded.Turn)
	for before != "" {
		holds := func(r record) bool {
			return slices.ContainsFunc(r.Items, func(it item) bool { return it.ID == before })
		}
		if i := slices.IndexFunc(segment.Records, holds); i >= 0 {
			segment.Records = segment.Records[:i]
			break
		}
		if segment.Segment <= 1 {
			return event.Errorf(event.CodeNotFound, "session %s has no message %s", filepath.Base(parent), before)
		}
		if segment, err = journal.ReadClosed[record](parent, segment.Segment-1); err != nil {
			return err
		}
	}
	segment.Title, segment.Parent, segment.Created = title, filepath.Base(parent), time.Now().UTC()
	segment.Records = append(segment.Records, record{Forked: true})
	return journal.Fork(parent, dir, segment)
}

// Fork is the function [Fork] for this session, which need not have a journal yet.
func (s *Session) Fork(dir, before string) error {
	if err := s.Store(); err != nil {
		return err
	}
	return Fork(s.dir, dir, before)
}

// Store gives the session a journal even if it has had no message yet.
func (s *Session) Store() error {
	return s.try(func() error {
		if s.log == nil {
			return s.create("")
		}
		return s.flush()
	})
}

// Title is the title of the session stored in dir, whose header has none because
// it was written before the first message.
func Title(dir string) string {
	segment, _ := journal.ReadCurrent[record](dir)
	folded, _ := fold(segment)
	return folded.firstWords()
}

// Mentions reports whether the user or the assistant said each of the words in
// the session stored in dir, in any letter case.
func Mentions(dir string, words []string) (bool, error) {
	// missing maps each word to its form inside a JSON string, which a line must
	// hold to be worth decoding.
	missing := map[string][]byte{}
	for _, word := range words {
		word = strings.ToLower(word)
		quoted, _ := jsontext.AppendQuote(nil, word)
		missing[word] = quoted[1 : len(quoted)-1]
	}
	// Lowering is most of the cost, and much less where only ASCII has a case.
	lowerInto, lower := files.LowerASCII, []byte(nil)
	if strings.ContainsFunc(strings.Join(words, ""), func(r rune) bool { return r > unicode.MaxASCII && unicode.SimpleFold(r) != r }) {
		lowerInto = func(_, line []byte) []byte { return bytes.ToLower(line) }
	}
	wanted := func(line []byte) bool {
		lower = lowerInto(lower, line)
		for _, quoted := range missing {
			if bytes.Contains(lower, quoted) {
				return true
			}
		}
		return false
	}
	err := journal.Scan(dir, wanted, func(r record) bool {
		if r.Entry != nil && (r.Entry.is(model.User) || r.Entry.is(model.Assistant)) {
			said := strings.ToLower(r.Entry.Message.Text())
			for word := range missing {
				if strings.Contains(said, word) {
					delete(missing, word)
				}
			}
		}
		return len(missing) > 0
	})
	return len(missing) == 0, err
}
