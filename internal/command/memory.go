package command

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/memory"
)

var memoryCommands = []*Command{{
	Name:    "memory",
	Syntax:  "[" + strings.Join(memoryVerbNames(), "|") + "|help] [--global] [--json] [--yes] …",
	Summary: "List, revise or erase what the agent remembers; alone, show an overview",
	When:    NextRequest, Subcommand: true, Complete: completeMemory, Run: runMemory,
}}

// A memoryVerb is one subcommand of /memory. Its syntax is its grammar: the
// flags that it takes, and then its arguments, of which the last may repeat.
type memoryVerb struct {
	name, flags, args string
	run               func(context.Context, *memoryCall) (event.Result, error)
}

const (
	eitherScope = "[--global|--project]"
	filters     = eitherScope + " [--all] [--agent <name>]"
	atRevision  = eitherScope + " --revision <N>"
	textArg     = "<text>..."
)

var memoryVerbs = []*memoryVerb{
	{"list", filters, "", listMemory},
	{"search", filters, "<word>...", listMemory},
	{"show", eitherScope, "<id>", showMemory},
	{"add", eitherScope + " [--kind preference|decision|fact|lesson] [--key <key>] [--agent <name>]", textArg, addMemory},
	{"edit", atRevision, "<id> " + textArg, editMemory},
	{"archive", atRevision, "<id>", reviseMemory("Archived", (*memory.View).Archive)},
	{"restore", atRevision, "<id>", reviseMemory("Restored", (*memory.View).Restore)},
	{"confirm", atRevision, "<id>", reviseMemory("Confirmed", (*memory.View).Confirm)},
	{"forget", eitherScope + " [--yes]", "<id>", forgetMemory},
	{"purge", eitherScope + " [--yes]", "", purgeMemory},
	{"export", eitherScope, "", exportMemory},
	{"import", eitherScope, "<file>", importMemory},
	{"manage", eitherScope, "", manageMemory},
	{"project", "", "[new]", memoryProject},
	{"relink", "", "<project>", relinkMemory},
	{"split", "[--yes]", "<from> <to> <id>...", splitMemory},
	{"merge", "[--yes]", "<into> <from>", mergeMemory},
}

var overviewVerb = &memoryVerb{run: memoryOverview}

func memoryVerbNames() (names []string) {
	for _, verb := range memoryVerbs {
		names = append(names, verb.name)
	}
	return names
}

func (v *memoryVerb) usage() string {
	return strings.Join(strings.Fields("/memory "+v.name+" "+v.flags+" [--json] "+v.args), " ")
}

// flagNames lists the flags that the verb takes.
func (v *memoryVerb) flagNames() []string {
	words := strings.FieldsFunc(v.flags+" --json", func(r rune) bool { return strings.ContainsRune(" []|", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, "--") })
}

func (v *memoryVerb) takesValue(flag string) bool {
	_, after, _ := strings.Cut(v.flags, flag)
	return strings.HasPrefix(after, " ")
}

// arg is the syntax of the argument at this place, or empty if there is none.
func (v *memoryVerb) arg(place int) string {
	args := strings.Fields(v.args)
	if strings.HasSuffix(v.args, "...") {
		place = min(place, len(args)-1)
	}
	if place < len(args) {
		return args[place]
	}
	return ""
}

// A memoryCall is a /memory line, taken apart.
type memoryCall struct {
	*Call
	view  *memory.View
	verb  *memoryVerb
	flags map[string]string
	args  []string
}

func runMemory(ctx context.Context, c *Call) (event.Result, error) {
	if len(c.Words) > 0 && slices.Contains([]string{"help", "--help", "-h"}, c.Words[0]) {
		return say(memoryUsage())
	}
	m, err := parseMemory(c)
	if err == nil {
		err = m.check()
	}
	if m != nil && m.has("--help") {
		return say("usage: " + m.verb.usage())
	} else if err != nil {
		return event.Result{}, err
	}
	result, err := m.verb.run(ctx, m)
	if err == nil && m.has("--json") {
		result.Text, err = indented(result.Data.Value)
	}
	return result, err
}

func memoryUsage() string {
	lines := []string{"usage: /memory"}
	for _, verb := range memoryVerbs {
		lines = append(lines, "       "+verb.usage())
	}
	return strings.Join(lines, "\n")
}

