package hook

import (
	"regexp"
	"slices"
	"strings"
)

// A matcher is a list of names or a regular expression. The zero matcher takes
// everything, as does one that did not compile.
type matcher struct {
	names   []string
	pattern *regexp.Regexp
}

func compile(text string) (m matcher, err error) {
	switch text = strings.TrimSpace(text); {
	case text == "" || text == "*":
	case !strings.ContainsAny(text, `\.+*?()[]{}^$`):
		m.names = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("|, ", r) })
	default:
		m.pattern, err = regexp.Compile(text)
	}
	return m, err
}

// match takes the names of one thing, and returns the one that the matcher used.
func (m matcher) match(names []string) (string, bool) {
	for _, name := range names {
		if m.pattern != nil && m.pattern.MatchString(name) || m.pattern == nil && (m.names == nil || slices.Contains(m.names, name)) {
			return name, true
		}
	}
	for _, name := range names {
		if slices.ContainsFunc(m.names, func(written string) bool { return strings.EqualFold(written, name) }) {
			return name, true
		}
	}
	return "", false
}

// aliases lists what other agents call one of our tools, Claude Code first.
func aliases(tool string) []string {
	switch tool {
	case "shell":
		return []string{"Bash", "run_shell_command"}
	case "edit":
		return []string{"Edit", "MultiEdit", "apply_patch", "replace"}
	case "write":
		return []string{"Write", "write_file", "WriteFile", "apply_patch"}
	case "read":
		return []string{"Read", "read_file", "ReadFile"}
	case "grep":
		return []string{"Grep", "grep_search"}
	case "find":
		return []string{"Glob"}
	case "fetch":
		return []string{"WebFetch", "web_fetch"}
	case "agent":
		return []string{"Agent", "Task"}
	case "plan":
		return []string{"TodoWrite", "todo_write", "update_plan"}
	case "ask":
		return []string{"AskUserQuestion"}
	}
	return nil
}

// match reports whether the entry applies to a tool, or to another subject
// such as a session's source. Scripts test the tool's name too, so the name
// returned is the one that the hook's author had in mind.
func (e Entry) match(subject string) (string, bool) {
	switch {
	case subject == "":
		return "", true
	case e.Source == ownSource && strings.Contains(e.Matcher, patchTool) && patches(subject):
		return e.matcher.match(append([]string{patchTool, subject}, aliases(subject)...))
	case e.Source == ownSource:
		return e.matcher.match(append([]string{subject}, aliases(subject)...))
	}
	return e.matcher.match(append(aliases(subject), subject))
}
