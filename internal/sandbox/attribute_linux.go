package sandbox

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Landlock has no say over a file's mode, owner, times and extended attributes.
// Where no mount guards them, the clerk makes these changes too. It cannot
// pass one over then, for no other layer would judge it.

// addAttributeCalls hands them to the clerk. Programs have a fallback for the newest forms.
func (f *filter) addAttributeCalls() {
	for _, number := range append([]uint32{unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT,
		unix.SYS_UTIMENSAT, unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR}, olderAttributeCalls...) {
		f.add(notify, call(number))
	}
	f.add(absent, call(unix.SYS_SETXATTRAT))
	f.add(absent, call(unix.SYS_REMOVEXATTRAT))

	// It is to seem that no file system has the flags of chattr.
	const setExtendedFlags = 0x401c5820 // FS_IOC_FSSETXATTR
	for _, operation := range []uint32{unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, setExtendedFlags} {
		f.add(unsupported, call(unix.SYS_IOCTL), arg(1, operation))
	}
	f.add(absent, call(unix.SYS_FILE_SETATTR))
}

// A subject is the file that a call is about: a path from a directory, or else
// one of the caller's descriptors.
type subject struct {
	fd, path, flags uint64
	isOpen          bool
}

func opened(fd uint64) subject          { return subject{fd: fd, isOpen: true} }
func at(fd, path, flags uint64) subject { return subject{fd: fd, path: path, flags: flags} }

// An amendment changes the attributes of a file that the clerk holds.
type amendment func(file int) error

// amendment is nil for any other call.
func (r request) amendment() (subject, amendment) {
	switch a := r.args; r.call {
	case unix.SYS_FCHMOD:
		return opened(a[0]), setMode(a[1])
	case unix.SYS_FCHMODAT:
		return at(a[0], a[1], 0), setMode(a[2])
	case unix.SYS_FCHMODAT2:
		return at(a[0], a[1], a[3]), setMode(a[2])
	case unix.SYS_FCHOWN:
		return opened(a[0]), setOwner(a[1], a[2])
	case unix.SYS_FCHOWNAT:
		return at(a[0], a[1], a[4]), setOwner(a[2], a[3])
	case unix.SYS_UTIMENSAT:
		return subject{a[0], a[1], a[3], a[1] == 0}, setTimes(r, a[2], func(t unix.Timespec) unix.Timespec { return t })
	case unix.SYS_SETXATTR:
		return at(here, a[0], 0), r.setExtended
	case unix.SYS_LSETXATTR:
		return at(here, a[0], unix.AT_SYMLINK_NOFOLLOW), r.setExtended
	case unix.SYS_FSETXATTR:
		return opened(a[0]), r.setExtended
	case unix.SYS_REMOVEXATTR:
		return at(here, a[0], 0), r.removeExtended
	case unix.SYS_LREMOVEXATTR:
		return at(here, a[0], unix.AT_SYMLINK_NOFOLLOW), r.removeExtended
	case unix.SYS_FREMOVEXATTR:
		return opened(a[0]), r.removeExtended
	}
	return r.olderAmendment()
}

func setMode(mode uint64) amendment {
	return func(file int) error { return unix.Fchmodat(descriptors(), strconv.Itoa(file), uint32(mode), 0) }
}

func setOwner(user, group uint64) amendment {
	return func(file int) error {
		return unix.Fchownat(file, "", int(int32(user)), int(int32(group)), unix.AT_EMPTY_PATH)
	}
}

// setTimes takes the times of access and of change, in the form that the call has them.
func setTimes[T any](r request, address uint64, convert func(T) unix.Timespec) amendment {
	return func(file int) error {
		if address == 0 {
			return unix.UtimesNanoAt(file, "", nil, unix.AT_EMPTY_PATH)
		}
		var times [2]T
		data, err := r.readAll(address, binary.Size(times))
		if err != nil {
			return err
		}
		_, _ = binary.Decode(data, binary.NativeEndian, &times) // which has its size
		return unix.UtimesNanoAt(file, "", []unix.Timespec{convert(times[0]), convert(times[1])}, unix.AT_EMPTY_PATH)
	}
}

