// Package sandbox starts processes so that they can be ended whole, and
// confines them to a [Policy] with the layers that the system has: Landlock,
// seccomp and namespaces on Linux, Seatbelt on macOS. It knows nothing of
// tools, sessions or who approved what.
package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Level is what a policy allows at a path.
type Level byte

// The levels, from least to most.
const (
	Hidden Level = iota
	Readable
	Writable
)

// A Rule sets the level of a path and of everything under it.
type Rule struct {
	// Path is absolute, with its symlinks resolved. It need not exist.
	Path  string
	Level Level
}

// A Policy says what a confined process may touch.
type Policy struct {
	// Rules are in order of path length. The last that covers a path decides,
	// and a path that none covers is Hidden.
	Rules []Rule
	// Network opens the host's network in place of a private loopback.
	Network bool
	// Repair puts back a protected file that changed during the command, where
	// the system could not prevent it. Without it the change is only reported,
	// which suits a command that runs so long that the user may be the cause.
	Repair bool

	// reserved are Readable paths at which nothing may be created.
	reserved []string
	// watched are the files that make other programs run code, parents first.
	// A final * stands for a directory's entries.
	watched []string
	// gitDirs are the git directories that the rules cover. unborn are the .git
	// entries that a folder lacks, and where `git init` must be able to work.
	gitDirs, unborn []string

	// complete is set if the rules for nested repositories are left out, and returns
	// a policy that has them. They may lie anywhere in the entrusted places.
	complete  func() *Policy
	entrusted []string
}

// Level is what the policy allows at a path whose symlinks are resolved.
func (p *Policy) Level(path string) Level {
	return p.Rule(path).Level
}

// Rule is the rule that decides a path. Its Path is empty if there is none.
func (p *Policy) Rule(path string) Rule {
	for _, rule := range slices.Backward(p.Rules) {
		if Within(path, rule.Path) {
			return rule
		}
	}
	return Rule{}
}

// Shelters reports whether something under a path may not be written.
func (p *Policy) Shelters(path string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Level != Writable && Within(rule.Path, path) })
}

// set gives paths a level, in place of any that they had.
func (p *Policy) set(level Level, paths ...string) {
	for _, path := range paths {
		at, found := slices.BinarySearchFunc(p.Rules, path, func(rule Rule, path string) int {
			if longer := len(rule.Path) - len(path); longer != 0 {
				return longer
			}
			return strings.Compare(rule.Path, path)
		})
		if found {
			p.Rules[at].Level = level
		} else {
			p.Rules = slices.Insert(p.Rules, at, Rule{path, level})
		}
	}
}

// existing is the policy as mounts can hold it. It lacks the rules for missing
// paths, and has one for each writable directory above a protected path, since
// renaming that directory would carry the protection away.
func (p *Policy) existing() *Policy {
	held := &Policy{Network: p.Network, gitDirs: p.gitDirs, unborn: p.unborn, entrusted: p.entrusted}
	for _, rule := range p.Rules {
		if _, err := os.Lstat(rule.Path); err == nil {
			held.set(Writable, p.writableAbove(rule)...)
			held.set(rule.Level, rule.Path)
		}
	}
	return held
}

func (p *Policy) writableAbove(rule Rule) (dirs []string) {
	for dir := filepath.Dir(rule.Path); rule.Level != Writable && p.Level(dir) == Writable; dir = filepath.Dir(dir) {
		if dirs = append(dirs, dir); dir == p.Rule(dir).Path {
			break
		}
	}
	return dirs
}

// Resolve follows the symlinks in a path that need not exist.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether a clean path is dir or lies under it. Letter case
// counts only where the usual file system tells it apart.
func Within(path, dir string) bool {
	if dir == "" || len(path) < len(dir) {
		return false
	}
	start, rest := path[:len(dir)], path[len(dir):]
	if rest != "" && !os.IsPathSeparator(rest[0]) && !os.IsPathSeparator(dir[len(dir)-1]) {
		return false
	}
	return start == dir || runtime.GOOS != "linux" && strings.EqualFold(start, dir)
}
