package rank

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// words passes fn each word or identifier in text. Chinese, Japanese and Korean
// put no spaces between words, so there each character and each pair is one.
func words(text string, fn func(word string)) {
	text = norm.NFKC.String(text)
	start, previous := -1, -1 // where the word, or the last CJK character, began
	for i, r := range text {
		cjk := r >= 0x1100 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
		inWord := !cjk && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r >= 0x300 && unicode.IsMark(r))
		if inWord && start < 0 {
			start = i
		} else if !inWord && start >= 0 {
			fn(text[start:i])
			start = -1
		}
		if !cjk {
			previous = -1
			continue
		}
		end := i + utf8.RuneLen(r)
		fn(text[i:end])
		if previous >= 0 {
			fn(text[previous:end])
		}
		previous = i
	}
	if start >= 0 {
		fn(text[start:])
	}
}

// longestTerm, in bytes, keeps a pasted hash or blob from making a long key.
const longestTerm = 64

// terms lists the distinct terms of a query.
func (s *Searcher) terms(query string) (wanted []string) {
	if s.stems == nil || len(s.stems) > 50_000 {
		s.stems = map[string][]string{}
	}
	words(query, func(word string) {
		stems, known := s.stems[word]
		if !known {
			word = strings.Clone(word) // or the map would keep the whole query
			stems = terms(word)
			s.stems[word] = stems
		}
		wanted = append(wanted, stems...)
	})
	slices.Sort(wanted)
	return slices.Compact(wanted)
}

// terms is what one word is indexed under. Stored postings depend on it, so a
// change needs a new format of the store.
//
// An identifier counts as a whole and as its parts, so that parseHTTPHeader,
// parse_http_header and "header" meet.
func terms(word string) (terms []string) {
	parts := split(word)
	if len(parts) > 1 {
		parts = append(parts, strings.Join(parts, ""))
	}
	for _, part := range parts {
		if part = strings.ToLower(part); !stopWords()[part] {
			env := snowballstem.NewEnv(part)
			english.Stem(env)
			stem := env.Current()
			terms = append(terms, stem[:min(len(stem), longestTerm)])
		}
	}
	return terms
}

// split cuts an identifier at underscores and where a capital starts a word.
func split(word string) (parts []string) {
	for piece := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '_' }) {
		runes, start := []rune(piece), 0
		for i := 1; i < len(runes); i++ {
			rest := runes[i+1:]
			plural := len(rest) == 1 && rest[0] == 's' // as in URLs
			startsWord := !unicode.IsUpper(runes[i-1]) || len(rest) > 0 && unicode.IsLower(rest[0]) && !plural
			if unicode.IsUpper(runes[i]) && startsWord {
				parts, start = append(parts, string(runes[start:i])), i
			}
		}
		parts = append(parts, string(runes[start:]))
	}
	return parts
}

// Words that say nothing of a subject. Common ones that name a tool, such as
// go and make, are not among them.
var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about also am an and any are as at be been but by can could did do
		does for from had has have he her here his how i if in into is it its just ll me my of on or our please
		re s she should so some t than that the their them then there these they this those to us ve was we were
		what when where which who why will with would you your
		的 了 是 在 和 吗 呢 我 你 这 那 の は が を に で と も`) {
		set[word] = true
	}
	return set
})
