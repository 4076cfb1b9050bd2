package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Main must be the first call of a program that uses [Start].
func Main() {}

// Probe finds out what this system can enforce.
func Probe() Support { return Support{} }

// Expect is [Probe].
func Expect() Support { return Probe() }

// A job is a job object, which ends its processes when its last handle closes.
type job windows.Handle

func start(cmd *exec.Cmd, policy *Policy, first func() error) (family, error) {
	if err := first(); err != nil {
		return nil, err
	}
	if policy != nil {
		return nil, errors.New("there is no sandbox on Windows")
	}
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot make a job object: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	if err := job(handle).adopt(cmd.Process); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(handle))
	}
	return job(handle), nil
}

func (j job) adopt(process *os.Process) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(windows.Handle(j), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	held := process.WithHandle(func(handle uintptr) {
		err = windows.AssignProcessToJobObject(windows.Handle(j), windows.Handle(handle))
	})
	return errors.Join(held, err)
}

// Windows has no signal that asks a process without a console to end.
func (j job) terminate() { j.kill() }
func (j job) kill()      { _ = windows.TerminateJobObject(windows.Handle(j), 1) }

func (j job) release(*Exit) error { return windows.CloseHandle(windows.Handle(j)) }

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
