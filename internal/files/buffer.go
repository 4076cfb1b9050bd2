package files

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// An Edit replaces a range of a document.
type Edit struct {
	// Range is nil if Text replaces everything.
	Range *event.Range
	Text  string
}

// A Buffer is the text of an open document. It is kept as lines, so that a
// keystroke costs the length of its line and not that of the file.
type Buffer struct {
	// lines keep their line ends. The last has none, and may be empty.
	lines []string
}

// NewBuffer returns a buffer that holds text.
func NewBuffer(text string) *Buffer {
	return &Buffer{lines: strings.SplitAfter(text, "\n")}
}

// Text is the whole text.
func (b *Buffer) Text() string { return strings.Join(b.lines, "") }

// Len counts the lines, with the empty one that follows a final line break.
func (b *Buffer) Len() int { return len(b.lines) }

// Line is one line, counted from 0, with its line end. It is empty past the last.
func (b *Buffer) Line(n int) string {
	if n < 0 || n >= len(b.lines) {
		return ""
	}
	return b.lines[n]
}

// Apply makes an edit. A position past the end of a line or of the text means that end.
func (b *Buffer) Apply(edit Edit) {
	if edit.Range == nil {
		*b = *NewBuffer(edit.Text)
		return
	}
	first, start := b.locate(edit.Range.Start)
	last, end := b.locate(edit.Range.End)
	if last < first || last == first && end < start {
		first, start, last, end = last, end, first, start
	}
	lines := strings.SplitAfter(b.lines[first][:start]+edit.Text+b.lines[last][end:], "\n")
	if last < len(b.lines)-1 {
		lines = lines[:len(lines)-1]
	}
	if len(lines) == last+1-first {
		copy(b.lines[first:], lines)
	} else {
		b.lines = slices.Replace(b.lines, first, last+1, lines...)
	}
}

// locate turns a position into a line and a byte offset in it.
func (b *Buffer) locate(at event.Position) (line, offset int) {
	if last := len(b.lines) - 1; at.Line > last {
		return last, len(b.lines[last])
	}
	line = max(at.Line, 0)
	text, units := strings.TrimSuffix(b.lines[line], "\n"), 0
	for offset, r := range text {
		if units >= at.Character {
			return line, offset
		}
		units += utf16.RuneLen(r)
	}
	if units < at.Character {
		text = strings.TrimSuffix(text, "\r")
	}
	return line, len(text)
}

// advance is the position that follows text which starts at from.
func advance(from event.Position, text string) event.Position {
	for _, r := range text {
		if r == '\n' {
			from = event.Position{Line: from.Line + 1}
		} else {
			from.Character += utf16.RuneLen(r)
		}
	}
	return from
}

// maxRanges is where one large range serves the user better than many small
// ones, each of which the editor stops to apply and report.
const maxRanges = 2000

// Edits returns the smallest ranges that turn one text into another, so that
// cursors and marks between them stay put. All ranges refer to before.
func Edits(before, after string) []Edit {
	var edits []Edit
	lines := Lines(before)
	for _, hunk := range Diff(before, after) {
		if len(hunk.Old) == len(hunk.New) {
			for i := range hunk.Old {
				edits = append(edits, narrow(hunk.Line+i, hunk.Old[i], hunk.New[i]))
			}
			continue
		}
		old, text := strings.Join(hunk.Old, ""), strings.Join(hunk.New, "")
		if hunk.end() == len(lines) && hunk.Line > 0 && (old == "" || text == "") {
			// Vim has no line after the last line break, so start before that break.
			hunk.Line--
			old, text = lines[hunk.Line]+old, lines[hunk.Line]+text
		}
		edits = append(edits, narrow(hunk.Line, old, text))
	}
	if len(edits) > maxRanges {
		return []Edit{narrow(0, before, after)}
	}
	return edits
}

// narrow is the edit from old, which starts a line, to text, less what they
// share at either end.
func narrow(line int, old, text string) Edit {
	for old != "" && text != "" {
		_, size := utf8.DecodeLastRuneInString(old)
		if strings.HasSuffix(old, "\r\n") || strings.HasSuffix(text, "\r\n") {
			size = min(2, len(old))
		}
		if !strings.HasSuffix(text, old[len(old)-size:]) {
			break
		}
		old, text = old[:len(old)-size], text[:len(text)-size]
	}
	shared := 0
	for shared < len(old) {
		r, size := utf8.DecodeRuneInString(old[shared:])
		if r == '\r' || !strings.HasPrefix(text[shared:], old[shared:shared+size]) {
			break
		}
		shared += size
	}
	start := advance(event.Position{Line: line}, old[:shared])
	return Edit{Range: &event.Range{Start: start, End: advance(start, old[shared:])}, Text: text[shared:]}
}
