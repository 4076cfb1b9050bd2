package files

import (
	"crypto/rand"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// replaceUnseen writes and syncs the new content in a file that has no name
// yet, so that a kill meanwhile leaves nothing in the user's project. The error
// is errors.ErrUnsupported where the file system has no such files.
func replaceUnseen(dir *os.Root, name string, data []byte) error {
	parent, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer parent.Close()
	fd, err := unix.Openat(int(parent.Fd()), ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return errors.ErrUnsupported
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	if was, err := dir.Lstat(name); err == nil && was.Mode().IsRegular() {
		if err := file.Chmod(was.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := file.Write(data); err != nil {
		return err
	} else if err := file.Sync(); err != nil {
		return err
	}
	// A link cannot replace a file, so it takes a name of its own for an instant.
	passing := "." + rand.Text()
	if unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(fd), int(parent.Fd()), passing, unix.AT_SYMLINK_FOLLOW) != nil {
		return errors.ErrUnsupported
	}
	if err := dir.Rename(passing, name); err != nil {
		return errors.Join(err, dir.Remove(passing))
	}
	return nil
}
