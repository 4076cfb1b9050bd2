package event

import (
	"strconv"
	"strings"
	"unicode"
)

// Typed reads an answer from a line of text, for the front ends that have no
// buttons: numbers such as 2 or 1,3 (from a Chinese keyboard too), an option's
// name, or else the text itself. An empty line or "skip" declines.
func (a Ask) Typed(line string) *Answer {
	line = strings.TrimSpace(line)
	word := strings.ToLower(strings.Map(narrow, line))
	switch {
	case line == "", a.Kind != Secret && (word == "skip" || word == "跳过"):
		return nil
	case a.Kind == Confirm && word == "y":
		word = Yes
	}
	if picked := a.numbered(word); len(picked) == 1 || (len(picked) > 1 && a.Multiple) {
		return &Answer{Selected: picked}
	}
	for _, option := range a.Options {
		if word == option.ID || word == strings.ToLower(option.Label) {
			return &Answer{Selected: []string{option.ID}}
		}
	}
	return &Answer{Text: line}
}

// numbered returns the options that a list of numbers picks, or nil if the line is anything else.
func (a Ask) numbered(line string) (ids []string) {
	for _, field := range strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;、", r) }) {
		n, err := strconv.Atoi(strings.TrimRight(field, ".。"))
		if err != nil || n < 1 || n > len(a.Options) {
			return nil
		}
		ids = append(ids, a.Options[n-1].ID)
	}
	return ids
}

// narrow turns a full-width form into its ASCII character.
func narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// FromModel reports whether it is the model's own question, as opposed to one
// whose answer permits something.
func (a Ask) FromModel() bool { return a.Kind == Question && a.Item != "" }

// Numbered writes each option as one line, with the number that [Ask.Typed] takes.
func (a Ask) Numbered() []string {
	lines := make([]string, len(a.Options))
	for i, option := range a.Options {
		line := strconv.Itoa(i+1) + ". " + option.Label
		if option.Detail != "" {
			line += " — " + option.Detail
		}
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return lines
}

// Said puts an answer in words: the labels picked, then the text unless it is secret.
func (a Ask) Said(answer *Answer) string {
	var said []string
	for _, option := range a.Options {
		if answer.Chose(option.ID) {
			said = append(said, option.Label)
		}
	}
	if answer != nil && strings.TrimSpace(answer.Text) != "" && a.Kind != Secret {
		said = append(said, answer.Text)
	}
	return strings.Join(said, "; ")
}
