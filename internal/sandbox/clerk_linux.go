package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A clerk protects paths inside a writable tree where mounts cannot do
// it. Landlock cannot take a right away further down, so it grants no writing
// in such a tree at all, and the clerk makes there the changes that the policy
// allows. It refuses nothing: a call that it passes over meets Landlock. It
// judges a directory that it holds open and then acts in that, so a command
// gains nothing by swapping a path meanwhile.
type clerk struct{ policy *Policy }

const (
	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	maxLinks   = 40
)

// shelters reports whether something under a path may not be written.
func (p *Policy) shelters(path string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Level != Writable && Within(rule.Path, path) })
}

// protects reports whether any writable tree shelters something.
func (p *Policy) protects() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Level == Writable && p.shelters(rule.Path) })
}

// creatable lists the protected paths whose directory exists and is writable.
// Unlike a mount, a clerk can protect those of them that are missing.
func (p *Policy) creatable() (paths []string) {
	for _, rule := range p.Rules {
		if parent := filepath.Dir(rule.Path); rule.Level == Readable && p.Level(parent) == Writable {
			if _, err := os.Lstat(parent); err == nil {
				paths = append(paths, rule.Path)
			}
		}
	}
	return paths
}

// addFileCalls hands the clerk each call that changes a directory or opens a
// file for writing. Programs have a fallback for the two that it cannot make.
func (f *filter) addFileCalls() {
	f.add(absent, call(unix.SYS_OPENAT2))
	f.addOpen(unix.SYS_OPENAT, 2)
	for _, number := range []uint32{unix.SYS_MKDIRAT, unix.SYS_MKNODAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT2,
		unix.SYS_LINKAT, unix.SYS_SYMLINKAT, unix.SYS_TRUNCATE} {
		f.add(notify, call(number))
	}
	f.addOlderCalls()
}

func (f *filter) addOpen(number, flagsAt uint32) {
	f.add(unsupported, call(number), argHas(flagsAt, unix.O_TMPFILE))
	f.add(allow, call(number), argLacks(flagsAt, writeFlags))
	f.add(notify, call(number))
}

// here is AT_FDCWD as an argument.
const here = 1<<32 + unix.AT_FDCWD

func (c clerk) perform(r request) (int, error) {
	r.call, r.args = newestForm(r.call, r.args)
	switch a := r.args; r.call {
	case unix.SYS_OPENAT:
		fd, err := c.open(r, a[0], a[1], int(int32(a[2])), a[3])
		if err != nil {
			return 0, err
		}
		defer unix.Close(fd) // before the answer, or a new program would be busy
		return r.give(fd, int(int32(a[2])))
	case unix.SYS_TRUNCATE:
		fd, err := c.open(r, here, a[0], unix.O_WRONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			return 0, err
		}
		defer unix.Close(fd)
		return 0, unix.Ftruncate(fd, int64(a[1]))
	case unix.SYS_RENAMEAT2, unix.SYS_LINKAT:
		return 0, c.move(r)
	}
	return 0, c.change(r)
}

func (c clerk) open(r request, dir, path uint64, flags int, mode uint64) (int, error) {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	e, err := c.find(r, dir, path, flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive)
	if err != nil {
		return 0, err
	}
	defer e.close()
	// A final slash would lead through a link in spite of O_NOFOLLOW.
	if !c.keeps(e) || e.slash != "" || flags&unix.O_PATH != 0 {
		return 0, errNotOurs
	}
	if flags&unix.O_CREAT != 0 {
		mode = uint64(r.masked(mode))
	}
	return unix.Openat(e.dir, e.name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NOCTTY, uint32(mode))
}

// change makes or removes one entry.
func (c clerk) change(r request) error {
	a, target := r.args, ""
	if r.call == unix.SYS_SYMLINKAT {
		target, a = r.text(a[0]), [6]uint64{a[1], a[2]}
	}
	e, err := c.find(r, a[0], a[1], false)
	if err != nil {
		return err
	}
	defer e.close()
	kind := a[2] & unix.S_IFMT
	if !c.keeps(e) || r.call == unix.SYS_MKNODAT && (kind == unix.S_IFCHR || kind == unix.S_IFBLK) {
		return errNotOurs
	} else if err := r.pin(); err != nil {
		return err
	}
	switch name := e.name + e.slash; r.call {
	case unix.SYS_MKDIRAT:
		return unix.Mkdirat(e.dir, name, r.masked(a[2]))
	case unix.SYS_MKNODAT:
		return unix.Mknodat(e.dir, name, r.masked(a[2]), 0)
	case unix.SYS_SYMLINKAT:
		return unix.Symlinkat(target, e.dir, name)
	default:
		return unix.Unlinkat(e.dir, name, int(int32(a[2])))
	}
}

