package sandbox

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A clerk protects paths inside a writable tree, whether or not they exist; a
// mount needs something to cover. Landlock cannot take a right away further down,
// so it grants no writing in such a tree at all, and the clerk makes there the
// changes that the policy allows. A call that it passes over meets Landlock. It
// judges a directory that it holds open and then acts in that, so a command
// gains nothing by swapping a path meanwhile.
type clerk struct {
	policy *Policy
	late   *lateRules
	// mounted is true if each writable place is a mount of its own.
	mounted bool

	mu       sync.Mutex
	drafts   []draft
	withheld []string
}

const (
	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	// knownFlags leaves out the bits that openat ignores and openat2 refuses.
	knownFlags = 0o37777703
)

// errMayBlock asks for a call to be made again, where it holds up no other.
var errMayBlock = errors.New("may block")

// protects reports whether any writable tree shelters something.
func (p *Policy) protects() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Level == Writable && p.Shelters(rule.Path) })
}

// keeps reports whether a path is in such a tree, where only the clerk writes.
func (p *Policy) keeps(path string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		return rule.Level == Writable && Within(path, rule.Path) && p.Shelters(rule.Path)
	})
}

// forClerk is the policy as a clerk holds it: with the missing paths that it
// protects, and without the mounts that only keep a directory in place. Those
// would split a folder, and git cannot move a file from one mount to another.
func (p *Policy) forClerk() *Policy {
	held := p.existing()
	held.set(Readable, p.creatable(held)...)
	held.Rules = slices.DeleteFunc(slices.Clone(held.Rules), func(rule Rule) bool {
		return rule.Level == Writable && rule.Path != "/" && held.Level(filepath.Dir(rule.Path)) == Writable && held.Shelters(rule.Path)
	})
	return held
}

// creatable lists the missing paths that may not be written, but that the rules
// for existing ones would let a command create. In a repository that is yet to be
// made, a file's role decides instead.
func (p *Policy) creatable(existing *Policy) (paths []string) {
	for _, rule := range p.Rules {
		unborn := slices.ContainsFunc(p.unborn, func(dir string) bool { return Within(rule.Path, dir) })
		if rule.Level != Writable && !unborn && existing.Level(rule.Path) == Writable {
			paths = append(paths, rule.Path)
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

func (c *clerk) handle(r request) {
	c.settle(false)
	if value, err := c.perform(r); errors.Is(err, errMayBlock) {
		r.hurried = false
		go c.handle(r)
	} else {
		r.answer(value, err)
	}
}

func (c *clerk) perform(r request) (int, error) {
	r.call, r.args = newestForm(r.call, r.args)
	if file, change := r.amendment(); change != nil {
		return 0, c.amend(r, file, change)
	}
	switch a := r.args; r.call {
	case unix.SYS_OPENAT:
		fd, err := c.open(r, a[0], a[1], int(int32(a[2])), a[3])
		if access := a[2] & unix.O_ACCMODE; errors.Is(err, errNotOurs) && a[2]&unix.O_TRUNC != 0 && access != unix.O_WRONLY && access != unix.O_RDWR {
			return 0, unix.EACCES // which an older Landlock would take for a read
		} else if err != nil {
			return 0, err
		}
		defer unix.Close(fd) // before the answer, or a new program would be busy
		return r.give(fd, int(int32(a[2])))
	case unix.SYS_TRUNCATE:
		return 0, c.truncate(r)
	case unix.SYS_BIND: // a socket with the right name could mislead the search
		c.late.wait()
		return 0, errNotOurs
	case unix.SYS_RENAMEAT2, unix.SYS_LINKAT:
		return 0, c.move(r)
	}
	return 0, c.change(r)
}

func (c *clerk) open(r request, dir, path uint64, flags int, mode uint64) (int, error) {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	e, err := c.find(r, dir, path, flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive)
	if err != nil {
		return 0, err
	}
	defer e.close()
	switch {
	case !e.ours || e.pinned || e.slash != "" || flags&unix.O_PATH != 0:
		return 0, errNotOurs
	case e.deleted:
		return reopen(e, flags)
	case r.hurried && e.is(unix.S_IFIFO):
		return 0, errMayBlock
	}
	// Unlike O_NOFOLLOW, this leaves no trace in the flags that a program reads back.
	how := unix.OpenHow{Flags: uint64(flags&knownFlags | unix.O_CLOEXEC | unix.O_NOCTTY), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_CREAT != 0 {
		how.Mode = uint64(r.masked(e, mode&0o7777))
	}
	if e.role != ordinary {
		return c.openDraft(e, flags, uint32(how.Mode))
	}
	return unix.Openat2(e.dir, e.name, &how)
}

// truncate passes no call over, since Landlock judges none before Linux 6.2.
func (c *clerk) truncate(r request) error {
	path, size := r.args[0], int64(r.args[1])
	if fd, err := c.open(r, here, path, unix.O_WRONLY|unix.O_NONBLOCK, 0); err == nil {
		defer unix.Close(fd)
		return unix.Ftruncate(fd, size)
	} else if !errors.Is(err, errNotOurs) {
		return err
	}
	return r.withFile(at(here, path, 0), func(file int, name string) error {
		if p := c.rulesFor(name); name != "" && (!p.letsChange(name) || p.keeps(name)) {
			return unix.EACCES
		}
		return unix.Truncate(descriptor(file), size)
	})
}

// reopen opens a file that has no name left, as /dev/stdout may be.
func reopen(e entry, flags int) (int, error) {
	file, err := unix.Openat(e.dir, e.name, fileFlags, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(file)
	var stat unix.Stat_t
	if unix.Fstat(file, &stat) != nil || stat.Nlink != 0 || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return 0, errNotOurs
	}
	return unix.Open(descriptor(file), flags|unix.O_CLOEXEC, 0)
}

// gitProbe is the target of the link by which git finds out whether it can make any.
const gitProbe = "testing"

// change makes or removes one entry.
func (c *clerk) change(r request) error {
	a, target := r.args, ""
	if r.call == unix.SYS_SYMLINKAT {
		target, a = r.text(a[0]), [6]uint64{a[1], a[2]}
	}
	e, err := c.find(r, a[0], a[1], false)
	if err != nil {
		return err
	}
	defer e.close()
	removes, kind := r.call == unix.SYS_UNLINKAT, a[2]&unix.S_IFMT
	// An empty directory says nothing, so one may come and go wherever it is.
	switch emptyDir := r.call == unix.SYS_MKDIRAT || removes && a[2]&unix.AT_REMOVEDIR != 0; {
	case !e.ours || e.isTop || e.pinned && !emptyDir || r.call == unix.SYS_MKNODAT && (kind == unix.S_IFCHR || kind == unix.S_IFBLK):
		return errNotOurs
	case !removes && (e.role == barred || e.role != ordinary && !emptyDir), e.inModules && target != "" && target != gitProbe:
		return c.withhold(e.path)
	}
	if err := r.pin(); err != nil {
		return err
	}
	switch name := e.name + e.slash; r.call {
	case unix.SYS_MKDIRAT:
		return unix.Mkdirat(e.dir, name, r.masked(e, a[2]))
	case unix.SYS_MKNODAT:
		return unix.Mknodat(e.dir, name, r.masked(e, a[2]), 0)
	case unix.SYS_SYMLINKAT:
		return unix.Symlinkat(target, e.dir, name)
	default:
		return unix.Unlinkat(e.dir, name, int(int32(a[2])))
	}
}
