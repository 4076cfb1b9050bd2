//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

// A group is a process group, by its id.
type group int

func startGroup(cmd *exec.Cmd) (family, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return group(cmd.Process.Pid), nil
}

// signal reports whether the group had a member.
func (g group) signal(sig syscall.Signal) bool { return syscall.Kill(-int(g), sig) == nil }

func (g group) terminate() { g.signal(syscall.SIGTERM) }
func (g group) kill()      { g.signal(syscall.SIGKILL) }

func (g group) release(exit *Exit) error {
	exit.Strays = g.signal(syscall.SIGKILL)
	return nil
}

func exitCode(state *os.ProcessState) int {
	return statusCode(state.Sys().(syscall.WaitStatus))
}

func statusCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