// parseMemory also returns what it has read of a line that it refuses, for completion.
func parseMemory(c *Call) (*memoryCall, error) {
	m := &memoryCall{Call: c, view: c.Folder.Memory(), verb: overviewVerb, flags: map[string]string{}}
	words := c.Words
	if len(words) > 0 && words[0] != "--json" {
		at := slices.Index(memoryVerbNames(), words[0])
		if at < 0 {
			return nil, event.Errorf(event.CodeUsage, "/memory has no subcommand %q\n%s", words[0], memoryUsage())
		}
		m.verb, words = memoryVerbs[at], words[1:]
	}
	for len(words) > 0 {
		var err error
		switch word := words[0]; {
		case word == "--":
			m.args, words = append(m.args, words[1:]...), nil
		case isFlag(word):
			words, err = m.takeFlag(words, m.flags)
		case m.verb.arg(len(m.args)) == textArg:
			return m, m.takeText(words)
		default:
			m.args, words = append(m.args, word), words[1:]
		}
		if err != nil {
			return m, err
		}
	}
	return m, nil
}

// isFlag takes a quoted sentence that starts with dashes for the text that it is.
func isFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	return strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n")
}

func (m *memoryCall) takeFlag(words []string, into map[string]string) (rest []string, err error) {
	name, value, glued := strings.Cut(words[0], "=")
	switch rest = words[1:]; {
	case name == "--help":
	case !slices.Contains(m.verb.flagNames(), name):
		return nil, m.usage("unknown flag %s; if it is text, put -- before it", name)
	case !m.verb.takesValue(name) && glued:
		return nil, m.usage("%s takes no value", name)
	case m.verb.takesValue(name) && !glued:
		if len(rest) == 0 {
			return nil, m.usage("%s needs a value", name)
		}
		value, rest = rest[0], rest[1:]
	}
	into[name] = value
	return rest, nil
}

// takeText takes the rest of the line. Records often speak of flags, so only
// those that end it count, and only after a text that quotes set apart.
func (m *memoryCall) takeText(words []string) (err error) {
	for end := 1; end < len(words); end++ {
		rest, trailing := words[end:], map[string]string{}
		for err = nil; err == nil && len(rest) > 0 && isFlag(rest[0]) && rest[0] != "--help"; {
			rest, err = m.takeFlag(rest, trailing)
		}
		if err == nil && len(rest) == 0 {
			if end > 1 {
				return m.usage("is %s a flag or text? Put flags before the text, or the text in quotes", words[end])
			}
			maps.Copy(m.flags, trailing)
			words = words[:1]
		}
	}
	m.args = append(m.args, strings.Join(words, " "))
	return nil
}

func (m *memoryCall) check() error {
	least, most := strings.Count(m.verb.args, "<"), len(strings.Fields(m.verb.args))
	if strings.HasSuffix(m.verb.args, "...") {
		most = math.MaxInt
	}
	switch {
	case len(m.args) < least:
		return m.usage("%s is missing", strings.TrimSuffix(m.verb.arg(len(m.args)), "..."))
	case len(m.args) > most:
		return m.usage("%q is one argument too many", m.args[most])
	case m.has("--global") && m.has("--project"):
		return m.usage("give --global or --project, not both")
	case m.verb.flags == atRevision && m.target().Revision < 0:
		return m.usage("--revision must be the record's current revision, which /memory show %s gives", m.args[0])
	}
	return nil
}

func (m *memoryCall) usage(format string, args ...any) error {
	return event.Errorf(event.CodeUsage, "%s\nusage: %s", fmt.Sprintf(format, args...), m.verb.usage())
}

func (m *memoryCall) has(flag string) bool {
	_, given := m.flags[flag]
	return given
}

// scope is empty if no flag names one.
func (m *memoryCall) scope() memory.Scope {
	switch {
	case m.has("--global"):
		return memory.Global
	case m.has("--project"):
		return memory.Project
	}
	return ""
}

// target has a revision of -1 if the line gives no number.
func (m *memoryCall) target() memory.Target {
	revision, err := strconv.Atoi(m.flags["--revision"])
	if err != nil {
		revision = -1
	}
	return memory.Target{Scope: m.scope(), ID: m.args[0], Revision: revision}
}

func (m *memoryCall) confirm(ctx context.Context, format string, args ...any) error {
	if m.has("--yes") {
		return nil
	}
	return m.Confirm(ctx, fmt.Sprintf(format, args...))
}

// report is a verb's return: text for people, and the value that --json prints.
func report(value any, err error, format string, args ...any) (event.Result, error) {
	if err != nil {
		return event.Result{}, err
	}
	return event.Result{Text: fmt.Sprintf(format, args...), Data: &event.Data{Value: value}}, nil
}
