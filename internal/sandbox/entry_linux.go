package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// An entry is a name in an open directory. slash is what followed the name.
type entry struct {
	dir               int
	name, slash, path string

	// kept is true in a tree that shelters something, and ours wherever Landlock leaves
	// the writing to the clerk.
	kept, ours bool
	// pinned is true for a directory that holds a protected path, and isTop for a
	// writable place in one that is not. Both stay where they are.
	pinned, isTop bool
	role          role
	// inModules is true where any directory could be a submodule's git directory.
	inModules bool
	// deleted is true for a link in /proc to an open file that was once at the path.
	deleted bool
}

func (e entry) close() { unix.Close(e.dir) }

func (e entry) is(kind uint32) bool {
	var stat unix.Stat_t
	return unix.Fstatat(e.dir, e.name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == kind
}

// find returns the entry that a call names, if the rules let it be changed.
func (c *clerk) find(r request, dir, address uint64, follow bool) (entry, error) {
	l, path := r.lookup(), r.text(address)
	if path == os.DevNull { // the most common of all, and never in a clerk's keeping
		return entry{}, errNotOurs
	}
	e, err := l.start(int32(dir), path)
	for ; err == nil && follow; l.links++ {
		target, _ := readLink(e.dir, e.name)
		if target == "" {
			break
		} else if was, ok := strings.CutSuffix(target, deletedSuffix); ok && inProc(e.dir) {
			e.path, e.deleted = was, true
			break
		}
		link := e
		if err = errNotOurs; l.links < maxLinks {
			e, err = l.locate(link.dir, target+link.slash)
		}
		link.close()
	}
	if err != nil {
		return e, errNotOurs
	} else if !c.admits(&e) {
		e.close()
		return e, errNotOurs
	}
	return e, nil
}

// admits reports whether the rules let an entry be changed, and describes it.
func (c *clerk) admits(e *entry) bool {
	p := c.rulesFor(e.path)
	if !p.letsChange(e.path) {
		return false
	}
	e.pinned, e.isTop = p.Shelters(e.path), p.Level(filepath.Dir(e.path)) != Writable
	e.kept = p.keeps(e.path)
	if e.ours = e.kept || p.entrusts(e.path); e.kept {
		e.role, e.inModules = p.roleOf(e.path)
	}
	return true
}

func (p *Policy) letsChange(path string) bool {
	// Some file systems take either case, such as a Windows drive under WSL.
	dir, name := filepath.Split(path)
	lower := strings.ToLower(name)
	return p.Level(path) == Writable && (lower == name || p.Level(dir+lower) == Writable) && !strings.Contains(strings.ToLower(path), vettedSuffix)
}

// text is a string in the caller's memory, or empty if it cannot be read.
func (r request) text(address uint64) string {
	const usual = 256
	for _, size := range []int{usual, unix.PathMax} {
		data, _ := r.read(address, size)
		if text, _, ended := bytes.Cut(data, []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

// masked applies the caller's umask in place of ours, unless the directory has a default ACL.
func (r request) masked(e entry, mode uint64) uint32 {
	unix.Umask(0) // the command has had its copy by now
	if _, err := unix.Getxattr(filepath.Dir(e.path), "system.posix_acl_default", nil); err == nil {
		return uint32(mode)
	}
	return uint32(mode) &^ uint32(statusField(int(r.thread), "Umask"))
}
