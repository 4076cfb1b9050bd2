package event

import (
	"strconv"
	"strings"
	"unicode"
)

// Inert replaces the characters that a terminal would obey rather than show.
func Inert(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, text)
}

// Counted writes a number with its noun: "1 turn", "2 turns".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
