package files

import (
	"errors"

	"golang.org/x/sys/unix"
)

// openResolved follows no symlink: the path had none when it was judged, so one
// that is there now was put there since.
func openResolved(path string, flags int) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		// Kernels before 5.6 lack the call, and some containers forbid it.
		return unix.Open(path, flags|unix.O_NOFOLLOW, 0)
	}
	return fd, err
}
