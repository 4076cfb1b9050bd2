package plain

import (
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const (
	header      = "# Radian\n\n"
	headerLines = 2
	// marker parts the transcript from the composer, which is the rest of the file.
	marker       = "## You (type below, then send with a code action)"
	chatTemplate = header + marker + "\n\n"

	// settling is how long an editor may hold a change back before it reports it.
	settling = time.Second
)

// A pad is an open chat file, which we and the user write to at once.
//
// We add whole lines above the marker, one edit at a time. Typing below the
// marker cannot move that place, so those edits need no version, and a typist
// neither holds them up nor is disturbed. Whatever deletes text names its version.
type pad struct {
	*document

	mu sync.Mutex
	// stale is true while what is above the marker must give way to the header.
	stale bool
	// lines wait to go above the marker, and fills below it.
	lines  []byte
	fills  []string
	claims []*claim
	// composer is as the editor last reported it.
	composer string
}

// A claim is text in the composer that is no longer part of the draft.
type claim struct {
	text string
	// spent is true once the text should be erased.
	spent bool
}

func newPad(d *document) *pad {
	p := &pad{document: d}
	p.composer = p.look().composer
	return p
}

// A view is the chat file as the editor last reported it.
type view struct {
	version int32
	lines   int
	// marker is the marker's line, or -1, and slot is where lines are added.
	marker, slot int
	composer     string
}

func (p *pad) look() view {
	v := view{marker: -1}
	p.f.Client.Workspace.Files.View(p.uri, func(version int32, buffer *files.Buffer) {
		v.version, v.lines, v.marker = version, buffer.Len(), markerIn(buffer)
		if v.slot = v.marker; v.marker > 0 && strings.TrimSpace(buffer.Line(v.marker-1)) == "" {
			v.slot--
		}
		var composer strings.Builder
		for n := v.marker + 1; v.marker >= 0 && n < v.lines; n++ {
			composer.WriteString(buffer.Line(n))
		}
		v.composer = composer.String()
	})
	return v
}

func markerIn(buffer *files.Buffer) int {
	n := buffer.Len() - 1
	for n >= 0 && strings.TrimRightFunc(buffer.Line(n), unicode.IsSpace) != marker {
		n--
	}
	return n
}

// cursor is the start of the composer's last line.
func (v view) cursor() event.Position {
	return event.Position{Line: v.marker + 1 + strings.Count(strings.TrimSuffix(v.composer, "\n"), "\n")}
}

// change alters what waits, and has it seen to.
func (p *pad) change(alter func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	alter()
	signal(p.wake)
}

// write adds whole lines to the transcript.
func (p *pad) write(lines string) {
	lines = strings.ReplaceAll(inert(lines), marker, `\`+marker)
	p.change(func() { p.lines = append(p.lines, lines...) })
}

// restart empties the transcript.
func (p *pad) restart() { p.change(func() { p.stale, p.lines = true, nil }) }

// fill puts text in the composer, on lines of its own ahead of what is typed there.
func (p *pad) fill(text string) {
	text = strings.ReplaceAll(inert(text), marker, `\`+marker)
	if strings.TrimSpace(text) != "" {
		p.change(func() { p.fills = append(p.fills, text) })
	}
}

// noteDraft follows a change, and reports whether the user is typing.
func (p *pad) noteDraft() bool {
	composer := p.look().composer
	p.mu.Lock()
	defer p.mu.Unlock()
	typing := composer != p.composer && strings.TrimSpace(composer) != ""
	if p.composer = composer; typing {
		p.f.front.Store(p)
	}
	return typing
}

func (p *pad) unclaimed() string {
	text := p.composer
	for _, c := range p.claims {
		text = strings.Replace(text, c.text, "", 1)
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
	c := &claim{}
	p.change(func() {
		if c.text = p.unclaimed(); c.text != "" {
			p.claims = append(p.claims, c)
		}
	})
	return c
}

func (p *pad) spend(c *claim) { p.change(func() { c.spent = true }) }

func (p *pad) release(c *claim) {
	p.change(func() { p.claims = slices.DeleteFunc(p.claims, func(other *claim) bool { return other == c }) })
}

// step makes the most urgent edit, and reports whether there was one.
func (p *pad) step() bool {
	v := p.look()
	p.mu.Lock()
	p.stale = p.stale && v.marker != headerLines
	var edit func()
	switch spent := slices.IndexFunc(p.claims, func(c *claim) bool { return c.spent }); {
	case v.marker < 0:
		edit = func() { p.restoreMarker(v) }
	case spent >= 0:
		c := p.claims[spent]
		edit = func() { p.erase(v, c) }
	case p.stale:
		edit = func() { p.applyTo(v, replaceLines(0, v.marker, header)) }
	case len(p.fills) > 0:
		text := p.fills[0]
		edit = func() { p.prefill(v, text) }
	case len(p.lines) > 0:
		lines := string(p.lines)
		p.lines, edit = nil, func() { p.insert(v, lines) }
	}
	p.mu.Unlock()
	if edit != nil {
		edit()
	}
	return edit != nil
}

// await returns the first view for which a condition holds, or the last before the file closed.
func (p *pad) await(holds func(view) bool) view {
	for {
		v := p.look()
		if holds(v) || !p.isOpen() {
			return v
		}
		select {
		case <-p.wake:
		case <-p.ctx.Done():
		case <-time.After(settling):
		}
	}
}

// applyTo edits one version, and waits for the next, which the edit or the user makes.
func (p *pad) applyTo(v view, edits ...files.Edit) (after view, applied bool) {
	err := p.apply(&v.version, edits...)
	return p.await(func(now view) bool { return now.version != v.version }), err == nil
}

// add makes an edit that deletes nothing, and waits until the editor has reported it.
func (p *pad) add(v view, edit files.Edit, landed func(view) bool) (after view, applied bool) {
	if err := p.apply(nil, edit); err != nil {
		if p.isOpen() {
			p.f.complain("Cannot write to the chat file: " + err.Error() + ". Make it editable and type in it, or open it again.")
		}
		return p.await(func(now view) bool { return now.version != v.version }), false
	}
	// A change that is reported after the reply holds the edit. One that came before
	// may, or may be the user's alone.
	replied, since := p.look().version, time.Now()
	return p.await(func(now view) bool {
		return landed(now) || now.version != replied || now.marker != v.marker && time.Since(since) >= settling
	}), true
}

func (p *pad) insert(v view, lines string) {
	wanted := v.marker + strings.Count(lines, "\n")
	after, applied := p.add(v, replaceLines(v.slot, v.slot, lines), func(now view) bool { return now.marker == wanted })
	// If the user deleted lines above the marker just then, ours fell into the composer.
	text := strings.TrimSpace(lines)
	strayed := applied && after.marker != wanted && strings.Count(after.composer, text) > strings.Count(v.composer, text) && text != ""
	p.change(func() {
		if strayed {
			p.claims = append(p.claims, &claim{text, true})
		}
		if (strayed || !applied) && !p.stale {
			p.lines = append([]byte(lines), p.lines...)
		}
	})
	if after.marker != wanted {
		sleep(p.ctx, settling) // let them finish
	}
}

func (p *pad) prefill(v view, text string) {
	end := event.Position{Line: v.marker, Character: len(marker)}
	edit := files.Edit{Range: &event.Range{Start: end, End: end}, Text: "\n" + text}
	if _, applied := p.add(v, edit, func(now view) bool { return strings.HasPrefix(now.composer, text) }); applied {
		p.change(func() { p.fills = p.fills[1:] })
	}
}

// erase takes sent text out of the composer, and leaves what was typed around it.
func (p *pad) erase(v view, c *claim) {
	before, after, found := strings.Cut(v.composer, c.text)
	if !found {
		p.release(c)
		return
	}
	rest := before + after
	if strings.TrimSpace(rest) == "" {
		rest = "\n"
	}
	edits := files.Edits(v.composer, rest)
	for _, edit := range edits {
		edit.Range.Start.Line += v.marker + 1
		edit.Range.End.Line += v.marker + 1
	}
	// The same words may have been typed again, so only an editor whose reply means
	// nothing is judged by the text.
	if now, applied := p.applyTo(v, edits...); applied && (!p.f.can.dropsSilently || !strings.Contains(now.composer, c.text)) {
		p.release(c)
	}
}

// restoreMarker puts the marker after what is left, or in an emptied file, above the cursor.
func (p *pad) restoreMarker(v view) {
	edit := replaceLines(pastTheEnd, pastTheEnd, "\n"+marker+"\n\n")
	if v.lines <= 2 {
		edit = replaceLines(0, 0, header+marker+"\n")
	}
	p.add(v, edit, func(now view) bool { return now.marker >= 0 })
}
