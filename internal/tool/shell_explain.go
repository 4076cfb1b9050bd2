package tool

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/script"
)

// explain says what the sandbox kept a command from, and the way out. The
// kernel tells only of connections, so the rest is read from the output.
func (how confinement) explain(dir, command, output string, exit sandbox.Exit) []string {
	if how.policy == nil {
		return nil
	}
	if how.readOnly && exit.Code == 0 {
		output = "" // the text of some file, and no complaint
	}
	files := how.explainFiles(dir, command, output)
	if len(exit.Withheld) > 0 {
		files = strings.Join(exit.Withheld, ", ") + " was not written: git hooks and config are protected, and a new repository " +
			"gets only the settings that run nothing" + how.wayOut(needsHost)
	}
	notes := slices.Concat(exit.Tampered, []string{files, how.explainNetwork(output, exit)})
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// wayOut ends an explanation.
func (how confinement) wayOut(needs string) string {
	if how.typed {
		return "; use a terminal, or /access full"
	}
	return fmt.Sprintf("; that takes needs %q", needs)
}

func (how confinement) explainNetwork(output string, exit sandbox.Exit) string {
	output = strings.ToLower(output)
	offline := containsAny(output, "could not resolve", "name resolution", "no such host", "network is unreachable", "eai_again", "enetunreach", "dial udp")
	complains := exit.Code != 0 || offline || containsAny(output, "connect", "refused")
	socket := slices.IndexFunc(exit.Refused, func(address string) bool { return strings.ContainsAny(address[:1], "/@") })
	switch {
	case socket >= 0 && complains:
		return "the socket " + exit.Refused[socket] + " is closed to commands (a database's opens with the network)" + how.wayOut(needsHost)
	case len(exit.Refused) > 0 && complains:
		return "there is no network, so " + strings.Join(exit.Refused, ", ") + " could not be reached" + how.wayOut(needsNetwork)
	case offline && !how.policy.Network:
		return "there is no network" + how.wayOut(needsNetwork)
	}
	return ""
}

func (how confinement) explainFiles(dir, command, output string) string {
	for _, path := range how.pathsIn(dir, command) {
		if rule := how.policy.Rule(path); rule.Level == sandbox.Hidden && rule.Path != "" && exists(path) {
			return rule.Path + " is hidden, since it may hold secrets" + how.wayOut(needsHost)
		}
	}
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		readOnly := containsAny(lower, "read-only file system", "erofs", "resource busy")
		if !readOnly && !containsAny(lower, "permission denied", "operation not permitted", "eacces") {
			continue
		}
		// The subject is the last path on a line, or a quoted name; the first path is often the program.
		paths := how.pathsIn(dir, line)
		paths = paths[max(0, len(paths)-1):]
		for _, quoted := range quotedName().FindAllStringSubmatch(line, 2) {
			paths = append(paths, sandbox.Resolve(script.Locate(dir, quoted[1])))
		}
		for _, path := range paths {
			if why := how.obstacle(path); why != "" {
				return why + how.wayOut(needsHost)
			}
		}
	}
	if containsAny(output, "could not read Username", "Permission denied (publickey", "Host key verification failed", "gpg failed to sign") {
		return "keys, agents and credentials are hidden" + how.wayOut(needsHost)
	}
	return ""
}

// quotedName matches a name in the folder as the usual tools quote it.
var quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['‘]([\w.-]+)['’]`) })

// obstacle is empty for a path that the policy has no part in.
func (how confinement) obstacle(path string) string {
	switch rule := how.policy.Rule(path); {
	case rule.Level == sandbox.Writable && how.policy.Shelters(path) && how.policy.Level(filepath.Dir(path)) == sandbox.Writable:
		return path + " holds protected files, so it cannot be moved or removed"
	case rule.Level == sandbox.Writable || how.readOnly && rule.Level == sandbox.Readable:
		return ""
	case rule.Level == sandbox.Hidden:
		return path + " is hidden"
	case how.policy.Level(filepath.Dir(rule.Path)) == sandbox.Writable:
		return path + " is protected, as are all git hooks, git config and agent settings"
	}
	return path + " cannot be written, being outside the workspace and $TMPDIR"
}

// pathsIn picks out the words of a text that look like paths.
func (how confinement) pathsIn(dir, text string) (paths []string) {
	const most, longest = 64, 4096
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’:;,=()<>|&", r) }) {
		if !strings.ContainsAny(strings.TrimRight(word, "."), "/.") || strings.HasPrefix(word, "//") || len(paths) == most || len(word) > longest {
			continue
		}
		for _, home := range []string{"~/", "$HOME/"} {
			if rest, ok := strings.CutPrefix(word, home); ok {
				word = filepath.Join(how.home, rest)
			}
		}
		paths = append(paths, sandbox.Resolve(script.Locate(dir, word)))
	}
	return paths
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
