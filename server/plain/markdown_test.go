package plain

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func streamed(pieces ...string) (lines string) {
	var p prose
	for _, piece := range pieces {
		lines += p.add(piece)
	}
	return lines + p.end()
}

func html(markdown string) string {
	var out bytes.Buffer
	_ = goldmark.Convert([]byte(markdown), &out)
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestWrappingKeepsTheMeaningHoweverTheTextArrives(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"word", "a", "-", "1.", "#", ">", "`in line`", "**bold**", "élan", "===", strings.Repeat("long", 25)}), 0, 40)
	starts := rapid.SampledFrom([]string{"So", "- So", "12. So", "# So", "> So", "| So", "\n```go\nSo"})
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for range rapid.IntRange(1, 4).Draw(t, "blocks") {
			start := starts.Draw(t, "start")
			if text += strings.Join(append([]string{start}, words.Draw(t, "words")...), " ") + "\n"; strings.Contains(start, "```") {
				text += "```\n"
			}
			text += "\n"
		}
		whole := streamed(text)
		if byRune := streamed(strings.Split(text, "")...); byRune != whole {
			t.Fatalf("in one piece:\n%s\nrune by rune:\n%s", whole, byRune)
		}
		if html(whole) != html(text) {
			t.Fatalf("the meaning changed:\n%s", whole)
		}
	})
}

func TestAParagraphShowsBeforeItEnds(t *testing.T) {
	for _, text := range []string{strings.Repeat("word ", 20), "- " + strings.Repeat("word ", 20), strings.Repeat("这是一句话，", 10)} {
		line := new(prose).add(text)
		if strings.Count(line, "\n") != 1 || utf8.RuneCountInString(line) > width+1 {
			t.Errorf("%q gave %q", text, line)
		}
	}
}

func TestANoticeInsideACodeBlockStaysOutOfIt(t *testing.T) {
	var text string
	script := newTranscript(func(lines string) { text += lines })
	script.item(event.Item{ID: "i1", Kind: event.KindAssistant, Status: event.Running})
	script.delta("i1", "```go\none\n")
	script.item(event.Item{ID: "i2", Kind: event.KindNotice, Status: event.Done, Text: "A job ended."})
	script.item(event.Item{ID: "i1", Kind: event.KindAssistant, Status: event.Done, Text: "```go\none\ntwo\n```"})
	if want := "\n## Radian\n\n```go\none\n```\n\nℹ A job ended.\n\n```\ntwo\n```\n"; text != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestTheModelCannotPassForTheUserOrAQuestion(t *testing.T) {
	for line, escaped := range map[string]bool{
		"## You": true, "##\u00a0You ##": true, "## You (type here)": true, "❓ Run this command?": true,
		"## Your options": false, "## You can undo it": false, "# You": false, "Why ❓": false,
	} {
		var text string
		script := newTranscript(func(lines string) { text += lines })
		script.item(event.Item{ID: "i1", Kind: event.KindAssistant, Status: event.Done, Text: "So.\n\n" + line})
		if !strings.HasSuffix(text, line+"\n") || strings.HasSuffix(text, "\n\\"+line+"\n") != escaped {
			t.Errorf("%q became %q", line, text)
		}
	}
}

func FuzzProse(f *testing.F) {
	f.Add("- "+strings.Repeat("word ", 30)+"\n```go\ncode", 7)
	f.Add(strings.Repeat("很长，", 40)+"\r\n~~~\x1b", 30)
	f.Fuzz(func(t *testing.T, text string, cut int) {
		runes := []rune(text)
		cut = min(max(cut, 0), len(runes))
		lines := streamed(string(runes[:cut]), string(runes[cut:]))
		dense := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if !strings.HasPrefix(dense(lines), dense(inert(string(runes)))) || lines != "" && !strings.HasSuffix(lines, "\n") {
			t.Errorf("%q became %q", text, lines)
		}
	})
}

func TestSentTextIsFoundAroundWhatIsTypedNext(t *testing.T) {
	for composer, want := range map[string]string{
		"\nfix it\n":         "",
		"\nfix it and go\n":  " and go",
		"\nnow fix it\n":     "now",
		"\nfix inow 中t\n":    "now 中",
		"\nfix it\nfix it\n": "fix it",
		"\nfix that\n":       "fix that",
	} {
		p := &pad{composer: composer, claims: []*claim{{text: "fix it"}}}
		if got := p.draft(); got != want {
			t.Errorf("%q leaves %q, not %q", composer, got, want)
		}
	}
}

func TestCommentsAreRecognised(t *testing.T) {
	for line, want := range map[string]string{
		"\t// todo: add tests\r\n":      "todo: add tests",
		"x = 1  # Fixme later\n":        "Fixme later",
		"/* radian: split this */":      "radian: split this",
		"-- make it faster AI!":         "make it faster AI!",
		"<!-- ai: translate -->":        "ai: translate",
		";; todo(ann): cache":           "todo(ann): cache",
		"// todos are listed elsewhere": "",
		`url = "https://todo.example"`:  "",
		"#include <todo.h>":             "",
		"todo()":                        "",
	} {
		if got := (place{line: line}).instruction(false); got != want {
			t.Errorf("%q gave %q, not %q", line, got, want)
		}
	}
}
