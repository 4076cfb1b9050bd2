package sandbox

import (
	"errors"
	"slices"
	"strings"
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

	mu       sync.Mutex
	drafts   []draft
	withheld []string
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// errMayBlock asks for a call to be made again, where it holds up no other.
var errMayBlock = errors.New("may block")

// protects reports whether any writable tree shelters something.
func (p *Policy) protects() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Level == Writable && p.Shelters(rule.Path) })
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

func (c *clerk) open(r request, dir, path uint64, flags int, mode uint64) (int, error) {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	e, err := c.find(r, dir, path, flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive)
	if err != nil {
		return 0, err
	}
	defer e.close()
	// A final slash would lead through a link in spite of O_NOFOLLOW.
	if !e.kept || e.pinned || e.slash != "" || flags&unix.O_PATH != 0 {
		return 0, errNotOurs
	} else if r.hurried && e.is(unix.S_IFIFO) {
		return 0, errMayBlock
	}
	if flags&unix.O_CREAT != 0 {
		mode = uint64(r.masked(mode))
	}
	if e.role != ordinary {
		return c.openDraft(e, flags, uint32(mode))
	}
	return unix.Openat(e.dir, e.name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NOCTTY, uint32(mode))
}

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
	case !e.kept || e.pinned && !emptyDir || r.call == unix.SYS_MKNODAT && (kind == unix.S_IFCHR || kind == unix.S_IFBLK):
		return errNotOurs
	case e.role != ordinary && !emptyDir && !removes:
		return c.withhold(e.path)
	}
	if err := r.pin(); err != nil {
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

// move renames or links, between two places that are both writable. What it
// cannot judge as a whole fails as between file systems, and mv then copies it
// file by file.
func (c *clerk) move(r request) error {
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
	swaps := !links && a[4]&unix.RENAME_EXCHANGE != 0
	switch {
	case !from.kept && !to.kept || from.pinned || to.pinned || links && from.slash != "" || !links && a[4]&unix.RENAME_WHITEOUT != 0:
		return errNotOurs
	case (links || swaps) && (from.role != ordinary || to.role != ordinary) || smuggles(from, to) || swaps && smuggles(to, from):
		return unix.EXDEV
	}
	switch err := r.pin(); {
	case err != nil:
		return err
	case links:
		return unix.Linkat(from.dir, from.name, to.dir, to.name+to.slash, 0)
	case to.role != ordinary:
		return c.moveVetted(from, to, uint(uint32(a[4])))
	}
	return unix.Renameat2(from.dir, from.name+from.slash, to.dir, to.name+to.slash, uint(uint32(a[4])))
}

// smuggles reports whether a move could bring in hooks or a config that no clerk has seen as such.
func smuggles(from, to entry) bool {
	return to.kept && (!from.kept || to.role != ordinary || strings.Contains(to.path, "/modules/") && to.inGit) && from.is(unix.S_IFDIR)
}
