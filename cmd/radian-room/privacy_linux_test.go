package main

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// dropSandbox makes Landlock and mounts fail in all that this goroutine starts. Its thread ends with it.
func dropSandbox(t *testing.T) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_MOUNT, Jt: 1},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Fatal(errno)
	}
}

func TestARoomWithNoSandboxRunsNoCommand(t *testing.T) {
	w := newWorld(t)
	dropSandbox(t)
	w.Configure("allow = [\"shell\"]\n[[hooks.PreToolUse]]\nmatcher = \"find\"\ncommand = \"touch made\"")
	w.Write("shared.txt", "SHARED-file")
	diary := write(t, filepath.Join(w.Home, "diary"), "PRIVATE-home")
	if err := os.Symlink(diary, filepath.Join(w.Project, "link")); err != nil {
		t.Fatal(err)
	}
	w.Write("empty/link", "")
	r, ada := withAda(w, "--auto", "--trust")
	perform(w, ada, calls("read", args{"path": "shared.txt"}), calls("read", args{"path": "link"}), calls("grep", args{"pattern": "PRIVATE."}),
		shell("touch made"), shell("diff . empty"), calls("find", args{"pattern": "*"}))
	has(t, lastRequest(w), "SHARED-file", "no command runs for a room", "could not check this call")
	lacks(t, lastRequest(w), "PRIVATE-", "--access full")
	equal(t, "a command ran", exists(w, "made"), false)
	r.AwaitTold("no sandbox")
}
