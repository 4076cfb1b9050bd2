package room

import "fmt"

// Language is that of cards and notices.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// A Phrase is one format string in each language.
type Phrase struct{ En, Zh string }

// Say formats a phrase.
func (l Language) Say(p Phrase, args ...any) string {
	if l == Chinese {
		return fmt.Sprintf(p.Zh, args...)
	}
	return fmt.Sprintf(p.En, args...)
}
