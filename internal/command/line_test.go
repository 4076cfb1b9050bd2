package command

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWordsSurviveJoiningAndSplitting(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune("ab \t\n'\"\\$`#;|*~é")))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOf(word).Draw(t, "words")
		line := Parse("/trust " + Find("trust").Join(words))
		if got, err := splitOn(rapid.SampledFrom([]string{"linux", "windows"}).Draw(t, "system"), line.Text); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%q came back as %q, %v", words, got, err)
		}
	})
}

func TestAWindowsPathKeepsItsBackslashes(t *testing.T) {
	got, err := splitOn("windows", `md C:\notes\new.md "\\host\my docs\"`)
	if want := []string{"md", `C:\notes\new.md`, `\\host\my docs\`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzLine(f *testing.F) {
	for _, line := range []string{" /help", "//x", "!!ls", "/skill:a b", `see @"a b":1-2, @c.`, "/loop --every=1s --times 2 go", "/goal budget 1 turn 2h"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := Parse(text)
		if start := strings.TrimSpace(text); strings.HasPrefix(start, "/") && !strings.HasPrefix(start, "//") && line.Kind != CommandLine {
			t.Errorf("%q would reach the model", text)
		}
		for _, readings := range references(text) {
			if readings[0].Path == "" {
				t.Errorf("%q refers to an empty path", text)
			}
		}
		if prompt, every, caps, problem := parseLoop(line.Text); problem == "" && (!strings.HasSuffix(line.Text, prompt) || every < 0 || caps.Turns < 0) {
			t.Errorf("%q loops %q every %v", text, prompt, every)
		}
		if caps, ok := parseBudget(strings.Fields(line.Text)); ok && (caps.Turns < 0 || caps.Time < 0 || caps.Tokens < 0) {
			t.Errorf("%q is the budget %+v", text, caps)
		}
	})
}
