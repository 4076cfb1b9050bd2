package files

import (
	"slices"
	"strings"

	"znkr.io/diff"
	"znkr.io/diff/textdiff"
)

// A Hunk replaces one run of lines. Lines keep their line ends.
type Hunk struct {
	// Line is where Old starts, from 0.
	Line     int
	Old, New []string
}

func (h Hunk) end() int { return h.Line + len(h.Old) }

// touches reports whether two hunks of one text claim the same lines, or add
// lines at the same place.
func (h Hunk) touches(other Hunk) bool {
	return h.Line < other.end() && other.Line < h.end() ||
		h.Line == other.Line && len(h.Old)+len(other.Old) == 0
}

// Lines splits text after each line break.
func Lines(text string) []string {
	return slices.Collect(strings.Lines(text))
}

// Diff returns the hunks that turn one text into another, in order.
func Diff(before, after string) []Hunk {
	if before == after {
		return nil
	}
	var hunks []Hunk
	for _, found := range textdiff.Hunks(before, after, diff.Context(0), textdiff.IndentHeuristic()) {
		hunk := Hunk{Line: found.LineNoX}
		for _, edit := range found.Edits {
			if edit.Op != diff.Insert {
				hunk.Old = append(hunk.Old, edit.Line)
			}
			if edit.Op != diff.Delete {
				hunk.New = append(hunk.New, edit.Line)
			}
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}

// Patch applies hunks, which are in order, to the text that they count lines in.
func Patch(text string, hunks []Hunk) string {
	lines := Lines(text)
	patched := make([]string, 0, len(lines))
	next := 0
	for _, hunk := range hunks {
		patched = append(append(patched, lines[next:hunk.Line]...), hunk.New...)
		next = hunk.end()
	}
	patched = append(patched, lines[next:]...)
	// A line that was last on one side may have no break, and now be followed by
	// lines from the other.
	for i, line := range patched[:max(0, len(patched)-1)] {
		if strings.HasSuffix(line, "\n") {
			continue
		} else if strings.Contains(text, "\r\n") {
			line += "\r"
		}
		patched[i] = line + "\n"
	}
	return strings.Join(patched, "")
}

// A Fate is what became of a hunk when its text was changed by other hands.
type Fate int

// The fates.
const (
	// Fits: its lines are untouched, though they may have moved.
	Fits Fate = iota
	// Made: the very same change has been made.
	Made
	// Clashes: its lines have been changed in another way.
	Clashes
)

// Carry tells, for each hunk of the text from, its fate in the text to and the
// line at which it starts there.
func Carry(hunks []Hunk, from, to string) (fates []Fate, lines []int) {
	others, shift := Diff(from, to), 0
	for _, hunk := range hunks {
		for len(others) > 0 && others[0].end() <= hunk.Line && !hunk.touches(others[0]) {
			shift += len(others[0].New) - len(others[0].Old)
			others = others[1:]
		}
		fate := Fits
		if len(others) > 0 && hunk.touches(others[0]) {
			fate = Clashes
			if other := others[0]; other.Line == hunk.Line && other.end() == hunk.end() && slices.Equal(other.New, hunk.New) {
				fate = Made
			}
		}
		fates, lines = append(fates, fate), append(lines, hunk.Line+shift)
	}
	return fates, lines
}

// Rebase makes the change from before to after in a third text, which also
// comes from before. It leaves out the hunks that clash, and counts them.
func Rebase(before, after, onto string) (text string, clashes int) {
	if onto == before || onto == after {
		return after, 0
	}
	hunks := Diff(before, after)
	fates, lines := Carry(hunks, before, onto)
	var fitting []Hunk
	for i, hunk := range hunks {
		switch fates[i] {
		case Fits:
			hunk.Line = lines[i]
			fitting = append(fitting, hunk)
		case Clashes:
			clashes++
		}
	}
	return Patch(onto, fitting), clashes
}

// Unified is the change to a file as a unified diff, or empty if there is none.
// A file that is missing on one side is named /dev/null there.
func Unified(name string, before, after File) string {
	body := textdiff.Unified(LF(before.Text), LF(after.Text), textdiff.IndentHeuristic())
	if body == "" && before.Missing == after.Missing {
		return ""
	}
	if before.Text == "" || after.Text == "" {
		// The library starts an empty file's range at 1, and git at 0.
		body = strings.Replace(body, "1,0 ", "0,0 ", 1)
	}
	label := func(side string, file File) string {
		if file.Missing {
			return "/dev/null"
		}
		return side + strings.TrimPrefix(name, "/")
	}
	return strings.ToValidUTF8("--- "+label("a/", before)+"\n+++ "+label("b/", after)+"\n"+body, "\uFFFD")
}
