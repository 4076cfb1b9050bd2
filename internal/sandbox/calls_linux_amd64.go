package sandbox

import "golang.org/x/sys/unix"

// addOlderCalls covers the forms of the file calls that only this architecture keeps.
func (f *filter) addOlderCalls() {
	f.addOpen(unix.SYS_OPEN, 1)
	for _, number := range []uint32{unix.SYS_CREAT, unix.SYS_MKDIR, unix.SYS_MKNOD, unix.SYS_UNLINK, unix.SYS_RMDIR,
		unix.SYS_RENAME, unix.SYS_RENAMEAT, unix.SYS_LINK, unix.SYS_SYMLINK} {
		f.add(notify, call(number))
	}
}

// newestForm words a call as the one that has replaced it.
func newestForm(number uint32, a [6]uint64) (uint32, [6]uint64) {
	switch number {
	case unix.SYS_OPEN:
		return unix.SYS_OPENAT, [6]uint64{here, a[0], a[1], a[2]}
	case unix.SYS_CREAT:
		return unix.SYS_OPENAT, [6]uint64{here, a[0], unix.O_WRONLY | unix.O_CREAT | unix.O_TRUNC, a[1]}
	case unix.SYS_MKDIR:
		return unix.SYS_MKDIRAT, [6]uint64{here, a[0], a[1]}
	case unix.SYS_MKNOD:
		return unix.SYS_MKNODAT, [6]uint64{here, a[0], a[1]}
	case unix.SYS_UNLINK:
		return unix.SYS_UNLINKAT, [6]uint64{here, a[0]}
	case unix.SYS_RMDIR:
		return unix.SYS_UNLINKAT, [6]uint64{here, a[0], unix.AT_REMOVEDIR}
	case unix.SYS_RENAME:
		return unix.SYS_RENAMEAT2, [6]uint64{here, a[0], here, a[1]}
	case unix.SYS_RENAMEAT:
		return unix.SYS_RENAMEAT2, [6]uint64{a[0], a[1], a[2], a[3]}
	case unix.SYS_LINK:
		return unix.SYS_LINKAT, [6]uint64{here, a[0], here, a[1]}
	case unix.SYS_SYMLINK:
		return unix.SYS_SYMLINKAT, [6]uint64{a[0], here, a[1]}
	case unix.SYS_CHMOD:
		return unix.SYS_FCHMODAT, [6]uint64{here, a[0], a[1]}
	case unix.SYS_CHOWN:
		return unix.SYS_FCHOWNAT, [6]uint64{here, a[0], a[1], a[2]}
	case unix.SYS_LCHOWN:
		return unix.SYS_FCHOWNAT, [6]uint64{here, a[0], a[1], a[2], unix.AT_SYMLINK_NOFOLLOW}
	}
	return number, a
}

var olderAttributeCalls = []uint32{unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}

// olderAmendment is for the calls that newestForm cannot word, since their times have other units.
func (r request) olderAmendment() (subject, amendment) {
	seconds := func(t int64) unix.Timespec { return unix.Timespec{Sec: t} }
	microseconds := func(t unix.Timeval) unix.Timespec { return unix.Timespec{Sec: t.Sec, Nsec: t.Usec * 1000} }
	switch a := r.args; r.call {
	case unix.SYS_UTIME:
		return at(here, a[0], 0), setTimes(r, a[1], seconds)
	case unix.SYS_UTIMES:
		return at(here, a[0], 0), setTimes(r, a[1], microseconds)
	case unix.SYS_FUTIMESAT:
		return subject{fd: a[0], path: a[1], isOpen: a[1] == 0}, setTimes(r, a[2], microseconds)
	}
	return subject{}, nil
}
