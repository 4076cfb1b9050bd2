package files

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func texts() *rapid.Generator[string] {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", " ", "\n", "\n", "\r\n", "世", "😀", "😁", "é"}), 0, 30)
	return rapid.Map(pieces, func(pieces []string) string { return strings.Join(pieces, "") })
}

func span(line, from, to int) *event.Range {
	return &event.Range{Start: event.Position{Line: line, Character: from}, End: event.Position{Line: line, Character: to}}
}

// L02
func TestColumnsAreUTF16Units(t *testing.T) {
	edits := Edits("x\n世😀 old;\n", "x\n世😀 new;\n")
	if len(edits) != 1 || *edits[0].Range != *span(1, 4, 7) || edits[0].Text != "new" {
		t.Fatalf("edits = %+v", edits)
	}
	buffer := NewBuffer("x\n世😀 old;\n")
	buffer.Apply(Edit{span(1, 4, 7), "new"})
	if got := buffer.Text(); got != "x\n世😀 new;\n" {
		t.Fatalf("text = %q", got)
	}
}

func TestPositionsPastTheEnd(t *testing.T) {
	buffer := NewBuffer("ab\r\ncd\n")
	buffer.Apply(Edit{span(0, 99, 99), "!"})
	buffer.Apply(Edit{span(1_000_000, 0, 0), "end"})
	if got := buffer.Text(); got != "ab!\r\ncd\nend" {
		t.Fatalf("text = %q", got)
	}
}

func TestAppendingStaysBeforeTheLastLineBreak(t *testing.T) {
	edits := Edits("one\n", "one\ntwo\n")
	if len(edits) != 1 || *edits[0].Range != *span(0, 3, 3) || edits[0].Text != "\ntwo" {
		t.Fatalf("edits = %+v", edits)
	}
}

// applyInUTF16 applies edits as an editor written in JavaScript would.
func applyInUTF16(t interface{ Fatalf(string, ...any) }, text string, edits []Edit) string {
	units := utf16.Encode([]rune(text))
	starts := []int{0}
	for i, unit := range units {
		if unit == '\n' {
			starts = append(starts, i+1)
		}
	}
	limit := len(units)
	for _, edit := range slices.Backward(edits) {
		from := starts[edit.Range.Start.Line] + edit.Range.Start.Character
		to := starts[edit.Range.End.Line] + edit.Range.End.Character
		if from > to || to > limit || !utf8.ValidString(edit.Text) {
			t.Fatalf("bad or overlapping edit %+v %q", *edit.Range, edit.Text)
		}
		units, limit = slices.Replace(units, from, to, utf16.Encode([]rune(edit.Text))...), from
	}
	return string(utf16.Decode(units))
}

func checkEdits(t interface{ Fatalf(string, ...any) }, before, after string) {
	edits := Edits(before, after)
	buffer := NewBuffer(before)
	for _, edit := range slices.Backward(edits) {
		buffer.Apply(edit)
	}
	if got := applyInUTF16(t, before, edits); got != after || buffer.Text() != after {
		t.Fatalf("%q to %q gave %q in an editor and %q in a buffer", before, after, got, buffer.Text())
	}
	if buffer.Len() != strings.Count(after, "\n")+1 {
		t.Fatalf("%q has %d lines", after, buffer.Len())
	}
}

func TestEditsReachTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkEdits(t, texts().Draw(t, "before"), texts().Draw(t, "after")) })
}

func FuzzEdits(f *testing.F) {
	f.Add("a\r\nb\r\n", "a\nb😀")
	f.Fuzz(func(t *testing.T, before, after string) {
		if utf8.ValidString(before) && utf8.ValidString(after) {
			checkEdits(t, before, after)
		}
	})
}

func TestFitChangesOnlyLineEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, text := File{Text: texts().Draw(t, "file")}, texts().Draw(t, "text")
		if got := file.Fit(text); LF(got) != LF(text) {
			t.Fatalf("Fit(%q) = %q", text, got)
		}
		if got := file.Fit(LF(file.Text)); got != file.Text {
			t.Fatalf("an unchanged file became %q", got)
		}
	})
}

// Two writers change different lines of a file whose lines are unique.
func TestRebaseLosesNeitherSide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base, ours, theirs, both string
		for i, who := range rapid.SliceOfN(rapid.IntRange(0, 2), 0, 20).Draw(t, "who") {
			line := string(rune('a'+i)) + "\n"
			changed := rapid.SampledFrom([]string{"", "+" + line, line + "+" + line}).Draw(t, "change")
			sides := [3]string{line, line, line}
			sides[who] = changed
			gap := "gap " + line
			base, ours, theirs = base+line+gap, ours+sides[1]+gap, theirs+sides[2]+gap
			if who == 0 {
				changed = line
			}
			both += changed + gap
		}
		if got, clashes := Rebase(base, ours, theirs); got != both || clashes > 0 {
			t.Fatalf("got %q with %d clashes, want %q", got, clashes, both)
		}
	})
}

func TestRebaseLeavesAClash(t *testing.T) {
	got, clashes := Rebase("a\nb\nc\n", "A\nb\nC\n", "a\nb\nmine\n")
	if got != "A\nb\nmine\n" || clashes != 1 {
		t.Fatalf("got %q with %d clashes", got, clashes)
	}
}

func TestVeryManyChangesBecomeOneRange(t *testing.T) {
	before, after := strings.Repeat("a\n-\n", maxRanges+1), strings.Repeat("b\n-\n", maxRanges+1)
	if edits := Edits(before, after); len(edits) != 1 {
		t.Fatalf("%d ranges", len(edits))
	}
	checkEdits(t, before, after)
}
