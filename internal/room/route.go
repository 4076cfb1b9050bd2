package room

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxRelays is how often agents may call on each other between two messages of humans.
const maxRelays = 6

var halted = Phrase{
	En: "The agents have called on each other %d times. They now wait for a person.",
	Zh: "智能体之间已连续对话 %d 次，现在等待有人发言。",
}

// A floor is what the log so far means for the next message.
type floor struct {
	// asking names the agents whose question is open, the newest last.
	asking []string
	relays int
	// halted is true once the room has said that the agents must wait.
	halted bool
}

func (f *floor) absorb(m Message) {
	closeFor := func(agents ...string) {
		f.asking = slices.DeleteFunc(f.asking, func(name string) bool { return slices.Contains(agents, name) })
	}
	switch {
	case m.Kind == Human:
		f.relays, f.halted = 0, false
		if len(f.asking) > 0 {
			if entry, _ := Command(m.Body()); entry == nil {
				closeFor(m.To...)
			}
		}
	case m.Kind == Itself:
		f.halted = true
	case m.Card == Question:
		closeFor(m.Author)
		f.asking = append(f.asking, m.Author)
	case m.Card == Closed:
		closeFor(m.Author)
	default:
		f.relays += len(m.To)
	}
}

// route returns the agents that are to act on a message, and whether the limit
// on relays keeps it from them. It is decided here and stored, so that agents
// on different machines cannot disagree.
func (r *Room) route(m Message) (to []string, cut bool) {
	if m.Card != "" {
		return nil, false
	}
	r.joining.RLock()
	defer r.joining.RUnlock()
	first, all := r.mentions(m.Text)
	for _, member := range all {
		if member.Kind == Agent && member.Name != m.Author {
			to = append(to, member.Name)
		}
	}
	switch {
	case m.Kind == Agent && len(to) > 0 && r.floor.relays+len(to) > maxRelays:
		return nil, true
	case m.Kind == Agent || len(to) > 0 || first != nil:
		return to, false
	}
	if entry, _ := Command(m.Text); entry == nil {
		for _, name := range slices.Backward(r.floor.asking) {
			if r.names[strings.ToLower(name)] != nil {
				return []string{name}, false
			}
		}
	}
	if i := slices.IndexFunc(r.charter.Members, func(m *Member) bool { return m.Origin == hostOrigin }); i >= 0 {
		to = []string{r.charter.Members[i].Name}
	}
	return to, false
}

// mentions returns the members that the text names after an @, and the one that it opens with.
func (r *Room) mentions(text string) (first *Member, all []*Member) {
	runes := []rune(strings.ToLower(strings.TrimSpace(text)))
	for at, c := range runes {
		if !isAt(c) || (at > 0 && inWord(runes[at-1])) {
			continue
		}
		rest := runes[at+1:]
		end := min(len(rest), maxName+len("-1000"))
		if next := slices.IndexFunc(rest[:end], isAt); next >= 0 {
			end = next
		}
		for ; end > 0; end-- {
			member := r.names[string(rest[:end])]
			if member == nil || !endsName(string(rest[end:min(end+2, len(rest))])) {
				continue
			}
			if at == 0 {
				first = member
			}
			if !slices.Contains(all, member) {
				all = append(all, member)
			}
			break
		}
	}
	return first, all
}

func isAt(c rune) bool { return c == '@' || c == '＠' }

// inWord leaves out Chinese characters, which follow a name with no space.
func inWord(c rune) bool {
	return c == '_' || c == '-' || c == '/' || unicode.IsDigit(c) || (unicode.IsLetter(c) && !unicode.Is(unicode.Han, c))
}

// endsName reports whether a name ends before this text, which it does not in @ada.go or @ada/notes.
func endsName(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "."))
	return !inWord(next)
}

// Body is the text without the addresses at its two ends, so that "@ada /clear"
// and "/clear @ada" are both the command.
func (m Message) Body() string {
	text := strings.TrimSpace(m.Text)
	for before := ""; before != text; {
		before = text
		for _, name := range m.To {
			text = cutAddress(cutAddress(text, "@"+name), "＠"+name)
		}
	}
	return text
}

func cutAddress(text, address string) string {
	n := len(address)
	switch {
	case len(text) < n:
	case strings.EqualFold(text[:n], address) && endsName(text[n:]):
		return strings.TrimLeftFunc(text[n:], func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(":,：，", c) })
	case strings.EqualFold(text[len(text)-n:], address):
		return strings.TrimSpace(text[:len(text)-n])
	}
	return text
}
