package command

import (
	"runtime"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// LineKind says what a typed line is.
type LineKind int

// The kinds of line.
const (
	MessageLine LineKind = iota
	CommandLine
	// ShellLine is `!`, and AsideShellLine is `!!`.
	ShellLine
	AsideShellLine
)

// A Line is what the user typed, taken apart.
type Line struct {
	Kind LineKind
	// Name is a command's, without its slash.
	Name string
	// Text is the message, the shell command, or the command's arguments.
	Text string
}

// Parse takes a line apart. Every text is some line.
func Parse(text string) Line {
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
	switch {
	case strings.HasPrefix(start, "!!"):
		return Line{Kind: AsideShellLine, Text: strings.TrimSpace(start[2:])}
	case strings.HasPrefix(start, "!"):
		return Line{Kind: ShellLine, Text: strings.TrimSpace(start[1:])}
	case strings.HasPrefix(start, "//"):
		return Line{Kind: MessageLine, Text: start[1:]}
	case !strings.HasPrefix(start, "/"):
		return Line{Kind: MessageLine, Text: text}
	}
	name, rest := cutWord(start[1:])
	if head, glued, ok := strings.Cut(name, ":"); ok {
		if command := Find(head); command != nil && command.Glued {
			name, rest = head, strings.TrimSpace(glued+" "+rest)
		}
	}
	return Line{Kind: CommandLine, Name: name, Text: rest}
}

// escape returns the line that says a message, if the message itself would not.
func escape(message string) string {
	if line := Parse(message); line.Kind == MessageLine && line.Text == message {
		return ""
	}
	if start := strings.TrimSpace(message); strings.HasPrefix(start, "/") {
		return "/" + start
	}
	return "/queue " + message
}

// cutWord parts text at its first space, and trims what follows.
func cutWord(text string) (word, rest string) {
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func split(args string) ([]string, error) { return splitOn(runtime.GOOS, args) }

// splitOn splits as a shell does, but on Windows a backslash parts the folders
// of a path, and so escapes nothing.
func splitOn(system, args string) ([]string, error) {
	backslash := `\`
	if system == "windows" {
		backslash = "\x00"
	}
	words, err := shellquote.Split(strings.ReplaceAll(args, `\`, backslash))
	if err != nil {
		return nil, event.Errorf(event.CodeUsage, "unbalanced quotes (%s); close the quote, or put it inside quotes of the other kind", strings.ToLower(err.Error()))
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, backslash, `\`)
	}
	return words, nil
}

// quote undoes split, on every system.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; word == "" || strings.ContainsAny(word, `'"\`) || strings.ContainsFunc(word, unicode.IsSpace) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Join returns the arguments that a command reads as these words.
func (c *Command) Join(words []string) string {
	if c.Raw {
		return strings.Join(words, " ")
	}
	return quote(words...)
}
