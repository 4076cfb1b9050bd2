package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// probed is the best set of layers that works here. Only trying tells: Ubuntu
// 24.04, for one, hands out a user namespace and then refuses every mount in it.
var probed = sync.OnceValue(func() layers {
	if !canSupervise {
		return 0
	}
	var base layers
	if landlockVersion() > 0 {
		base = withLandlock
	}
	filters := []layers{withSeccomp}
	if canReadMemory() {
		if canBorrowSockets() {
			filters = []layers{withSeccomp | withBroker, withSeccomp}
		}
		if base != 0 {
			filters = slices.Insert(filters, 0, filters[0]|withClerk)
		}
	}
	// Root does without a user namespace if it can, which would take away its
	// access to the files of others.
	spaces := []layers{withNamespaces, withNamespaces | withUser, 0}
	if os.Geteuid() != 0 {
		spaces = spaces[1:]
	}
	for _, space := range spaces {
		for _, filter := range filters {
			if base|space != 0 && works(base|space|filter) {
				return base | space | filter
			}
		}
	}
	return 0
})

func works(have layers) bool {
	cmd, s := &exec.Cmd{Dir: "/", Env: []string{}}, &supervised{} // our own directory may have been removed
	trial := spec{layers: have, policy: Policy{Rules: []Rule{{"/", Readable}}}}
	if s.launch(cmd, nil, trial) != nil {
		return false
	}
	s.order(trial.String())
	exited := cmd.Wait()
	return s.release(&Exit{}) == nil && exited == nil
}

// canReadMemory reports whether a supervisor may read a call's arguments. A strict
// Yama setting forbids it. Reading address 0 fails in another way if it is allowed.
func canReadMemory() bool {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	_, err := request{thread: uint32(os.Getpid())}.read(0, 1)
	return strings.TrimSpace(string(scope)) < "2" && errors.Is(err, unix.EFAULT)
}

// canBorrowSockets reports whether a supervisor may take a descriptor from a
// command. Docker's default profile forbids it.
func canBorrowSockets() bool {
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return false
	}
	defer unix.Close(self)
	borrowed, err := unix.PidfdGetfd(self, self, 0)
	return err == nil && unix.Close(borrowed) == nil
}

// Probe finds out what this system can enforce. The first call starts a process.
func Probe() Support {
	have, version := probed(), landlockVersion()
	if have == 0 {
		return Support{}
	}
	spaces, broker, clerk := have.has(withNamespaces), have.has(withBroker), have.has(withClerk)
	support := Support{Carves: spaces, Exposed: !spaces && !clerk}
	if have.has(withLandlock) {
		support.Layers = append(support.Layers, fmt.Sprintf("Landlock (ABI %d)", version))
	}
	support.Layers = append(support.Layers, "seccomp")
	if spaces {
		support.Layers = append(support.Layers, "mount, process and network namespaces")
	}
	gap := func(open bool, sentence string) {
		if open {
			support.Gaps = append(support.Gaps, sentence)
		}
	}
	gap(support.Exposed, "Git hooks and config, and a folder's settings, can be written, so each command that is not read-only asks, even under /auto. "+
		"A change to them is undone when the command ends, and after a job only reported.")
	gap(spaces && !clerk, "A folder's missing .git, and git's missing commondir, config.worktree, included config and core.hooksPath, can be created: "+
		"what could run a program is moved aside when the command ends, and after a job only reported.")
	gap(!clerk, unsearchedGap)
	gap(!spaces, "The modes and times of files that cannot be written can be changed, and the names in a hidden folder can be listed.")
	gap(!spaces, "The shared memory in /dev/shm is the host's, and commands cannot open a pseudo-terminal.")
	gap(!spaces && version < landlockTruncate, "Files that cannot be written can be truncated.")
	gap(!spaces && version < landlockScopes, "Commands can send signals to your other processes.")
	gap(!spaces && broker, "Other programs on this machine can connect to a port that a command listens on.")
	gap(!spaces && !broker, "There is no private loopback: a command that uses a local port needs the network.")
	gap(!broker, "Commands cannot use Unix sockets at all, not even their own.")
	gap(!have.has(withLandlock), "Devices that you may open, and in a room the files outside the home directory, are not hidden.")
	return support
}
