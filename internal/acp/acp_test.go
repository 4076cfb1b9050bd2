package acp

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

// Putting each hunk's new text in place of its old text gives the changed file.
func TestHunksMakeTheChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var before, after string
		for i, fate := range rapid.SliceOfN(rapid.IntRange(0, 12), 1, 40).Draw(t, "lines") {
			line := rapid.SampledFrom([]string{"", "@@ ", "-- ", "++", `\ No newline`}).Draw(t, "start") + "<" + string(rune('A'+i)) + ">\n"
			if fate != 0 {
				before += line
			}
			if fate != 1 {
				after += line
			}
		}
		if rapid.Bool().Draw(t, "unended") {
			after = strings.TrimSuffix(after, "\n")
		}
		got := before
		for _, part := range hunks("/a", files.Unified("a", files.File{Text: before}, files.File{Text: after})) {
			got = strings.Replace(got, *part.Diff.OldText, part.Diff.NewText, 1)
		}
		if got != after {
			t.Fatalf("got %q, want %q", got, after)
		}
	})
}

func TestHunksOfANewFileThatIsCutShort(t *testing.T) {
	parts := hunks("/a", files.Unified("a", files.File{Missing: true}, files.File{Text: "x\n"})+"\\ The rest is too long\n")
	if len(parts) != 2 || parts[0].Diff.OldText != nil || parts[0].Diff.NewText != "x\n" || parts[1].Content.Content.Text.Text != "The rest is too long" {
		t.Errorf("got %+v", parts)
	}
}

func TestVerbatimStaysText(t *testing.T) {
	for _, text := range []string{"![a](http://b) <img src=c> *d*", "a\n```\n![a](http://b)\n<img src=c> *d*"} {
		var page bytes.Buffer
		if err := goldmark.Convert([]byte(verbatim(text)), &page); err != nil {
			t.Fatal(err)
		}
		if got := page.String(); !strings.Contains(got, "![a](http://b)") || !strings.Contains(got, "&lt;img src=c&gt; *d*") {
			t.Errorf("%q is drawn as %s", text, got)
		}
	}
}

func screened(input string) (admitted, answered string) {
	var in, out strings.Builder
	_ = (&wire{out: &out}).screen(strings.NewReader(input), &in)
	return in.String(), out.String()
}

func TestBadLinesAreAnsweredAndTheNextIsRead(t *testing.T) {
	huge := strings.Repeat("x", maxLine)
	admitted, answered := screened("{broken\n\n" + `{"id":7,"params":"` + huge + "\"}\n" + `{"id":8,"result":"` + huge + "\"}\n{}\r\n")
	for _, want := range []string{`"id":null`, "-32700", `"id":7`, "10 MiB"} {
		if !strings.Contains(answered, want) {
			t.Errorf("%s is missing from the answers: %s", want, answered)
		}
	}
	if !strings.Contains(admitted, `"id":8`) || !strings.Contains(admitted, `"error"`) || !strings.HasSuffix(admitted, "}\n{}\r\n") {
		t.Errorf("the SDK got %.300s", admitted)
	}
}

func FuzzInput(f *testing.F) {
	for _, seed := range []string{`{"id":1,"result":{}}`, "file:///a#L1:2", "file:", "--- a\n+++ b\n@@ -1 +1 @@\n-a\n+b\n\\ No newline\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		identify([]byte(text))
		locate(text)
		hunks("/a", text)
		admitted, answered := screened(text)
		for line := range strings.Lines(answered + admitted) {
			if !jsontext.Value(line).IsValid(lenient()) {
				t.Errorf("%q is not JSON", line)
			}
		}
	})
}
