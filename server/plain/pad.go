package plain

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const (
	header      = "# Radian\n\n"
	headerLines = 2
	// marker parts the transcript from the composer, which is the rest of the file.
	marker       = "## You (type below, then send with a code action)"
	chatTemplate = header + marker + "\n\n"

	// reportWait is how long added lines wait for the editor's report before the next
	// follow. Emacs reports only when it is idle, which after a dialog takes a keystroke.
	reportWait = 300 * time.Millisecond
	// settling is how long the user gets to finish a change above the marker.
	settling = time.Second
)

// A pad is an open chat file, which we and the user write to at once.
//
// We add whole lines above the marker, one edit at a time. Typing below the
// marker cannot move that place, so those edits need no version, and a typist
// neither holds them up nor is disturbed. Whatever deletes text names its version.
type pad struct {
	*document
	// hurry cuts the pause between two additions short.
	hurry      chan struct{}
	unreported atomic.Pointer[shift]

	mu sync.Mutex
	// stale is true while what is above the marker must give way to the header.
	stale bool
	// lines wait to go above the marker, and fills below it.
	lines  []byte
	fills  []string
	claims []*claim
	// unseen holds the additions that may yet turn up in the composer.
	unseen []*addition
	// composer is as the editor last reported it.
	composer string
}

func newPad(d *document) *pad {
	p := &pad{document: d, hurry: make(chan struct{}, 1)}
	p.composer = p.look().composer
	return p
}

// A view is the chat file as the editor last reported it.
type view struct {
	version int32
	lines   int
	empty   bool
	// marker is the marker's line, or -1, and slot is where lines are added.
	marker, slot int
	// composer is all that follows the marker, on its own line too.
	composer string
	// unreported counts the lines of ours that marker and slot allow for, though
	// the editor has yet to report them.
	unreported int
	// silent is true if the editor has reported nothing since it replied to an edit.
	silent bool
}

// A shift is how many lines we have added to a version, by the editor's replies.
type shift struct {
	version int32
	lines   int
}

// An addition is lines that were sent to go above the marker, when that stood on line from.
type addition struct {
	lines string
	from  int
	// made is true once the editor's next report must hold it.
	made bool
}

func (p *pad) look() view {
	v := view{marker: -1}
	p.f.Client.Workspace.Files.View(p.uri, func(version int32, buffer *files.Buffer) {
		v.version, v.lines, v.marker = version, buffer.Len(), markerIn(buffer)
		v.empty = v.lines <= 2 && strings.TrimSpace(buffer.Line(0)+buffer.Line(1)) == ""
		if v.slot = v.marker; v.marker > 0 && strings.TrimSpace(buffer.Line(v.marker-1)) == "" {
			v.slot--
		}
		var composer strings.Builder
		for n := v.marker; v.marker >= 0 && n < v.lines; n++ {
			composer.WriteString(buffer.Line(n))
		}
		v.composer = strings.TrimPrefix(composer.String(), marker)
	})
	if s := p.unreported.Load(); s != nil && s.version == v.version && v.marker >= 0 {
		v.marker, v.slot, v.unreported = v.marker+s.lines, v.slot+s.lines, s.lines
	}
	return v
}

func markerIn(buffer *files.Buffer) int {
	n := buffer.Len() - 1
	for n >= 0 && !strings.HasPrefix(buffer.Line(n), marker) {
		n--
	}
	return n
}

// cursor is the start of the composer's last line.
func (v view) cursor() event.Position {
	return event.Position{Line: v.marker + strings.Count(strings.TrimSuffix(v.composer, "\n"), "\n")}
}

// change alters what waits, and has it seen to.
func (p *pad) change(alter func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	alter()
	signal(p.wake)
}

// unmarked is text in which no line can pass for the marker.
func unmarked(text string) string {
	return strings.ReplaceAll("\n"+inert(text), "\n"+marker, "\n\\"+marker)[1:]
}

