package plain

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A claim is text in the composer that is no longer part of the draft.
type claim struct {
	text string
	made time.Time
	// spent is true once the text should be erased.
	spent bool
}

// A stretch is some bytes of a text.
type stretch struct{ from, to int }

// within finds the text in the composer, in two pieces if the user has gone on
// typing inside it. Text that they have changed in any other way is theirs again.
func (c *claim) within(composer string) []stretch {
	if at := strings.Index(composer, c.text); at >= 0 {
		return []stretch{{at, at + len(c.text)}}
	}
	typed := trimBlankLines(composer)
	start, shared := strings.Index(composer, typed), 0
	for shared < len(c.text) {
		_, size := utf8.DecodeRuneInString(c.text[shared:])
		if !strings.HasPrefix(typed[shared:], c.text[shared:shared+size]) {
			break
		}
		shared += size
	}
	if rest := c.text[shared:]; shared > 0 && strings.HasSuffix(typed[shared:], rest) {
		return []stretch{{start, start + shared}, {start + len(typed) - len(rest), start + len(typed)}}
	}
	return nil
}

// noteDraft follows a change, and reports whether the user is typing.
func (p *pad) noteDraft() bool {
	v := p.look()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.catchStrays(v)
	typing := v.composer != p.composer && strings.TrimSpace(v.composer) != ""
	if p.composer = v.composer; typing {
		p.f.front.Store(p)
	}
	return typing
}

func (p *pad) unclaimed() string {
	text := p.composer
	for _, c := range p.claims {
		for _, s := range slices.Backward(c.within(text)) {
			text = text[:s.from] + text[s.to:]
		}
	}
	return trimBlankLines(text)
}

// trimBlankLines keeps the first line's indentation, which pasted code needs.
func trimBlankLines(text string) string {
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	blank := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	return text[strings.LastIndexByte(text[:blank], '\n')+1:]
}

// draft is what the user has typed and not sent.
func (p *pad) draft() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unclaimed()
}

// unsent is the draft, with the text that has yet to join it.
func (p *pad) unsent() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return trimBlankLines(strings.Join(append(slices.Clone(p.fills), p.unclaimed()), "\n"))
}

// claim takes the draft, so that it cannot be sent twice. It stays in the
// composer until it is spent, and is the draft again if it is released.
func (p *pad) claim() *claim {
	c := &claim{made: time.Now()}
	time.AfterFunc(pace, func() { signal(p.wake) })
	p.change(func() {
		if c.text = p.unclaimed(); c.text != "" {
			p.claims = append(p.claims, c)
		}
	})
	return c
}

// sending reports whether a claim is about to be spent. Its text should then go
// before anything is added, since the user is about to type where it stands.
func (p *pad) sending() bool {
	return slices.ContainsFunc(p.claims, func(c *claim) bool { return time.Since(c.made) < pace })
}

func (p *pad) spend(c *claim) {
	p.change(func() { c.spent = true })
	signal(p.hurry)
}

func (p *pad) release(c *claim) {
	p.change(func() { p.claims = slices.DeleteFunc(p.claims, func(other *claim) bool { return other == c }) })
}

// erase takes sent text out of the composer, and leaves what was typed around it.
func (p *pad) erase(v view, c *claim) {
	pieces := c.within(v.composer)
	if pieces == nil {
		p.release(c)
		return
	}
	// The blank lines around it go too, but for one that the cursor can stand on.
	first, last := strings.IndexByte(v.composer, '\n')+1, len(strings.TrimSuffix(strings.TrimSuffix(v.composer, "\n"), "\r"))
	if trimBlankLines(v.composer) == c.text && first > 0 && first <= pieces[0].from && last < len(v.composer) {
		pieces = []stretch{{first, last}}
	}
	var edits []files.Edit
	for _, s := range pieces {
		edits = append(edits, files.Edit{Range: &event.Range{Start: v.position(s.from), End: v.position(s.to)}})
	}
	// The same words may have been typed again, so only an editor whose reply means
	// nothing is judged by the text.
	if now, applied := p.applyTo(v, edits...); applied && (!p.f.can.dropsSilently || c.within(now.composer) == nil) {
		p.release(c)
	}
}

// position is where a byte of the composer lies in the file.
func (v view) position(offset int) event.Position {
	before := marker + v.composer[:offset]
	return event.Position{Line: v.marker + strings.Count(before, "\n"), Character: units(before[strings.LastIndexByte(before, '\n')+1:])}
}

// units is the length of text as LSP counts it.
func units(text string) int { return len(utf16.Encode([]rune(text))) }
