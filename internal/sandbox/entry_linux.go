package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const maxLinks = 40

// An entry is a name in an open directory. slash is what followed the name.
type entry struct {
	dir               int
	name, slash, path string

	// kept is true in a tree that Landlock leaves to the clerk, and pinned for a
	// directory that holds a protected path, and so stays where it is.
	kept, pinned bool
	role         role
	inGit        bool
}

func (e entry) close() { unix.Close(e.dir) }

func (e entry) is(kind uint32) bool {
	var stat unix.Stat_t
	return unix.Fstatat(e.dir, e.name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == kind
}

// find returns the entry that a call names, if the rules let it be changed.
func (c *clerk) find(r request, dir, address uint64, follow bool) (entry, error) {
	base, path := r.proc()+"/fd/"+strconv.Itoa(int(int32(dir))), r.text(address)
	if int32(dir) == unix.AT_FDCWD {
		base = r.proc() + "/cwd"
	}
	if path == os.DevNull { // the most common of all, and never in a clerk's keeping
		return entry{}, errNotOurs
	}
	for range maxLinks {
		e, err := r.locate(base, path)
		if err != nil {
			break
		}
		if base, path = filepath.Dir(e.path), e.target(follow); path == "" && c.admits(&e) {
			return e, nil
		}
		e.close()
	}
	return entry{}, errNotOurs
}

// admits reports whether the rules let an entry be changed, and describes it.
func (c *clerk) admits(e *entry) bool {
	p, parent := c.policy, filepath.Dir(e.path)
	rule := p.Rule(e.path)
	if rule.Level != Writable || rule.Path == e.path && p.Level(parent) != Writable {
		return false
	}
	// Some file systems take either case, such as a Windows drive under WSL.
	if lower := strings.ToLower(e.name); lower != e.name && p.Level(filepath.Join(parent, lower)) != Writable {
		return false
	}
	if e.kept, e.pinned = p.Shelters(rule.Path), p.Shelters(e.path); e.kept {
		e.role, e.inGit = p.roleOf(e.path)
	}
	return true
}

// target is where a link leads, if it is one and is to be followed.
func (e entry) target(follow bool) string {
	if !follow {
		return ""
	}
	var text [unix.PathMax]byte
	n, _ := unix.Readlinkat(e.dir, e.name, text[:])
	if target := string(text[:max(n, 0)]); !strings.HasSuffix(target, " (deleted)") { // as /proc puts it
		return target
	}
	return ""
}

func (r request) proc() string { return fmt.Sprint("/proc/", r.thread) }

// locate opens the directory of a path, as the caller would see it from base.
func (r request) locate(base, path string) (e entry, err error) {
	if rest, ok := strings.CutPrefix(path, "/proc/self/"); ok {
		path = r.proc() + "/" + rest
	} else if rest, ok := strings.CutPrefix(path, "/dev/fd/"); ok {
		path = r.proc() + "/fd/" + rest
	}
	bare := strings.TrimRight(path, "/")
	parent, name := filepath.Split(bare)
	if name == "" || name == "." || name == ".." {
		return e, errNotOurs
	}
	e = entry{name: name, slash: path[len(bare):]}
	if !filepath.IsAbs(parent) {
		parent = base + "/" + parent
	} else if e.dir, err = openExactly(parent); err == nil {
		e.path = filepath.Join(parent, name)
		return e, nil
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
	e.path = filepath.Join(parent, name)
	e.dir, err = openExactly(parent)
	return e, err
}

// openExactly opens a directory whose path has no link in it, and no step back.
func openExactly(dir string) (int, error) {
	if strings.Contains(dir, "/../") {
		return 0, errNotOurs
	}
	return unix.Openat2(unix.AT_FDCWD, dir, &unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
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

// masked applies the caller's umask, in place of ours.
func (r request) masked(mode uint64) uint32 {
	unix.Umask(0) // the command has had its copy by now
	return uint32(mode) &^ uint32(statusField(int(r.thread), "Umask"))
}