func (r request) setExtended(file int) error {
	const largest = 64 << 10
	if r.args[3] > largest {
		return unix.E2BIG
	}
	value, err := r.readAll(r.args[2], int(r.args[3]))
	if err != nil {
		return err
	}
	return r.withName(func(name string) error { return unix.Setxattr(descriptor(file), name, value, int(int32(r.args[4]))) })
}

func (r request) removeExtended(file int) error {
	return r.withName(func(name string) error { return unix.Removexattr(descriptor(file), name) })
}

// withName refuses the extended attributes that take a privilege, which a clerk
// may have and its command lacks.
func (r request) withName(change func(name string) error) error {
	name := r.text(r.args[1])
	if strings.HasPrefix(name, "security.") || strings.HasPrefix(name, "trusted.") {
		return unix.EPERM
	} else if err := r.pin(); err != nil {
		return err
	}
	return change(name)
}

// amend makes a change if the rules allow it.
func (c *clerk) amend(r request, s subject, change amendment) error {
	if c.mounted && slices.Equal(c.late.wait().Rules, c.policy.Rules) { // no rule came late, so the mounts hold them all
		return errNotOurs
	}
	return r.withFile(s, func(file int, path string) error {
		switch {
		case path == os.DevNull: // which scripts touch when it stands for their log
			return nil
		case path != "" && !c.amends(path):
			return unix.EACCES
		}
		return change(file)
	})
}

func (c *clerk) amends(path string) bool {
	return c.rulesFor(path).letsChange(path) || c.mounted && Within(filepath.Dir(path), "/dev/pts")
}

// withFile holds a subject open, so that the file which is judged by its name is the one that is changed.
func (r request) withFile(s subject, use func(file int, path string) error) error {
	file, err := r.hold(s)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	path, err := nameOf(file)
	if err != nil {
		return unix.EACCES
	}
	return use(file, path)
}

// hold opens a subject as its caller would.
func (r request) hold(s subject) (int, error) {
	l, path, flags := r.lookup(), "", fileFlags
	if !s.isOpen {
		if s.flags &= 1<<32 - 1; s.flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
			return 0, unix.EINVAL
		} else if path = r.text(s.path); path == "" {
			if _, err := r.read(s.path, 1); err != nil || s.flags&unix.AT_EMPTY_PATH == 0 {
				return 0, cmp.Or[error](err, unix.ENOENT)
			}
		}
	}
	if s.flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		flags |= unix.O_NOFOLLOW
	}
	if filepath.IsAbs(path) {
		return l.reach(unix.AT_FDCWD, path, flags)
	}
	base, err := l.borrow(int32(s.fd))
	if err != nil || path == "" {
		return base, err
	}
	defer unix.Close(base)
	return l.reach(base, path, flags)
}

// nameOf is the path of an open file, and empty for a pipe, a socket or a deleted file.
func nameOf(file int) (path string, err error) {
	for range renameTries {
		if path, err = pathOf(file); err != nil {
			return "", err
		} else if strings.HasPrefix(path, "pipe:") || strings.HasPrefix(path, "socket:") {
			return "", nil
		}
		// On other mounts than ours, its name here is another's.
		if same, err := openSame(unix.AT_FDCWD, path, fileFlags|unix.O_NOFOLLOW, file); err == nil {
			return path, unix.Close(same)
		}
		var stat unix.Stat_t
		if was, ok := strings.CutSuffix(path, deletedSuffix); ok && unix.Fstat(file, &stat) == nil {
			if stat.Nlink == 0 {
				return "", nil
			}
			return was, nil // it lives on under another name
		}
	}
	return "", unix.EACCES
}
