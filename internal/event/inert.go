package event

import (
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
