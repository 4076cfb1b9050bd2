//go:build unix

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A descriptor is an open file without the four system calls that os.Open
// spends on offering it to the poller, which a search would pay for every file.
type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(d), p); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0 && len(p) > 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (d descriptor) Close() error { return unix.Close(int(d)) }

// openRegular opens a file for reading. It does not wait on a named pipe.
func openRegular(path string) (file io.ReadCloser, size int64, err error) {
	const flags = unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY
	fd, err := openResolved(path, flags)
	for errors.Is(err, unix.EINTR) {
		fd, err = openResolved(path, flags)
	}
	if err != nil {
		return nil, 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = notRegular(path, stat.Mode&unix.S_IFMT == unix.S_IFDIR)
	}
	if err != nil {
		unix.Close(fd)
		return nil, 0, err
	}
	return descriptor(fd), stat.Size, nil
}

// keepOwner gives a replaced file back to its owner and group, where we may.
func keepOwner(path string, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid))
	}
}
