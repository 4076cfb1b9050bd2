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

// lists are the paths that a spec has beside its rules, by the letter that marks each.
func (s *spec) lists() map[byte]*[]string {
	return map[byte]*[]string{'g': &s.policy.gitDirs, 'u': &s.policy.unborn, 'e': &s.policy.entrusted}
}

// String gives each path a line, and ends in an empty one. The paths are quoted,
// since a repository's config names some of them.
func (s spec) String() string {
	var text strings.Builder
	fmt.Fprintln(&text, s.layers, s.policy.Network)
	for _, rule := range s.policy.Rules {
		fmt.Fprintf(&text, "%d%q\n", rule.Level, rule.Path)
	}
	for letter, list := range s.lists() {
		for _, path := range *list {
			fmt.Fprintf(&text, "%c%q\n", letter, path)
		}
	}
	return text.String() + "\n"
}

// readSpec fails if the spec is cut short, for a part of one would allow too much.
func readSpec(from *bufio.Reader) (s spec, err error) {
	if _, err := fmt.Fscanln(from, &s.layers, &s.policy.Network); err != nil {
		return s, err
	}
	for lists := s.lists(); ; {
		line, err := from.ReadString('\n')
		if err != nil || line == "\n" {
			return s, err
		}
		switch path, err := strconv.Unquote(line[1 : len(line)-1]); {
		case err != nil:
			return s, err
		case lists[line[0]] != nil:
			*lists[line[0]] = append(*lists[line[0]], path)
		default:
			s.policy.Rules = append(s.policy.Rules, Rule{Path: path, Level: Level(line[0] - '0')})
		}
	}
}
