package files

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/secret"
)

// A Pattern is a regular expression for single lines. Go's engine reads some
// tens of megabytes a second, so it is run only on the lines that hold a piece
// of text without which there can be no match.
type Pattern struct {
	// Mask is applied to a long line before it is cut down to an excerpt.
	Mask secret.Mask

	expression *regexp.Regexp
	// needles holds such pieces, of which a line needs one. It may be empty.
	needles []needle
	// plain is true if to hold a needle is to match.
	plain bool
}

// Compile parses a pattern in the syntax of RE2.
func Compile(text string) (*Pattern, error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	expression, err := regexp.Compile(text)
	literal, complete := "", false
	if err == nil && tree.Op == syntax.OpLiteral {
		literal, complete = expression.LiteralPrefix()
	}
	needles := required(tree)
	if slices.ContainsFunc(needles, needle.ignoresCase) {
		// K and S have a third case, outside ASCII.
		needles = append(needles, needle{text: []byte("\u212A")}, needle{text: []byte("\u017F")})
	}
	plain := complete && len(needles) == 1 && string(needles[0].text) == literal
	return &Pattern{expression: expression, needles: needles, plain: plain}, err
}

// required returns needles of which every match holds one, or nil.
func required(tree *syntax.Regexp) []needle {
	switch tree.Op {
	case syntax.OpLiteral:
		return literalNeedle(string(tree.Rune), tree.Flags&syntax.FoldCase != 0)
	case syntax.OpCapture, syntax.OpPlus:
		return required(tree.Sub[0])
	case syntax.OpConcat:
		var best []needle
		for _, part := range tree.Sub {
			if needles := required(part); shortest(needles) > shortest(best) {
				best = needles
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, part := range tree.Sub {
			needles := required(part)
			if needles == nil {
				return nil
			}
			all = append(all, needles...)
		}
		return all
	}
	return nil
}

func shortest(needles []needle) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

// literalNeedle takes the longest part of a literal that can be found bytewise.
func literalNeedle(text string, anyCase bool) []needle {
	parts := strings.FieldsFunc(text, func(r rune) bool {
		return r == utf8.RuneError || r == '\n' || r == '\r' || anyCase && r >= utf8.RuneSelf
	})
	if len(parts) == 0 {
		return nil
	}
	text = slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
	if anyCase {
		text = strings.ToLower(text)
	}
	found := needle{text: []byte(text), anyCase: anyCase}
	for i := range found.text {
		if rarity(text[i]) > rarity(text[found.rare]) {
			found.rare = i
		}
	}
	return []needle{found}
}

// rarity ranks a byte by how seldom source code has it.
func rarity(b byte) int {
	const commonFirst = " e\tt,nra0ios.lc)(udp/fm\"x1g=:_h2bAv{}SRETy3C8I64POMLDNwk5-F*V[]B97UG;&'"
	if rank := strings.IndexByte(commonFirst, b); rank >= 0 {
		return rank
	}
	return len(commonFirst)
}

// A needle is text to find. If anyCase, it is ASCII in lower case.
type needle struct {
	text    []byte
	anyCase bool
	// rare is the index of the byte to scan for.
	rare int
}

func (n needle) ignoresCase() bool { return n.anyCase }

// index finds the needle from an offset on, and otherwise returns len(text).
func (n needle) index(text []byte, from int) int {
	for at, misses := from+n.rare, 0; at < len(text); at, misses = at+1, misses+1 {
		if misses > 16+(at-from)/32 {
			// The byte is not rare here.
			if next := bytes.Index(text[at-n.rare:], n.text); next >= 0 {
				return at - n.rare + next
			}
			break
		}
		next := bytes.IndexByte(text[at:], n.text[n.rare])
		if next < 0 {
			break
		}
		if at += next; bytes.HasPrefix(text[at-n.rare:], n.text) {
			return at - n.rare
		}
	}
	return len(text)
}

// each calls found with the index and content of every line of text that
// matches. scratch is storage that it may use and keep.
func (p *Pattern) each(text []byte, scratch *[]byte, found func(index int, line []byte)) {
	lower := text
	if slices.ContainsFunc(p.needles, needle.ignoresCase) {
		*scratch = LowerASCII(*scratch, text)
		lower = *scratch
	}
	next := slices.Repeat([]int{-1}, len(p.needles))
	for from, counted, index := 0, 0, 0; from < len(text); {
		for i, needle := range p.needles {
			if next[i] < from && needle.anyCase {
				next[i] = needle.index(lower, from)
			} else if next[i] < from {
				next[i] = needle.index(text, from)
			}
		}
		start := from
		if len(next) > 0 {
			hit := slices.Min(next)
			if hit == len(text) {
				return
			}
			start += bytes.LastIndexByte(text[from:hit], '\n') + 1
		}
		line, _, _ := bytes.Cut(text[start:], []byte("\n"))
		from = start + len(line) + 1
		if line = bytes.TrimSuffix(line, []byte("\r")); p.plain || p.expression.Match(line) {
			index += bytes.Count(text[counted:start], []byte("\n"))
			counted = start
			found(index, line)
		}
	}
}

// LowerASCII keeps every offset, unlike bytes.ToLower. It takes eight bytes at
// a time, because it would otherwise be most of the cost of a search.
func LowerASCII(buf, text []byte) []byte {
	const each, high = 0x0101010101010101, 0x8080808080808080
	buf = append(append(buf[:0], text...), "padding"...)
	for rest := buf; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		fromA, pastZ := word&^high+(0x80-'A')*each, word&^high+(0x7F-'Z')*each
		capitals := fromA &^ pastZ &^ word & high
		binary.LittleEndian.PutUint64(rest, word|capitals>>2)
	}
	return buf[:len(text)]
}
