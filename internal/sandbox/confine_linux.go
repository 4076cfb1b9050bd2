package sandbox

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// onSpareThread runs f on a thread that ends with it. Landlock, seccomp and
// capabilities bind one thread and its children, so the command is confined
// from there while the supervisor stays free to act for it.
func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		if runtime.LockOSThread(); unix.Gettid() != os.Getpid() {
			done <- f()
			return
		}
		// The first thread stands for the process, and never ends. Hold it aside.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(f)
	}()
	return <-done
}

func confine(s spec, sockets *broker, files *clerk) error {
	// Otherwise a command could trace its supervisor and act through it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if s.layers.has(withNamespaces) {
		if err := furnish(&s.policy); err != nil {
			return err
		}
	}
	if err := dropPrivileges(); err != nil {
		return err
	}
	if s.layers.has(withLandlock) {
		if err := restrictFiles(files.policy, s.layers); err != nil {
			return fmt.Errorf("landlock: %w", err)
		}
	}
	listener, err := filterCalls(s)
	if err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	if s.layers.has(withBroker | withClerk) {
		go serve(listener, sockets, files)
	}
	return nil
}

// dropPrivileges leaves root only its rights over files, which it needs in a
// workspace that another user owns and which the other layers bound.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER)
	sets = [2]unix.CapUserData{{Permitted: kept, Effective: kept}}
	return unix.Capset(&header, &sets[0])
}
