//go:build unix

package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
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

// pin opens a directory, making it if need be, and checks that no symlink led
// there. What is done through the result then stays in that directory, even if a
// command in the sandbox swaps a part of its path for a link out of it.
func pin(dir string) (*os.Root, error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		parent, err := pin(filepath.Dir(dir))
		if err != nil {
			return nil, err
		}
		defer parent.Close()
		if err := parent.Mkdir(filepath.Base(dir), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	fd, err := openResolved(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	direct := os.NewFile(uintptr(fd), dir)
	defer direct.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	want, _ := direct.Stat()
	if got, _ := root.Stat("."); !os.SameFile(want, got) {
		root.Close()
		return nil, fmt.Errorf("%s %w", dir, ErrChanged)
	}
	return root, nil
}

// replaceFile gives a file new content in one step. It keeps its mode and, where
// we may set them, its owner and group.
func replaceFile(path string, data []byte) error {
	dir, err := pin(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	name := filepath.Base(path)
	was, missing := dir.Lstat(name)
	if err = replaceUnseen(dir, name, data); errors.Is(err, errors.ErrUnsupported) {
		err = renameio.WriteFile(name, data, 0o666, renameio.WithRoot(dir))
	}
	if err != nil {
		return err
	}
	if missing == nil {
		stat := was.Sys().(*syscall.Stat_t)
		_ = dir.Lchown(name, int(stat.Uid), int(stat.Gid))
	}
	return nil
}

func removeFile(path string) error {
	dir, err := pin(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Remove(filepath.Base(path))
}
