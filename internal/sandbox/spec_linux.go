package sandbox

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
)

// A spec is how a supervisor is to confine its command.
type spec struct {
	layers layers
	policy Policy
}

// String gives each path a line, and ends in an empty one. The paths are quoted,
// since a repository's config names some of them.
func (s spec) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, s.layers, s.policy.Network)
	for _, rule := range s.policy.Rules {
		fmt.Fprintf(&text, "%d%q\n", rule.Level, rule.Path)
	}
	for _, dir := range s.policy.gitDirs {
		fmt.Fprintf(&text, "g%q\n", dir)
	}
	for _, dir := range s.policy.unborn {
		fmt.Fprintf(&text, "u%q\n", dir)
	}
	return text.String() + "\n"
}

// readSpec fails if the spec is cut short, for a part of one would allow too much.
func readSpec(from *bufio.Reader) (s spec, err error) {
	if _, err := fmt.Fscanln(from, &s.layers, &s.policy.Network); err != nil {
		return s, err
	}
	for {
		line, err := from.ReadString('\n')
		if err != nil || line == "\n" {
			return s, err
		}
		switch path, err := strconv.Unquote(line[1 : len(line)-1]); {
		case err != nil:
			return s, err
		case line[0] == 'g':
			s.policy.gitDirs = append(s.policy.gitDirs, path)
		case line[0] == 'u':
			s.policy.unborn = append(s.policy.unborn, path)
		default:
			s.policy.Rules = append(s.policy.Rules, Rule{Path: path, Level: Level(line[0] - '0')})
		}
	}
}
