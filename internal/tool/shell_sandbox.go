package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/script"
)

// A confinement is how one command is run.
type confinement struct {
	// policy is nil outside the sandbox.
	policy     *sandbox.Policy
	temp, home string
	readOnly   bool
}

// confine works out the policy from the disk as it is now. A command that was
// judged read-only is held to that, in case the judgement was wrong.
func (g *Gate) confine(session Session, order order) (confinement, error) {
	c := g.newCase(&Call{Name: "shell", Session: session})
	confined := c.confines(order.needs)
	how := confinement{readOnly: c.read(order.command, confined).readOnly()}
	if !confined {
		return how, nil
	}
	temp, err := g.makeTemp()
	if err != nil {
		return how, fmt.Errorf("cannot make a temp folder for the sandbox: %w", err)
	}
	site := g.site(c.safety, temp)
	site.ReadOnly = how.readOnly
	if g.support().Carves {
		site.Hide, site.Keep = c.deniedPaths("read", site.Home), c.deniedPaths("edit", site.Home)
	}
	how.temp, how.home, how.policy = temp, site.Home, site.Policy()
	how.policy.Network, how.policy.Repair = order.needs == needsNetwork, !order.background && !order.typed
	return how, nil
}

// deniedPaths lists what deny rules name, as far as that takes no search of a tree.
func (c callCase) deniedPaths(tool, home string) (paths []string) {
	for _, rule := range c.safety.Deny {
		if pattern := strings.TrimSuffix(rule.Pattern, "/**"); rule.Tool == tool && pattern != "" {
			base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
			base = c.absolute(base, home)
			matches, _ := doublestar.Glob(os.DirFS(base), strings.ReplaceAll(rest, "**/", ""))
			for _, match := range matches {
				paths = append(paths, filepath.Join(base, match))
			}
		}
	}
	return paths
}

// makeTemp returns the session's temp folder. Before the first command it also
// prepares the caches.
func (g *Gate) makeTemp() (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.temp != "" && exists(g.temp) {
		return g.temp, nil
	}
	if !g.env.Room {
		sandbox.MakeCaches(userHome())
	}
	temp, err := os.MkdirTemp("", "radian-")
	if err == nil {
		g.temp = sandbox.Resolve(temp)
	}
	return g.temp, err
}

func (g *Gate) removeTemp() {
	g.mu.Lock()
	temp := g.temp
	g.temp = ""
	g.mu.Unlock()
	_ = os.RemoveAll(temp) // the system clears what is left
}

// explain says what the sandbox kept a command from, and the way out. The
// kernel tells only of connections, so the rest is read from the output.
func (how confinement) explain(dir, command, output string, exit sandbox.Exit) []string {
	if how.policy == nil {
		return nil
	}
	if how.readOnly && exit.Code == 0 {
		output = "" // the text of some file, and no complaint
	}
	notes := slices.Concat(exit.Tampered, []string{how.explainFiles(dir, command, output), how.explainNetwork(output, exit)})
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func (how confinement) explainNetwork(output string, exit sandbox.Exit) string {
	output = strings.ToLower(output)
	offline := containsAny(output, "could not resolve", "name resolution", "no such host", "network is unreachable", "eai_again", "enetunreach", "dial udp")
	complains := exit.Code != 0 || offline || containsAny(output, "connect", "refused")
	socket := slices.IndexFunc(exit.Refused, func(address string) bool { return strings.ContainsAny(address[:1], "/@") })
	switch {
	case socket >= 0 && complains:
		return fmt.Sprintf(`the socket %s is closed to commands; that takes needs "host" (or "network", for a database)`, exit.Refused[socket])
	case len(exit.Refused) > 0 && complains:
		return fmt.Sprintf(`there is no network, so %s could not be reached; that takes needs "network"`, strings.Join(exit.Refused, ", "))
	case offline && !how.policy.Network:
		return `there is no network; that takes needs "network"`
	}
	return ""
}

func (how confinement) explainFiles(dir, command, output string) string {
	for _, path := range how.pathsIn(dir, command) {
		if rule := how.policy.Rule(path); rule.Level == sandbox.Hidden && rule.Path != "" && exists(path) {
			return rule.Path + ` is hidden, since it may hold secrets; using it takes needs "host"`
		}
	}
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		readOnly := containsAny(lower, "read-only file system", "erofs", "resource busy")
		if !readOnly && !containsAny(lower, "permission denied", "operation not permitted", "eacces") {
			continue
		}
		// The last path on a line is the subject; the first is often the program.
		if paths := how.pathsIn(dir, line); len(paths) > 0 {
			switch path := paths[len(paths)-1]; how.policy.Level(path) {
			case sandbox.Hidden:
				return path + ` cannot be read; that takes needs "host"`
			case sandbox.Readable:
				return path + ` cannot be written: only the workspace, $TMPDIR and build caches can, without git hooks, git config and agent settings; more takes needs "host"`
			}
		}
	}
	if containsAny(output, "could not read Username", "Permission denied (publickey", "Host key verification failed", "gpg failed to sign") {
		return `keys, agents and credentials are hidden; using them takes needs "host"`
	}
	return ""
}

// pathsIn picks out the words of a text that look like paths.
func (how confinement) pathsIn(dir, text string) (paths []string) {
	const most = 64
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’:;,=()<>|&", r) }) {
		if !strings.ContainsAny(strings.TrimRight(word, "."), "/.") || strings.HasPrefix(word, "//") || len(paths) == most {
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
