package memory

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// A ref names one revision of a record, and why a model was given it. A journal
// holds refs in place of text, so that forgetting a record needs no journal to
// be rewritten. It is written as m_4f2@3/told/120/X7QK.
type ref struct {
	id       string
	revision int
	use      use
	// detail is, for a call, the optional arguments that it had. For the uses of
	// Recall it is the store's seq at the time, from which later news is told apart.
	detail string
}

type use string

const (
	told    use = "told"    // within the budget, or as news
	matched use = "matched" // because it fits the user's message
	grown   use = "grown"   // a revision too long to tell, in place of one that was told
	found   use = "found"   // by memory_search
	call    use = "call"    // as the arguments of remember
)

// issue writes the ref with a random end. A session drops for good a ref that
// once failed, so a record that applies again needs one that it has not seen.
func (r ref) issue() string {
	return fmt.Sprintf("%s@%d/%s/%s/%.4s", r.id, r.revision, r.use, r.detail, rand.Text())
}

func parseRef(text string) (r ref) {
	var revision, how string
	r.id, text, _ = strings.Cut(text, "@")
	revision, text, _ = strings.Cut(text, "/")
	how, text, _ = strings.Cut(text, "/")
	r.detail, _, _ = strings.Cut(text, "/")
	r.revision, _ = strconv.Atoi(revision)
	r.use = use(how)
	return r
}

// Resolve returns the text that a ref stands for, which never changes. It
// fails once the record is forgotten, archived, hidden or in another project.
func (v *View) Resolve(name string) (text string, ok bool) {
	r := parseRef(name)
	resolve := func(s sight) {
		// A session resolves its subagents' refs too, and holds none that it was not given.
		if latest := s.latest(r.id); latest != nil {
			s.Agent = latest.Agent
		}
		text, ok = "", false
		if e, _ := s.resolve(r); e != nil {
			text, ok = e.text(r), true
		}
	}
	// A store that cannot be read just now has not forgotten anything: what was read before stands.
	if v.read(resolve) != nil {
		v.store.guesses.Add(1)
		v.store.mu.Lock()
		defer v.store.mu.Unlock()
		if v.store.edition != nil {
			resolve(v.sight())
		}
	}
	return text, ok
}

// resolve returns the revision that a ref names and the record's latest, or two nils.
func (s sight) resolve(r ref) (e, latest *entry) {
	if latest = cmp.Or(s.project.stored(r.id), s.global.stored(r.id)); latest != nil && s.tells(latest) {
		e = s.revision(latest, r.revision)
	}
	if e == nil {
		return nil, nil
	}
	return e, latest
}

func (e *entry) text(r ref) string {
	switch r.use {
	case grown:
		return e.label() + "(too long to show; memory_search finds it)"
	case call:
		input := rememberInput{Text: e.Content}
		if strings.Contains(r.detail, "kind") {
			input.Kind = e.Kind
		}
		if strings.Contains(r.detail, "key") {
			input.Key = e.Key
		}
		if strings.Contains(r.detail, "scope") {
			input.Scope = e.Scope
		}
		text, _ := json.Marshal(input) // cannot fail: tidy let only UTF-8 in
		return string(text)
	}
	// A line of the content must not pass for another record, perhaps a verified one.
	return e.label() + strings.ReplaceAll(e.Content, "\n- [m_", "\n  - [m_")
}

func (e *entry) label() string {
	label := "- [" + e.ID + " " + e.Kind
	if e.Key != "" {
		label += " key=" + strconv.Quote(e.Key)
	}
	if e.Scope == Global {
		label += " global"
	}
	if !e.Verified {
		label += " unverified"
	}
	if e.Revision > 1 {
		label += " revision " + strconv.Itoa(e.Revision)
	}
	return label + "] "
}

// cost estimates the tokens that telling an entry takes.
func (e *entry) cost() int {
	if e.tokens == 0 {
		e.tokens = tokens(e.label()+e.Content) + 1
	}
	return e.tokens
}

// tokens counts four ASCII characters, or one of any other kind, as a token.
func tokens(text string) int {
	quarters := 3
	for _, r := range text {
		if quarters++; r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return quarters / 4
}
