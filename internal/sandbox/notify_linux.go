package sandbox

import (
	"errors"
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
// process has gone.
func serve(listener int, sockets *broker, files clerk) {
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil {
			continue
		} else if ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		r := request{listener: listener}
		if _, err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, &r); err != nil {
			continue
		}
		go func() { // a connect may block, and so may opening a pipe
			if r.call == unix.SYS_CONNECT || r.call == unix.SYS_LISTEN {
				r.answer(0, sockets.perform(r))
			} else {
				r.answer(files.perform(r))
			}
		}()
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
// then on no signal makes it repeat the call, which some kernels otherwise do
// if the answer comes before it has woken.
func (r request) pin() error {
	const impossible = 1<<31 - 1
	_, err := ioctl(r.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &gift{id: r.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, number: impossible})
	if errors.Is(err, unix.EBADF) {
		return nil
	}
	return err
}
