package sandbox

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A request is a system call that a command is waiting in. Its first fields are
// the kernel's seccomp_notif.
type request struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      [3]uint32
	args   [6]uint64

	listener int
	// hurried is true while no other call is received until this one is answered.
	hurried bool
}

// response is the kernel's seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// errNotOurs lets a call go on in the command, where the other layers judge it.
var errNotOurs = errors.New("left to the kernel")

func ioctl[T any](fd int, operation uintptr, value *T) (int, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), operation, uintptr(unsafe.Pointer(value)))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}

// serve answers the calls that seccomp hands over, until the last confined
// process has gone. Waking another thread costs more than most calls do, so it
// makes a call itself unless that may block or others are waiting.
func serve(listener int, sockets *broker, files *clerk) {
	// From Linux 6.6 on, this lets a caller and us take turns on one processor.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		r := request{listener: listener}
		_, err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &r)
		state := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		_, _ = unix.Poll(state, 0)
		switch {
		case state[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0:
			return
		case err != nil:
		case r.call == unix.SYS_CONNECT || r.call == unix.SYS_LISTEN:
			go func() { r.answer(0, sockets.perform(r)) }()
		case state[0].Revents&unix.POLLIN != 0 || files.mayWait():
			go files.handle(r)
		default:
			r.hurried = true
			files.handle(r)
		}
	}
}

func (r request) answer(value int, err error) {
	reply := response{id: r.id, value: int64(value)}
	if errors.Is(err, errNotOurs) {
		reply = response{id: r.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	} else if err != nil {
		errno := unix.EACCES
		errors.As(err, &errno)
		reply = response{id: r.id, errno: -int32(errno)}
	}
	_, _ = ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &reply) // the caller may have died
}

// read copies from the caller's memory, up to the end of what is mapped.
func (r request) read(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	n, err := unix.ProcessVMReadv(int(r.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	return data[:max(n, 0)], err
}

// readAll fails where read would stop short.
func (r request) readAll(address uint64, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	data, err := r.read(address, size)
	if err != nil || len(data) < size {
		return nil, unix.EFAULT
	}
	return data, nil
}

// gift is the kernel's seccomp_notif_addfd.
type gift struct {
	id                         uint64
	flags, fd, number, fdFlags uint32
}

// give copies a descriptor to the caller, and returns its number there.
func (r request) give(fd, flags int) (int, error) {
	return ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &gift{id: r.id, fd: uint32(fd), fdFlags: uint32(flags & unix.O_CLOEXEC)})
}

// pin wakes the caller once, with a descriptor number that it cannot take. From
// then on no signal makes it repeat the call, which kernels before 6.18 otherwise
// do if the answer comes before it has woken.
func (r request) pin() error {
	if !repeatsCalls() {
		return nil
	}
	const impossible = 1<<31 - 1
	_, err := ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &gift{id: r.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, number: impossible})
	if errors.Is(err, unix.EBADF) {
		return nil
	}
	return err
}

var repeatsCalls = sync.OnceValue(func() bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // a kernel that does not say counts as old
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return major < 6 || major == 6 && minor < 18
})