// write adds whole lines to the transcript.
func (p *pad) write(lines string) {
	lines = unmarked(lines)
	p.change(func() { p.lines = append(p.lines, lines...) })
}

// restart empties the transcript.
func (p *pad) restart() { p.change(func() { p.stale, p.lines = true, nil }) }

// fill puts text in the composer, on lines of its own ahead of what is typed there.
func (p *pad) fill(text string) {
	text = unmarked(text)
	if strings.TrimSpace(text) != "" {
		p.change(func() { p.fills = append(p.fills, text) })
	}
}

// step makes the most urgent edit, and reports whether there was one.
func (p *pad) step() bool {
	v := p.look()
	p.mu.Lock()
	p.stale = p.stale && v.marker != headerLines
	var edit func()
	switch spent := slices.IndexFunc(p.claims, func(c *claim) bool { return c.spent }); {
	case v.empty && !p.stale && len(p.fills)+len(p.lines) == 0:
		// Most editors leave the cursor above what is added to an empty file, so the
		// marker waits for the first keystroke, which it can then go in front of.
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
	case len(p.lines) > 0 && !p.sending():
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
		case <-time.After(reportWait):
		}
	}
}

// applyTo edits one version, and waits for the next, which the edit or the user makes.
func (p *pad) applyTo(v view, edits ...files.Edit) (after view, applied bool) {
	err := p.apply(&v.version, edits...)
	return p.await(func(now view) bool { return now.version != v.version }), err == nil
}

// add makes an edit that deletes nothing, and waits until it has landed or the editor has reported otherwise.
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
	after = p.await(func(now view) bool {
		return landed(now) || now.version != replied || now.marker != v.marker && time.Since(since) >= settling
	})
	after.silent = after.version == replied
	return after, true
}

func (p *pad) insert(v view, lines string) {
	count := strings.Count(lines, "\n")
	wanted, start := v.marker+count, time.Now()
	added := &addition{lines: lines, from: v.marker}
	p.change(func() { p.unseen = append(p.unseen, added) })
	after, applied := p.add(v, replaceLines(v.slot, v.slot, lines), func(now view) bool {
		return now.marker == wanted || now.marker == v.marker && time.Since(start) >= reportWait
	})
	p.change(func() {
		if added.made = true; !applied || after.marker == wanted {
			p.unseen = slices.DeleteFunc(p.unseen, func(other *addition) bool { return other == added })
		}
		if !applied {
			p.writeAgain(lines)
		}
	})
	if applied && after.marker == v.marker && after.silent {
		p.unreported.Store(&shift{after.version, after.unreported + count})
		return
	}
	pause := pace
	if after.marker != wanted {
		pause = settling // let them finish
	}
	select {
	case <-time.After(pause):
	case <-p.hurry:
	}
}

// catchStrays moves lines of ours that fell into the composer, because the user deleted
// some above it just then. It runs with the report, so that they are never part of the draft.
func (p *pad) catchStrays(v view) {
	var strays string
	p.unseen = slices.DeleteFunc(p.unseen, func(a *addition) bool {
		text := strings.TrimSpace(a.lines)
		if v.marker >= a.from || text == "" || strings.Count(v.composer, text) <= strings.Count(p.composer, text) {
			return a.made
		}
		p.claims, strays = append(p.claims, &claim{text: text, spent: true}), strays+a.lines
		return true
	})
	p.writeAgain(strays)
}

func (p *pad) writeAgain(lines string) {
	if lines != "" && !p.stale {
		p.lines = append([]byte(lines), p.lines...)
	}
}

func (p *pad) prefill(v view, text string) {
	end := v.position(len(strings.TrimSuffix(strings.SplitN(v.composer, "\n", 2)[0], "\r")))
	edit := files.Edit{Range: &event.Range{Start: end, End: end}, Text: "\n" + text}
	if _, applied := p.add(v, edit, func(now view) bool { return strings.Count(now.composer, text) > strings.Count(v.composer, text) }); applied {
		p.change(func() { p.fills = p.fills[1:] })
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
