package sandbox

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data, on a little-endian machine.
const (
	callOffset = 0
	archOffset = 4
	argsOffset = 16
)

const (
	allow       = unix.SECCOMP_RET_ALLOW
	notify      = unix.SECCOMP_RET_USER_NOTIF
	refuse      = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	absent      = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
)

// A filter is a seccomp program: a list of cases, of which the first that
// matches decides.
type filter []unix.SockFilter

// A match holds if the masked word at an offset has the value.
type match struct{ offset, mask, value uint32 }

func call(number uint32) match           { return match{callOffset, ^uint32(0), number} }
func arg(index, value uint32) match      { return match{argsOffset + 8*index, ^uint32(0), value} }
func argHas(index, flags uint32) match   { return match{argsOffset + 8*index, flags, flags} }
func argLacks(index, flags uint32) match { return match{argsOffset + 8*index, flags, 0} }

// socketType looks past the flags that share the argument.
func socketType(kind uint32) match { return match{argsOffset + 8, 0xf, kind} }

func (f *filter) add(action uint32, matches ...match) {
	for i, m := range matches {
		toNextCase := uint8(3*(len(matches)-i-1) + 1)
		*f = append(*f,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: m.offset},
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: m.mask},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: m.value, Jf: toNextCase})
	}
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}

// newFilter refuses the calls of other architectures, whose numbers differ.
func newFilter() (filter, error) {
	arch := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64}[runtime.GOARCH]
	if arch == 0 {
		return nil, errors.New("no filter for " + runtime.GOARCH)
	}
	const x32 = 0x40000000
	f := filter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: archOffset},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: arch, Jf: 2},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: callOffset},
		{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32, Jf: 1},
	}
	f.add(absent)
	return f, nil
}

// filterCalls binds the calling thread. With a broker or a clerk, it returns the
// descriptor on which their calls arrive.
func filterCalls(s spec) (listener int, err error) {
	f, err := newFilter()
	if err != nil {
		return 0, err
	}
	f.add(absent, call(unix.SYS_IO_URING_SETUP)) // its operations pass no filter
	for _, keyring := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY} {
		f.add(absent, call(keyring))
	}
	broker := s.layers.has(withBroker)
	f.addSockets(broker, s.policy.Network || s.layers.has(withNamespaces))
	if s.layers.has(withClerk) {
		f.addFileCalls()
	}
	if s.layers.has(withClerk) && (!s.layers.has(withNamespaces) || s.policy.isLate()) {
		f.addAttributeCalls()
	}
	if s.policy.isLate() {
		f.add(notify, call(unix.SYS_BIND))
	}
	f.add(allow)
	if !s.layers.has(withBroker | withClerk) {
		return f.install(0)
	}
	// Without the second flag, which came with Linux 5.19, a signal restarts a
	// call that has already been made. A clerk makes too many to risk that.
	listener, err = f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) && !s.layers.has(withClerk) {
		return f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return listener, err
}

// addSockets allows the sockets whose peer is harmless or is judged by the
// broker. A datagram socket can name a new peer with each message, unseen.
func (f *filter) addSockets(broker, anyAddress bool) {
	socket := call(unix.SYS_SOCKET)
	for _, kind := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		f.add(allow, call(unix.SYS_SOCKETPAIR), socketType(kind))
		if broker {
			f.add(allow, socket, arg(0, unix.AF_UNIX), socketType(kind))
		}
	}
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		if anyAddress {
			f.add(allow, socket, arg(0, family))
		} else if broker {
			f.add(allow, socket, arg(0, family), socketType(unix.SOCK_STREAM), arg(2, 0))
			f.add(allow, socket, arg(0, family), socketType(unix.SOCK_STREAM), arg(2, unix.IPPROTO_TCP))
		}
	}
	f.add(allow, socket, arg(0, unix.AF_NETLINK))
	f.add(refuse, socket)
	f.add(refuse, call(unix.SYS_SOCKETPAIR))
	if broker {
		f.add(notify, call(unix.SYS_CONNECT))
		f.add(notify, call(unix.SYS_LISTEN))
	}
	if !anyAddress { // TCP Fast Open connects without connect
		f.add(refuse, call(unix.SYS_SENDTO), argHas(3, unix.MSG_FASTOPEN))
		f.add(refuse, call(unix.SYS_SENDMSG), argHas(2, unix.MSG_FASTOPEN))
		f.add(refuse, call(unix.SYS_SENDMMSG), argHas(3, unix.MSG_FASTOPEN))
	}
}

func (f filter) install(flags uintptr) (int, error) {
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	result, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}
