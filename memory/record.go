package memory

import (
	"crypto/rand"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Scope says where a record applies. As a filter, the empty Scope means both.
type Scope string

// The scopes.
const (
	Global  Scope = "global"
	Project Scope = "project"
)

// Source says who made a record.
type Source string

// The sources.
const (
	FromUser   Source = "user"
	FromAgent  Source = "agent"
	FromImport Source = "import"
)

// Status says whether a record is in use.
type Status string

// The statuses. Only the first two are ever seen outside this package.
const (
	Active    Status = "active"
	Archived  Status = "archived"
	forgotten Status = "forgotten"
	purged    Status = "purged" // forgotten, and its history erased
)

const preference, fact = "preference", "fact"

// Kinds lists what a record can be.
func Kinds() []string { return []string{preference, "decision", fact, "lesson"} }

// The limits of one record, in bytes. The model reads a record whole or not at all.
const (
	MaxContent = 64 << 10
	MaxKey     = 200
)

// A Record is one thing remembered, at one revision.
type Record struct {
	ID    string `json:"id"`
	Scope Scope  `json:"scope"`
	// Project is the id of the project that holds the record.
	Project string `json:"project,omitzero"`
	// Agent names the subagent that alone is told of the record.
	Agent   string `json:"agent,omitzero"`
	Kind    string `json:"kind"`
	Key     string `json:"key,omitzero"`
	Content string `json:"content"`
	Source  Source `json:"source"`
	// Session is the id of the session in which the record was made.
	Session  string    `json:"session,omitzero"`
	Verified bool      `json:"verified"`
	Status   Status    `json:"status"`
	Revision int       `json:"revision"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
	// HiddenBy is the id of the project's record that has this global one's key.
	HiddenBy string `json:"hiddenBy,omitzero"`

	// automatic is true until a person touches the record; only then may the model replace it.
	automatic bool
}

const recordIDs, projectIDs = "m_", "p_" // how they start

// newID is random, so that records from two machines can meet in an import.
func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:10]) }

// tidy puts what a person or a model gave into its stored form, or says why it has none.
func (r *Record) tidy() error {
	r.Content = strings.TrimSpace(strings.ReplaceAll(r.Content, "\r\n", "\n"))
	r.Key = strings.Join(strings.Fields(r.Key), " ")
	r.Kind = strings.ToLower(r.Kind)
	switch {
	case !slices.Contains(Kinds(), r.Kind):
		return event.Errorf(event.CodeUsage, "%q is not a kind; use one of %s", r.Kind, strings.Join(Kinds(), ", "))
	case r.Content == "":
		return event.Errorf(event.CodeUsage, "a record needs some text")
	case len(r.Content) > MaxContent:
		return event.Errorf(event.CodeTooLarge, "the text is longer than a record's limit of %d KiB; split it, or keep it in a file", MaxContent>>10)
	case len(r.Key) > MaxKey || strings.Contains(r.Key, "<!--"):
		return event.Errorf(event.CodeUsage, "a key is at most %d bytes long and cannot hold <!--", MaxKey)
	case len(r.Agent) > MaxKey:
		return event.Errorf(event.CodeUsage, "an agent's name is at most %d bytes long", MaxKey)
	case !printable(r.Content) || !printable(r.Key) || !printable(r.Agent):
		return event.Errorf(event.CodeUsage, "the text holds control characters or is not UTF-8; a record takes plain text only")
	}
	return nil
}

// printable keeps out what could drive the terminal that lists the records.
func printable(text string) bool {
	return utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}

// A stored revision is numbers and then length-prefixed strings. Unlike JSON
// it decodes without copying, which is most of the cost of listing a scope.

func (r *Record) texts() [8]*string {
	return [...]*string{&r.ID, &r.Agent, &r.Kind, &r.Key, &r.Content, (*string)(&r.Source), &r.Session, (*string)(&r.Status)}
}

const verifiedFlag, automaticFlag = 1, 2

func (r *Record) encode() string {
	data := make([]byte, 0, len(r.Content)+len(r.Key)+100)
	var flags int64
	if r.Verified {
		flags |= verifiedFlag
	}
	if r.automatic {
		flags |= automaticFlag
	}
	for _, n := range []int64{flags, int64(r.Revision), r.Created.Unix(), r.Updated.Unix()} {
		data = binary.AppendVarint(data, n)
	}
	for _, text := range r.texts() {
		data = append(binary.AppendVarint(data, int64(len(*text))), *text...)
	}
	return string(data)
}

func (r *Record) decode(data string) (ok bool) {
	ok = true
	number := func() int64 {
		n, size := binary.Varint([]byte(data[:min(len(data), binary.MaxVarintLen64)]))
		ok, data = ok && size > 0, data[max(size, 0):]
		return n
	}
	flags := number()
	r.Verified, r.automatic = flags&verifiedFlag != 0, flags&automaticFlag != 0
	r.Revision = int(number())
	r.Created, r.Updated = time.Unix(number(), 0).UTC(), time.Unix(number(), 0).UTC()
	for _, text := range r.texts() {
		size := number()
		if size < 0 || size > int64(len(data)) {
			return false
		}
		*text, data = data[:size], data[size:]
	}
	return ok && data == ""
}
