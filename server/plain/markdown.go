package plain

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/command"
)

const (
	noticeMark = "ℹ"
	failedMark = "✗"
	askMark    = "❓"
)

// inert keeps an editor's count of lines the same as ours, and its terminal from obeying text.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r", ""))
}

// disowned escapes the model's lines that would pass for the user's heading or for a
// question. Code blocks are no exception, since the user reads the source.
func disowned(lines string) string { return impostorPattern().ReplaceAllString(lines, `$1\$2`) }

// quote is text as a block quote, which ends whatever the text leaves open.
func quote(text string) string {
	lines := strings.Split(trimBlankLines(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight("> "+line, " ")
	}
	return strings.Join(lines, "\n")
}

// span is one line as inline code.
func span(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	ticks, _, _ := strings.Cut(command.Fence("", text), "\n")
	return ticks + " " + text + " " + ticks
}

// remark is plain text behind a mark: on its line if it is one, and else in a block.
func remark(mark, text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if rest == "" {
		return mark + " " + first
	}
	return mark + " " + first + "\n\n" + command.Fence("text", rest)
}

// width is where a paragraph's lines end. A document grows by whole lines, so
// an unbroken paragraph would show nothing until it was complete.
const width = 72

var (
	fencePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^( *(?:[-*+] +|\\d+[.)] +)?)(?:(```+)[^`]*|(~~~+).*)$")
	})
	impostorPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^([\pZ\pC]*?)(##[\t\pZ]+You[^\pL\n]*(?:$|\(type)|` + askMark + `)`)
	})
	// leadPattern matches the start of a line that can be broken. Headings, tables,
	// quotes, HTML and indented code cannot.
	leadPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^( *(?:[-*+]|\\d+[.)]) +| {0,3})(?:[^\\s#|<>`~]|``?[^`])")
	})
)

// prose turns streaming Markdown into whole lines.
type prose struct {
	// verbatim is true for text that is no Markdown, whose lines stay as they are.
	verbatim bool
	partial  strings.Builder
	// broken is true if partial goes on from a line that was broken, and starts with its indent.
	broken bool
	indent int
	// fence ends the code block that is open.
	fence string
}

// add returns the lines that text completes.
func (p *prose) add(text string) string {
	var lines strings.Builder
	for piece := range strings.Lines(inert(text)) {
		piece, ended := strings.CutSuffix(piece, "\n")
		p.partial.WriteString(piece)
		if !p.verbatim {
			p.wrap(&lines)
		}
		if ended {
			if !p.verbatim {
				p.noteFence(p.partial.String())
			}
			lines.WriteString(p.partial.String() + "\n")
			p.partial.Reset()
			p.broken = false
		}
	}
	return lines.String()
}

// end returns the rest, and closes a code block that was left open.
func (p *prose) end() (lines string) {
	if p.partial.Len() > 0 {
		lines = p.add("\n")
	}
	if p.fence != "" {
		lines += p.add(p.fence + "\n")
	}
	return lines
}

func (p *prose) noteFence(line string) {
	trimmed := strings.TrimSpace(line)
	if p.fence != "" {
		if ticks := strings.TrimSpace(p.fence); strings.HasPrefix(trimmed, ticks) && strings.Trim(trimmed, ticks[:1]) == "" {
			p.fence = ""
		}
	} else if match := fencePattern().FindStringSubmatch(line); match != nil {
		p.fence = strings.Repeat(" ", len(match[1])) + match[2] + match[3]
	}
}

func (p *prose) wrap(lines *strings.Builder) {
	line := p.partial.String()
	if p.fence != "" || len(line) <= width {
		return
	}
	if !p.broken {
		lead := leadPattern().FindStringSubmatch(line[:width])
		if lead == nil {
			return
		}
		p.indent = len(lead[1])
	}
	lead, rest := line[:p.indent], line[p.indent:]
	for end := breakIn(rest, width-p.indent); end > 0; end = breakIn(rest, width-p.indent) {
		lines.WriteString(lead + strings.TrimRight(rest[:end], " ") + "\n")
		lead, rest, p.broken = strings.Repeat(" ", p.indent), rest[end:], true
	}
	if len(lead)+len(rest) < len(line) {
		p.partial.Reset()
		p.partial.WriteString(lead + rest)
	}
}

// breakIn returns where the second line of text starts, or 0 if it has one so far.
// A line starts with a letter, which begins no block, and never inside inline code.
func breakIn(text string, room int) int {
	found, columns, inCode, last := 0, 0, false, rune(0)
	for i, r := range text {
		if !inCode && unicode.IsLetter(r) && strings.ContainsRune(" ，。；", last) {
			found = i
		}
		if columns++; utf8.RuneLen(r) > 2 {
			columns++ // most such characters are wide
		}
		if columns > room && found > 0 && r != ' ' {
			return found
		}
		inCode, last = inCode != (r == '`'), r
	}
	return 0
}
