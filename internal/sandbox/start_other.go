//go:build unix && !linux

package sandbox

import (
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// Main must be the first call of a program that uses [Start].
func Main() {}

// seatbelt is named in full, so that PATH cannot put another in its place.
const seatbelt = "/usr/bin/sandbox-exec"

var (
	//go:embed seatbelt.sb
	baseProfile string
	//go:embed seatbelt_network.sb
	networkProfile string
)

// Seatbelt cannot be entered twice, so only trying tells.
var hasSeatbelt = sync.OnceValue(func() bool {
	args := seatbeltArgs(&Policy{Rules: []Rule{{"/", Readable}}, Network: true})
	return exec.Command(seatbelt, append(args, "/usr/bin/true")...).Run() == nil
})

// Probe finds out what this system can enforce. The first call starts a process.
func Probe() Support {
	if !hasSeatbelt() {
		return Support{}
	}
	return Support{Layers: []string{"Seatbelt"}, Carves: true, Gaps: []string{
		"The loopback is not private: commands can reach servers on this machine, and be reached.",
		unsearchedGap,
		"A process that leaves its process group outlives the command, and a command outlives a killed server.",
	}}
}

// Expect is [Probe].
func Expect() Support { return Probe() }

func start(cmd *exec.Cmd, policy *Policy, first func() error) (family, error) {
	if err := first(); err != nil {
		return nil, err
	}
	if policy != nil {
		if !hasSeatbelt() {
			return nil, errors.New("this system has no sandbox")
		}
		cmd.Args = slices.Concat([]string{seatbelt}, seatbeltArgs(policy), []string{cmd.Path}, cmd.Args[1:])
		cmd.Path = seatbelt
	}
	return startGroup(cmd)
}

// seatbeltArgs spells a policy as a profile, in which the last rule that
// matches decides. Paths go in as parameters, so that none can be read as code.
func seatbeltArgs(policy *Policy) (args []string) {
	var profile strings.Builder
	profile.WriteString(baseProfile)
	parameter := func(path string) string {
		name := fmt.Sprint("P", len(args))
		args = append(args, "-D"+name+"="+path)
		return fmt.Sprintf("(param %q)", name)
	}
	forms := map[Level]string{
		Hidden:   "(deny file-read-data file-write* (subpath %[1]s))\n",
		Readable: "(allow file-read* file-read-data (subpath %[1]s))\n(deny file-write* (subpath %[1]s))\n",
		Writable: "(allow file-read* file-read-data file-write* (subpath %[1]s))\n" +
			"(allow network-bind (local unix-socket (subpath %[1]s)))\n" +
			"(allow network-outbound (remote unix-socket (subpath %[1]s)))\n",
	}
	var pinned []string
	for _, rule := range policy.Rules {
		fmt.Fprintf(&profile, forms[rule.Level], parameter(rule.Path))
		pinned = append(pinned, policy.writableAbove(rule)...)
	}
	slices.Sort(pinned)
	for _, dir := range slices.Compact(pinned) {
		fmt.Fprintf(&profile, "(deny file-write-unlink (literal %s))\n", parameter(dir))
	}
	profile.WriteString(`(allow file-read* file-write* file-ioctl (regex #"^/dev/(null|zero|u?random|ptmx|dtracehelper|fd/.*)$"))` + "\n")
	if policy.Network {
		profile.WriteString(networkProfile)
	}
	return append(args, "-p", profile.String(), "--")
}
