package session

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// An item is an entry of the transcript as it is stored: with memory records by
// ref, as in [tool.Result].
type item struct {
	event.Item
	Refs     []string `json:"refs,omitzero"`
	InputRef string   `json:"inputRef,omitzero"`
}

// A liveItem is one that still runs, and so is in no record yet.
type liveItem struct {
	event.Item
	text strings.Builder
}

// Item ids count up, "i7" and then "i8", and a subagent's extend their call's,
// "i7.1". Their order is the transcript's.
func itemNumber(id string) int {
	own, _, _ := strings.Cut(strings.TrimPrefix(id, "i"), ".")
	n, _ := strconv.Atoi(own)
	return n
}

func compareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(itemNumber(a), itemNumber(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func (s *Session) newID() string {
	if s.parent != nil {
		return s.parent.newID()
	}
	s.LastID++
	return "i" + strconv.Itoa(s.LastID)
}

func (s *state) place(id string) (int, bool) {
	return slices.BinarySearchFunc(s.Transcript, id, func(it item, id string) int { return compareIDs(it.ID, id) })
}

func (s *state) list(it item) {
	if i, found := s.place(it.ID); found {
		s.Transcript[i] = it
	} else {
		s.Transcript = slices.Insert(s.Transcript, i, it)
	}
	s.LastID = max(s.LastID, itemNumber(it.ID))
	if it.Kind == event.KindPlan {
		s.Plan = &it
	}
}

// filled completes an item from the entry that shares its record, which spares
// the journal a second copy of each text. The entry must not be applied yet.
func (s *state) filled(it item, e *entry) item {
	if e == nil || e.Message == nil {
		return it
	}
	if open := s.Conversation.openCalls(); e.is(model.Result) && it.Tool != nil && len(open) > 0 {
		described := *it.Tool
		described.Input = jsontext.Value(open[0].Args)
		it.Tool, it.Refs, it.InputRef = &described, e.Refs, e.InputRef
	}
	switch {
	case it.Text != "":
	case it.Kind == event.KindReasoning:
		it.Text = reasoningOf(e.Message)
	case it.Kind == event.KindUser:
		it.Text = ownWords(e.Message)
	default:
		it.Text = e.Message.Text()
	}
	return it
}

func reasoningOf(message *model.Message) string {
	var text strings.Builder
	for _, part := range message.Parts {
		if part.Kind == model.ReasoningPart {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// shown is the item as a client gets it.
func (it item) shown(resolve resolver) event.Item {
	shown := it.Item
	if len(it.Refs) > 0 {
		shown.Text = withRefs(it.Text, it.Refs, resolve)
	}
	if it.InputRef != "" && it.Tool != nil {
		if input, ok := resolve(it.InputRef); ok {
			described := *it.Tool
			described.Input = jsontext.Value(input)
			shown.Tool = &described
		}
	}
	return shown
}

// show reports an item that no record holds. One that runs can then grow.
func (s *Session) show(it event.Item) {
	if s.parent != nil {
		it.Parent = s.parent.item
		s.parent.post(func(p *Session) { p.show(it) })
		return
	}
	s.drop(it.ID)
	if it.Status == event.Running {
		live := &liveItem{Item: it}
		live.text.WriteString(it.Text)
		s.live = append(s.live, live)
	}
	s.emit(event.Event{Item: &it})
}

// grow appends text to a running item.
func (s *Session) grow(id, text string) {
	if s.parent != nil {
		s.parent.post(func(p *Session) { p.grow(id, text) })
		return
	}
	for _, live := range s.live {
		if live.ID == id && text != "" {
			live.text.WriteString(text)
			s.emit(event.Event{Delta: &event.Delta{Item: id, Text: text}})
		}
	}
}

// settle reports an item that a record has just added.
func (s *Session) settle(id string) {
	i, _ := s.place(id)
	it := s.Transcript[i]
	if s.parent != nil {
		it.Parent = s.parent.item
		s.parent.post(func(p *Session) { p.keep(record{Items: []item{it}}) })
		return
	}
	s.drop(id)
	s.emit(event.Event{Item: new(it.shown(s.host.Resolve))})
}

func (s *Session) drop(id string) {
	s.live = slices.DeleteFunc(s.live, func(live *liveItem) bool { return live.ID == id })
}

func (s *Session) notice(status event.Status, text string) {
	s.keep(record{Items: []item{{Item: event.Item{ID: s.newID(), Kind: event.KindNotice, Status: status, Text: s.clean(text)}}}})
}

// Notice tells the user, in the transcript. It does not wait.
func (s *Session) Notice(text string) { s.post(func() { s.notice(event.Done, text) }) }

// clean is applied once to all text that enters the session.
func (s *Session) clean(text string) string {
	return s.host.Mask().Hide(strings.ToValidUTF8(text, "\uFFFD"))
}

// LastAnswer is the text of the newest assistant message that was finished.
func (s *Session) LastAnswer() string {
	return read(s, func() string {
		for _, it := range slices.Backward(s.Transcript) {
			if it.Kind == event.KindAssistant && it.Status == event.Done && it.Parent == "" {
				return it.Text
			}
		}
		return ""
	})
}
