package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// ignoreFiles are read in each directory; a later one overrules an earlier.
var ignoreFiles = []string{".git/info/exclude", ".gitignore", ".ignore"}

// A rule is one line of an ignore file.
type rule struct {
	glob string
	// anchored rules match the path from their directory, others the name alone.
	anchored, negated, dirOnly, literal bool
}

// rules are those of one directory, and through outer those above it.
type rules struct {
	dir   string
	list  []rule
	outer *rules
}

// braces are plain characters to git, but not to doublestar.
var braces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func parseRules(text string) []rule {
	var list []rule
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		glob := strings.TrimRight(line, " ")
		if strings.HasSuffix(glob, `\`) && glob != line {
			glob += " "
		}
		if glob == "" || glob[0] == '#' {
			continue
		}
		var r rule
		glob, r.negated = strings.CutPrefix(glob, "!")
		glob, r.dirOnly = strings.CutSuffix(glob, "/")
		r.anchored = strings.Contains(glob, "/")
		r.glob = braces.Replace(strings.TrimPrefix(glob, "/"))
		if strings.HasSuffix(r.glob, "/**") {
			r.glob += "/*" // To git it means what is inside, not the directory too.
		}
		r.literal = !strings.ContainsAny(r.glob, `*?[\`)
		if doublestar.ValidatePattern(r.glob) {
			list = append(list, r)
		}
	}
	return list
}

// with adds the rules in some files, which apply from dir down.
func (r *rules) with(dir string, files ...string) *rules {
	var list []rule
	for _, file := range files {
		if text, err := store.ReadText(file); err == nil {
			list = append(list, parseRules(string(text))...)
		}
	}
	if list == nil {
		return r
	}
	return &rules{dir: dir, list: list, outer: r}
}

// enter adds the rules of a directory, of which has says what it holds. A
// repository inside another is not bound by the outer one's rules.
func (r *rules) enter(dir string, has func(name string) bool) *rules {
	if has(".git") {
		r = (*rules)(nil).with(dir, userIgnoreFile())
	}
	var files []string
	for _, name := range ignoreFiles {
		if first, _, _ := strings.Cut(name, "/"); has(first) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return r.with(dir, files...)
}

func userIgnoreFile() string {
	config := os.Getenv("XDG_CONFIG_HOME")
	if config == "" {
		home, _ := os.UserHomeDir()
		config = filepath.Join(home, ".config")
	}
	return filepath.Join(config, "git", "ignore")
}

// rulesAbove gathers the rules that reach dir from its parents, as far up as the
// root of its repository. Outside one, all its parents count. Whoever looks in
// an ignored directory wants to see what it holds, so none reach that.
func rulesAbove(dir string) *rules {
	parent := filepath.Dir(dir)
	if parent == dir || exists(filepath.Join(dir, ".git")) {
		return nil
	}
	above := rulesAbove(parent).enter(parent, func(name string) bool { return exists(filepath.Join(parent, name)) })
	if above.ignores(dir, filepath.Base(dir), true) {
		return nil
	}
	return above
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ignores reports whether the last rule that matches a path leaves it out.
func (r *rules) ignores(path, name string, isDir bool) bool {
	for ; r != nil; r = r.outer {
		rest := filepath.ToSlash(strings.TrimLeft(path[len(r.dir):], string(filepath.Separator)))
		for _, rule := range slices.Backward(r.list) {
			subject := name
			if rule.anchored {
				subject = rest
			}
			if (isDir || !rule.dirOnly) && rule.matches(subject) {
				return !rule.negated
			}
		}
	}
	return false
}

func (r rule) matches(subject string) bool {
	if r.literal {
		return r.glob == subject
	}
	return doublestar.MatchUnvalidated(r.glob, subject)
}
