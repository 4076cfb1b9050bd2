package session

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A conversation is what the model is sent. It only grows until a compaction
// replaces it.
type conversation struct {
	// Opened is true once the opening notes, which join the system text, are set.
	Opened  bool    `json:"opened,omitzero"`
	Opening []Note  `json:"opening,omitzero"`
	Entries []entry `json:"entries,omitzero"`
	// Told holds what was last said under each note's key.
	Told map[string]told `json:"told,omitzero"`
	// Given and Found hold the refs in notes and in tool results.
	Given []string `json:"given,omitzero"`
	Found []string `json:"found,omitzero"`
	// Gone holds the refs that are left out for good.
	Gone []string `json:"gone,omitzero"`
	// Prefix is the digest of model, system text and tools since entry Epoch.
	Prefix string `json:"prefix,omitzero"`
	Epoch  int    `json:"epoch,omitzero"`

	view view
}

// An entry is one message of the conversation: Message, or else Notes.
type entry struct {
	Message *model.Message `json:"message,omitzero"`
	Notes   []Note         `json:"notes,omitzero"`
	// Request marks a task that the model was given, Typed one that a person
	// typed, and Opens the first entry of a turn.
	Request bool `json:"request,omitzero"`
	Typed   bool `json:"typed,omitzero"`
	Opens   bool `json:"opens,omitzero"`
	// Line is what was typed, where that is not the text.
	Line string `json:"line,omitzero"`
	// Calls holds the item id of each call in an assistant's message.
	Calls []string `json:"calls,omitzero"`
	// Refs and InputRef are those of a tool's result.
	Refs     []string `json:"refs,omitzero"`
	InputRef string   `json:"inputRef,omitzero"`
}

type told struct {
	Digest  string `json:"digest"`
	Passing bool   `json:"passing,omitzero"`
}

// news is a batch of notes.
type news struct {
	Notes []Note `json:"notes,omitzero"`
	// Ahead places it before the newest entry, which has not been sent yet, so
	// that the user has the last word.
	Ahead bool `json:"ahead,omitzero"`
}

// An epoch starts where the prefix had to be rewritten.
type epoch struct {
	Prefix string   `json:"prefix"`
	Gone   []string `json:"gone,omitzero"`
}

func (e entry) is(role model.Role) bool { return e.Message != nil && e.Message.Role == role }

func (c *conversation) add(e entry) {
	c.Found = append(c.Found, e.Refs...)
	if e.InputRef != "" {
		c.Found = append(c.Found, e.InputRef)
		asker, _ := c.step()
		c.view.truncate(max(asker, 0))
	}
	c.Entries = append(c.Entries, e)
}

func (c *conversation) tell(n news) {
	if c.Told == nil {
		c.Told = map[string]told{}
	}
	for _, note := range n.Notes {
		c.Told[note.Key] = told{note.digest(), note.Passing}
		if note.Withdrawn {
			delete(c.Told, note.Key)
		}
		c.Given = append(c.Given, note.Refs...)
	}
	switch last := len(c.Entries) - 1; {
	case !c.Opened:
		c.Opened, c.Opening, c.view.system = true, n.Notes, ""
	case n.Ahead && last >= 0:
		c.Entries = slices.Insert(c.Entries, last, entry{Notes: n.Notes})
		c.view.truncate(last)
	default:
		c.Entries = append(c.Entries, entry{Notes: n.Notes})
	}
}

func (c *conversation) begin(e epoch) {
	c.Prefix, c.Epoch, c.view.system = e.Prefix, len(c.Entries), ""
	if len(e.Gone) > 0 {
		gone := func(ref string) bool { return slices.Contains(e.Gone, ref) }
		c.Given = slices.DeleteFunc(slices.Clone(c.Given), gone)
		c.Found = slices.DeleteFunc(slices.Clone(c.Found), gone)
		c.Gone = append(c.Gone, e.Gone...)
		c.view.truncate(0)
	}
}

// untold returns the news in these notes, or nil if there is none.
func (c *conversation) untold(notes []Note) *news {
	var fresh []Note
	for _, note := range notes {
		if c.Told[note.Key].Digest != note.digest() {
			fresh = append(fresh, note)
		}
	}
	var missing []string
	for key, told := range c.Told {
		if !told.Passing && !slices.ContainsFunc(notes, func(n Note) bool { return n.Key == key }) {
			missing = append(missing, key)
		}
	}
	slices.Sort(missing)
	for _, key := range missing {
		fresh = append(fresh, Note{Key: key, Withdrawn: true})
	}
	if len(fresh) == 0 && c.Opened {
		return nil
	}
	return &news{Notes: fresh}
}

// step returns the place of the entry that the newest results answer, and how
// many of those there are. The place is -1 in an empty conversation.
func (c *conversation) step() (asker, answered int) {
	asker = len(c.Entries) - 1
	for asker >= 0 && c.Entries[asker].is(model.Result) {
		asker--
	}
	return asker, len(c.Entries) - 1 - asker
}

// A call is a tool call and the id of its item.
type call struct {
	model.Part
	item string
}

// openCalls lists the calls that have no result yet.
func (c *conversation) openCalls() (calls []call) {
	asker, answered := c.step()
	if asker < 0 || !c.Entries[asker].is(model.Assistant) {
		return nil
	}
	e := c.Entries[asker]
	for _, part := range e.Message.Parts {
		if part.Kind == model.CallPart && len(calls) < len(e.Calls) {
			calls = append(calls, call{part, e.Calls[len(calls)]})
		}
	}
	return calls[min(answered, len(calls)):]
}

func (c call) result(text string, failed bool) *model.Message {
	message := model.Say(model.Result, text)
	message.CallID, message.Tool, message.Failed = c.ID, c.Name, failed
	return message
}

// branch returns a copy that can be added to without changing c.
func (c *conversation) branch() *conversation {
	b := *c
	b.Entries, b.Told = slices.Clone(c.Entries), maps.Clone(c.Told)
	b.Given, b.Found, b.Gone = slices.Clip(c.Given), slices.Clip(c.Found), slices.Clip(c.Gone)
	b.view.messages, b.view.weights = slices.Clip(c.view.messages), slices.Clip(c.view.weights)
	return &b
}

func (n Note) digest() string { return digest(append([]string{n.Text}, n.Refs...)...) }

func digest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(hash, text)
		hash.Write([]byte{0})
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
