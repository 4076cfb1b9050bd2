package plain

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const (
	// nearby is how many lines on either side go with a diagnostic or a comment.
	nearby = 10
	// mostFixes bounds the diagnostics that get an entry each.
	mostFixes = 5
	// longestLine bounds how much of a line is searched for a comment.
	longestLine = 1000
)

var (
	// commentPattern knows no language. It finds the usual leaders, at the start of a line or after code.
	commentPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^\s*(?://+!?|#+\s|--+|;+|%+|/?\*+|<!--)\s?|\s(?://+|#|--|/\*+|<!--)\s)\s*(\pL.*?)\s*(?:\*/|-->)?\s*$`)
	})
	// taskPattern marks a comment as something to do.
	taskPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?i:to-?do|fix-?me)\b|^(?i:radian|ai)[:!,]|\bAI!$`)
	})
)

// A place is where in a source file the actions are wanted.
type place struct {
	path string
	// name is the path from its folder.
	name  string
	lines int
	// from and to count from 1.
	from, to int
	selected bool
	line     string
}

// sourceActions reads no more of a file than the lines at hand, since editors ask at every move.
func (f *Front) sourceActions(ctx context.Context, params ActionParams) (actions []action) {
	at, open := f.locate(params)
	if !open {
		return nil
	}
	actions = f.hunkActions(ctx, params, at)
	for _, d := range params.Context.Diagnostics[:min(len(params.Context.Diagnostics), mostFixes)] {
		line := min(max(d.Range.Start.Line+1, 1), at.lines)
		fix := act(brief("Radian: fix "+d.Message), at.around(line, "Fix this diagnostic at %s:\n%s", d.Message))
		fix.kind = protocol.CodeActionKindQuickFix
		actions = append(actions, fix)
	}
	if comment := at.instruction(params.invoked()); comment != "" {
		const ask = "Carry out the instruction in the comment at %s, and then remove it:\n%s"
		actions = append(actions, act(brief("Radian: carry out "+comment), at.around(at.from, ask, comment)))
	}
	if at.selected {
		lines := fmt.Sprintf(":%d-%d", at.from, at.to)
		if f.can.edit {
			actions = append(actions, act("Radian: ask about the selection", order{Do: composeLine, Text: reference(at.name) + lines}))
		}
		explain := order{Do: runLine, Text: "Explain " + unreferenced(at.name) + lines + ".", From: at.from, To: at.to, Show: true}
		actions = append(actions, act("Radian: explain the selection", explain))
	}
	if params.invoked() && f.can.edit {
		actions = append(actions, action{title: "Radian: open the chat", command: chatCommand})
	}
	return actions
}

func (f *Front) locate(params ActionParams) (at place, open bool) {
	r := params.Range
	open = f.Client.Workspace.Files.View(params.TextDocument.URI, func(_ int32, buffer *files.Buffer) {
		if at.lines = buffer.Len(); at.lines > 1 && buffer.Line(at.lines-1) == "" {
			at.lines--
		}
		at.line = buffer.Line(r.Start.Line)
	})
	path, _ := f.PathOf(params.TextDocument.URI)
	at.path, _ = files.Resolve("", path)
	if at.name = at.path; !open {
		return at, false
	}
	if folder, err := f.Client.Workspace.Folder(at.path); err == nil {
		at.name = files.Short(folder.Path, at.path)
	}
	at.from, at.to = max(r.Start.Line+1, 1), min(r.End.Line+1, at.lines)
	if r.End.Character == 0 && r.End.Line > r.Start.Line {
		at.to = min(r.End.Line, at.lines)
	}
	at.selected = at.from <= at.to && selects(r, at.line)
	return at, true
}

// selects reports whether a range is more than a cursor, which in Helix covers one character.
func selects(r event.Range, first string) bool {
	if r.End.Line > r.Start.Line+1 || r.End.Line > r.Start.Line && r.End.Character > 0 {
		return true
	}
	covered := files.NewBuffer(first)
	if r.End.Line == r.Start.Line {
		covered.Apply(files.Edit{Range: &event.Range{Start: event.Position{Character: r.End.Character}, End: event.Position{Line: 1}}})
	}
	covered.Apply(files.Edit{Range: &event.Range{End: event.Position{Character: r.Start.Character}}})
	return len([]rune(strings.TrimSpace(covered.Text()))) > 1
}

// instruction is the comment on the first line if it is marked as a task. Asked
// directly, any comment will do.
func (at place) instruction(invoked bool) string {
	line := at.line[:min(len(at.line), longestLine)]
	if extension := filepath.Ext(at.path); (extension == ".md" || extension == ".markdown") && !strings.Contains(line, "<!--") {
		return ""
	}
	match := commentPattern().FindStringSubmatch(line)
	if match == nil || !invoked && !taskPattern().MatchString(match[1]) {
		return ""
	}
	return match[1]
}

// around is a message about one line, with those near it attached.
func (at place) around(line int, format, text string) order {
	return order{
		Do: runLine, Text: unreferenced(fmt.Sprintf(format, fmt.Sprintf("%s:%d", at.name, line), text)),
		From: max(line-nearby, 1), To: min(line+nearby, at.lines),
	}
}

// unreferenced keeps a file's own words from attaching other files, as the user's `@` does.
func unreferenced(text string) string { return strings.ReplaceAll(text, "@", `\@`) }

func reference(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) {
		return `@"` + name + `"`
	}
	return "@" + name
}
