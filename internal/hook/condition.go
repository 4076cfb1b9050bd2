package hook

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/script"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A condition is a hook's `if`: a permission rule of Claude Code's, such as
// Bash(git *). The zero condition always holds.
type condition struct{ tool, pattern string }

func parseCondition(text string) (condition, error) {
	name, rest, narrowed := strings.Cut(strings.TrimSpace(text), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	if narrowed && (!closed || name == "") || strings.ContainsAny(name, " |&") {
		return condition{}, fmt.Errorf("its `if` is not one rule such as Bash(git *) or Edit(*.ts), but %q", text)
	}
	return condition{strings.ToLower(name), strings.TrimSpace(pattern)}, nil
}

// admits reports whether a call meets the condition, or cannot be told not to:
// it is safer to run a guard once too often.
func (r *Runner) admits(c condition, call *tool.Call) bool {
	if c.tool == "" {
		return true
	} else if !c.names(call.Name) {
		return false
	}
	switch given, path := decode(call.Input), r.filePath(call); {
	case c.pattern == "" || c.pattern == "*":
	case call.Name == "shell":
		return runs(textOf(given["command"]), c.pattern)
	case path != "":
		// A link must not lead past a rule for either of its names.
		written := textOf(given["path"])
		if !filepath.IsAbs(written) {
			written = filepath.Join(r.Dir, written)
		}
		return r.covers(c.pattern, path) || r.covers(c.pattern, written)
	case call.Name == "fetch" && strings.HasPrefix(c.pattern, "domain:"):
		address, err := url.Parse(strings.ToLower(strings.TrimSpace(textOf(given["url"]))))
		return err != nil || wildcard(strings.ToLower(strings.TrimPrefix(c.pattern, "domain:")), strings.TrimSuffix(address.Hostname(), "."))
	}
	return true
}

// names follows Claude Code, where a rule for Edit covers every tool that
// changes a file, and one for an MCP server covers its tools.
func (c condition) names(tool string) bool {
	return c.tool == "edit" && tool == "write" || slices.ContainsFunc(append(aliases(tool), tool), func(name string) bool {
		name = strings.ToLower(name)
		return wildcard(c.tool, name) || strings.HasPrefix(name, c.tool+"__")
	})
}

// wildcard matches the whole text, where * stands for anything.
func wildcard(pattern, text string) bool {
	matches, err := regexp.MatchString(`(?s)\A`+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+`\z`, text)
	return matches || err != nil
}

// runs reports whether some command of a line may match a pattern. A last " *"
// or ":*" stands for any further words, or none.
func runs(line, pattern string) bool {
	start, open := strings.CutSuffix(pattern, " *")
	if !open {
		start, open = strings.CutSuffix(pattern, ":*")
	}
	words, parsed := strings.Fields(start), script.Parse(line)
	// Runs looks as a deny rule does: past flags and wrappers, and into sh -c.
	if parsed.Err != nil || (open || strings.HasSuffix(start, "*")) && parsed.Runs(strings.Fields(strings.TrimSuffix(start, "*"))) != script.No {
		return true
	}
	if at := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "*") }); at >= 0 {
		words = words[:at]
	}
	matches := func(text string) bool { return wildcard(start, text) || open && wildcard(start+" *", text) }
	return matches(strings.TrimSpace(line)) || slices.ContainsFunc(parsed.Commands, func(command script.Command) bool {
		var texts []string
		for _, word := range command {
			texts = append(texts, word.Text)
		}
		// The text of a command that is wrapped or holds a variable does not show all that it runs.
		veiled := !command.Known() || len(words) > 0 && texts[0] != words[0]
		return matches(strings.Join(texts, " ")) || veiled && script.Script{Commands: []script.Command{command}}.Runs(words) != script.No
	})
}

// covers reads a pattern as .gitignore would, from the folder. One that starts
// with // is absolute, and one with ~/ starts at the home directory.
func (r *Runner) covers(pattern, path string) bool {
	root := r.Dir
	pattern = strings.TrimSuffix(pattern, "/")
	switch {
	case strings.HasPrefix(pattern, "//"):
		root, pattern = filepath.VolumeName(path)+string(filepath.Separator), pattern[2:]
	case strings.HasPrefix(pattern, "~/"):
		home, _ := os.UserHomeDir()
		resolved, _ := files.Resolve(r.Dir, home)
		root, pattern = cmp.Or(resolved, home), pattern[2:]
	case strings.Contains(pattern, "/"):
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	default:
		pattern, path = "**/"+pattern, strings.TrimPrefix(filepath.ToSlash(files.Short(root, path)), "/")
	}
	matches, err := doublestar.Match(strings.ToLower(pattern)+"{,/**}", strings.ToLower(files.Short(root, path)))
	return matches || err != nil
}