// move renames or links, between two places that are both writable.
func (c clerk) move(r request) error {
	a, links := r.args, r.call == unix.SYS_LINKAT
	from, err := c.find(r, a[0], a[1], links && a[4]&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := c.find(r, a[2], a[3], false)
	if err != nil {
		return err
	}
	defer to.close()
	if !c.keeps(from) && !c.keeps(to) || links && from.slash != "" || !links && a[4]&unix.RENAME_WHITEOUT != 0 {
		return errNotOurs
	} else if err := r.pin(); err != nil {
		return err
	} else if links {
		return unix.Linkat(from.dir, from.name, to.dir, to.name+to.slash, 0)
	}
	return unix.Renameat2(from.dir, from.name+from.slash, to.dir, to.name+to.slash, uint(uint32(a[4])))
}

// An entry is a name in an open directory. slash is what followed the name.
type entry struct {
	dir               int
	name, slash, path string
}

func (e entry) close() { unix.Close(e.dir) }

// keeps reports whether an entry lies in a tree that Landlock leaves to the clerk.
func (c clerk) keeps(e entry) bool { return c.policy.shelters(c.policy.Rule(e.path).Path) }

// find returns the entry that a call names, if the policy lets it be changed. A
// directory that holds a protected path stays where it is.
func (c clerk) find(r request, dir, address uint64, follow bool) (entry, error) {
	base := fmt.Sprintf("/proc/%d/fd/%d", r.thread, int32(dir))
	if int32(dir) == unix.AT_FDCWD {
		base = fmt.Sprintf("/proc/%d/cwd", r.thread)
	}
	path := r.text(address)
	for range maxLinks {
		e, err := r.locate(base, path)
		if err != nil {
			break
		}
		base, path = filepath.Dir(e.path), e.target(follow)
		if path == "" && c.policy.Level(base) == Writable && c.policy.Level(e.path) == Writable && !c.policy.shelters(e.path) {
			return e, nil
		}
		e.close()
	}
	return entry{}, errNotOurs
}

// target is where a link leads, if it is one and is to be followed.
func (e entry) target(follow bool) string {
	if !follow {
		return ""
	}
	text := make([]byte, unix.PathMax)
	n, _ := unix.Readlinkat(e.dir, e.name, text)
	if target := string(text[:max(n, 0)]); !strings.HasSuffix(target, " (deleted)") { // as /proc puts it
		return target
	}
	return ""
}

// locate opens the directory of a path, as the caller would see it from base.
func (r request) locate(base, path string) (e entry, err error) {
	for alias, own := range map[string]string{"/proc/self/": "/", "/dev/fd/": "/fd/"} {
		if rest, ok := strings.CutPrefix(path, alias); ok {
			path = fmt.Sprint("/proc/", r.thread, own, rest)
		}
	}
	bare := strings.TrimRight(path, "/")
	parent, name := filepath.Split(bare)
	if name == "" || name == "." || name == ".." {
		return e, errNotOurs
	} else if !filepath.IsAbs(parent) {
		parent = base + "/" + parent
	}
	seen, err := unix.Open(parent, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return e, err
	}
	defer unix.Close(seen)
	if parent, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(seen)); err != nil {
		return e, err
	}
	// That name may be from other mounts than ours, so what is opened is what it names here.
	dir, err := unix.Openat2(unix.AT_FDCWD, parent, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return entry{dir, name, path[len(bare):], filepath.Join(parent, name)}, err
}

// text is a string in the caller's memory, or empty if it cannot be read.
func (r request) text(address uint64) string {
	data, _ := r.read(address, unix.PathMax)
	return string(data[:max(0, bytes.IndexByte(data, 0))])
}

// masked applies the caller's umask, in place of ours.
func (r request) masked(mode uint64) uint32 {
	unix.Umask(0) // the command has had its copy by now
	return uint32(mode) &^ uint32(statusField(int(r.thread), "Umask"))
}
