package script

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Word is one word of a command line.
type Word struct {
	// Text is the word without its quotes.
	Text string
	// Known is false if the word depends on a variable or on another command.
	Known bool

	// glob is the word as a pattern, if it has an unquoted wildcard.
	glob string
	// tilde is true if Text starts at the home directory.
	tilde bool
}

func (w Word) is(text string) bool { return w.Known && w.glob == "" && w.Text == text }

// spelling builds a word's text and, beside it, its form as a pattern.
type spelling struct {
	text, pattern strings.Builder
	wild, unknown bool
}

func newWord(word *syntax.Word) Word {
	var s spelling
	tilde := false
	for i, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if i == 0 && (value == "~" && len(word.Parts) == 1 || strings.HasPrefix(value, "~/")) {
				tilde = true
			} else if i == 0 && strings.HasPrefix(value, "~") || strings.Contains(value, "=~") || strings.Contains(value, ":~") {
				s.unknown = true
			}
			s.addBare(value)
		case *syntax.SglQuoted:
			s.unknown = s.unknown || part.Dollar
			s.addQuoted(part.Value)
		case *syntax.DblQuoted:
			s.unknown = s.unknown || part.Dollar
			for _, inner := range part.Parts {
				s.addExpansion(inner)
			}
		default:
			s.addExpansion(part)
		}
	}
	w := Word{Text: s.text.String(), Known: !s.unknown && !hasBraces(word), tilde: tilde}
	if s.wild {
		w.glob = s.pattern.String()
	}
	return w
}

// hasBraces errs on the side of yes, and passes {} and git's @{upstream}.
func hasBraces(word *syntax.Word) bool {
	var bare strings.Builder
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			bare.WriteString(literal.Value)
		}
	}
	_, inside, _ := strings.Cut(bare.String(), "{")
	return strings.Contains(inside, ",") || strings.Contains(inside, "..")
}

func (s *spelling) addQuoted(text string) {
	s.text.WriteString(text)
	for i := range len(text) {
		if strings.IndexByte(`*?[\`, text[i]) >= 0 {
			s.pattern.WriteByte('\\')
		}
		s.pattern.WriteByte(text[i])
	}
}

func (s *spelling) addBare(text string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
		case c == '*' || c == '?':
			s.wild = true
			s.text.WriteByte(c)
			s.pattern.WriteByte(c)
			continue
		case c == '[' && (len(text) > 1 || s.text.Len() > 0):
			s.unknown = true // bash and Go read a class differently
		}
		s.addQuoted(text[i : i+1])
	}
}

// addExpansion takes what stands between double quotes, or a bare expansion.
func (s *spelling) addExpansion(part syntax.WordPart) {
	switch part := part.(type) {
	case *syntax.Lit:
		s.addQuoted(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`", "\\\n", "").Replace(part.Value))
	case *syntax.ParamExp:
		// The last status is some number, which is all that matters here.
		s.unknown = s.unknown || !part.Short || part.Param == nil || part.Param.Value != "?"
		s.addQuoted("0")
	default:
		s.unknown = true
	}
}

// maxGlobEntries bounds the work of expanding one pattern.
const maxGlobEntries = 20_000

// Expand returns the arguments that bash would make of the words in dir. A
// wildcard counts, since it can match a file named like a flag.
func Expand(words []Word, dir, home string) (args []string, ok bool) {
	for _, word := range words {
		if !word.Known || word.tilde && home == "" {
			return nil, false
		}
		text, pattern, start := word.Text, word.glob, ""
		if word.tilde {
			text, pattern, start = home+text[1:], strings.TrimPrefix(pattern, "~"), home
		}
		if word.glob == "" {
			args = append(args, text)
			continue
		}
		matches, ok := expandGlob(dir, start, pattern)
		if !ok {
			return nil, false
		} else if len(matches) == 0 {
			matches = []string{text}
		}
		args = append(args, matches...)
	}
	return args, true
}

// expandGlob differs from filepath.Glob as bash does: it keeps paths as they
// were written, and a wildcard matches no leading dot.
func expandGlob(dir, start, pattern string) (matches []string, ok bool) {
	matches, budget := []string{start}, maxGlobEntries
	steps := strings.Split(pattern, "/")
	for i, step := range steps {
		var next []string
		for _, parent := range matches {
			if i > 0 {
				parent += "/"
			}
			names := []string{step}
			if strings.ContainsAny(step, `*?\`) {
				if names = matchingNames(Locate(dir, parent), step, &budget); budget < 0 {
					return nil, false
				}
			}
			for _, name := range names {
				next = append(next, parent+name)
			}
		}
		matches = next
	}
	return slices.DeleteFunc(matches, func(match string) bool {
		_, err := os.Lstat(Locate(dir, match))
		return err != nil
	}), true
}

func matchingNames(dir, pattern string, budget *int) (names []string) {
	entries, _ := os.ReadDir(dir)
	*budget -= len(entries) + 1
	candidates := []string{".", ".."} // which bash matched until 5.2
	for _, entry := range entries {
		candidates = append(candidates, entry.Name())
	}
	for _, name := range candidates {
		if matched, _ := path.Match(pattern, name); matched && (name[0] != '.' || pattern[0] == '.') {
			names = append(names, name)
		}
	}
	return names
}

// Locate makes an argument absolute. It does not clean it, since a .. after a
// symlink leads to the parent of the link's target.
func Locate(dir, arg string) string {
	if filepath.IsAbs(arg) || strings.HasPrefix(arg, "/") {
		return arg
	}
	return dir + string(filepath.Separator) + arg
}
