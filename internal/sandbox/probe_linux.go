package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// threadLayers is the best set that works here of the layers that confine one
// thread, and so can be tried without a process.
var threadLayers = sync.OnceValue(func() layers {
	try := worksOnAThread
	// A filter that we are already under may kill for a call, and should not kill us.
	if mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); mode != 0 || err != nil {
		try = works
	}
	for _, more := range []layers{withLandlock | withClerk | withBroker, withLandlock | withClerk, withLandlock | withBroker, withLandlock, withBroker, 0} {
		if canSupervise && try(withSeccomp|more) {
			return withSeccomp | more
		}
	}
	return 0
})

func worksOnAThread(have layers) bool {
	return offered(have) && onSpareThread(func() error {
		if err := dropPrivileges(); err != nil {
			return err
		}
		listener, err := filterCalls(spec{layers: have})
		if err != nil || !have.has(withBroker|withClerk) {
			return err
		}
		return unix.Close(listener)
	}) == nil
}

// offered reports whether the system has what the layers need once they are set up.
func offered(have layers) bool {
	return (!have.has(withLandlock) || landlockVersion() > 0) &&
		(!have.has(withBroker|withClerk) || canReadMemory()) &&
		(!have.has(withBroker) || canBorrowSockets())
}

// namespaceSets lists the ways to have namespaces, the best first. Root does without a
// user namespace if it can, which would take away its access to the files of others.
func namespaceSets() []layers {
	if os.Geteuid() == 0 {
		return []layers{withNamespaces, withNamespaces | withUser}
	}
	return []layers{withNamespaces | withUser}
}

// probed is the best set of all the layers. Only trying tells: Ubuntu 24.04, for
// one, hands out a user namespace and then refuses every mount in it.
var probed = sync.OnceValue(func() layers {
	defer hasProbed.Store(true)
	base := threadLayers()
	for _, space := range namespaceSets() {
		if base != 0 && works(base|space) {
			return base | space
		}
	}
	if !base.has(withLandlock) {
		return 0
	}
	return base
})

var hasProbed atomic.Bool

// expected takes the namespaces on trust until they have been tried, if a clerk
// would protect the same files without them.
func expected() layers {
	if base := threadLayers(); base.has(withClerk) && !hasProbed.Load() {
		return base | namespaceSets()[0]
	}
	return probed()
}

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
func Probe() Support { return supportOf(probed()) }

// Expect is what [StartAfter] will try to enforce, and spares a first command the
// wait for [Probe]. The two always agree on Confines and Exposed.
func Expect() Support { return supportOf(expected()) }

func supportOf(have layers) Support {
	if have == 0 {
		return Support{}
	}
	spaces, broker, clerk := have.has(withNamespaces), have.has(withBroker), have.has(withClerk)
	support := Support{Carves: spaces, Exposed: !spaces && !clerk, holdsChanges: clerk}
	version := 0
	if have.has(withLandlock) {
		version = landlockVersion()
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
	gap(support.Exposed, "The modes, times and attributes of files that cannot be written can be changed.")
	gap(!spaces, "The names in a hidden folder can be listed.")
	gap(!spaces, "The shared memory in /dev/shm is the host's, and commands cannot open a pseudo-terminal.")
	gap(support.Exposed && version < landlockTruncate, "Files that cannot be written can be truncated.")
	gap(!spaces && version < landlockScopes, "Commands can send signals to your other processes.")
	gap(!spaces && broker, "Other programs on this machine can connect to a port that a command listens on.")
	gap(!spaces && !broker, "There is no private loopback: a command that uses a local port needs the network.")
	gap(!broker, "Commands cannot use Unix sockets at all, not even their own.")
	gap(!have.has(withLandlock), "Devices that you may open, and in a room the files outside the home directory, are not hidden.")
	return support
}
