package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	maxLinks  = 40
	fileFlags = unix.O_PATH | unix.O_CLOEXEC
	dirFlags  = fileFlags | unix.O_DIRECTORY
	// renameTries allows for a rename between the look at a name and its check.
	renameTries = 20
	// deletedSuffix ends the link in /proc to a file that has lost its name.
	deletedSuffix = " (deleted)"
)

// A lookup follows one path as the thread that gave it would.
type lookup struct {
	thread string
	links  int
}

func (r request) lookup() lookup { return lookup{thread: strconv.Itoa(int(r.thread))} }

// borrow opens what one of the thread's descriptors has open.
func (l *lookup) borrow(fd int32) (int, error) {
	link := "/fd/" + strconv.Itoa(int(fd))
	if fd == unix.AT_FDCWD {
		link = "/cwd"
	}
	file, err := unix.Open("/proc/"+l.thread+link, fileFlags, 0)
	if errors.Is(err, unix.ENOENT) {
		return 0, unix.EBADF
	}
	return file, err
}

// start locates a path from one of the thread's descriptors.
func (l *lookup) start(dir int32, path string) (entry, error) {
	if filepath.IsAbs(path) {
		return l.locate(unix.AT_FDCWD, path)
	}
	base, err := l.borrow(dir)
	if err != nil {
		return entry{}, err
	}
	defer unix.Close(base)
	return l.locate(base, path)
}

// locate opens the directory of a path that starts at base, and names it.
func (l *lookup) locate(base int, path string) (e entry, err error) {
	bare := strings.TrimRight(path, "/")
	parent, name := filepath.Split(bare)
	if name == "" || name == "." || name == ".." {
		return e, errNotOurs
	}
	e = entry{name: name, slash: path[len(bare):]}
	if filepath.IsAbs(parent) && !strings.Contains(parent, "/../") {
		if e.dir, err = openExactly(base, parent, dirFlags); err == nil {
			e.path = filepath.Join(parent, name)
			return e, nil
		}
	}
	seen := base
	if parent != "" {
		if seen, err = l.reach(base, parent, dirFlags); err != nil {
			return e, err
		}
		defer unix.Close(seen)
	}
	for range renameTries {
		if e.dir, parent, err = identify(seen); err == nil {
			break
		}
	}
	e.path = filepath.Join(parent, name)
	return e, err
}

// reach opens a path. It follows links itself, for /proc/self must mean the caller.
func (l *lookup) reach(base int, path string, flags int) (int, error) {
	if path == "" {
		path = "."
	}
	if file, err := openExactly(base, path, flags); !errors.Is(err, unix.ELOOP) || l.links > maxLinks {
		return file, err
	}
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	above, err := l.reach(base, parent, dirFlags)
	if err != nil {
		return 0, err
	}
	defer unix.Close(above)
	if strings.HasSuffix(path, "/") {
		flags = dirFlags
	}
	switch target, _ := readLink(above, name); {
	case target == "" || flags&unix.O_NOFOLLOW != 0:
	case !inProc(above):
		l.links++
		return l.reach(above, target, flags)
	case name == "self" || name == "thread-self":
		name = l.thread
	}
	return unix.Openat(above, name, flags, 0)
}

// identify returns the path of a directory, and opens that. The directory may be
// deleted, or on other mounts than ours, and then its name here is another's.
func identify(seen int) (dir int, path string, err error) {
	if path, err = pathOf(seen); errors.Is(err, unix.ENAMETOOLONG) {
		return identifyByListing(seen)
	} else if err != nil {
		return 0, "", err
	}
	dir, err = openSame(unix.AT_FDCWD, path, dirFlags, seen)
	return dir, path, err
}

// identifyByListing is for a path that is longer than the kernel will tell.
func identifyByListing(seen int) (int, string, error) {
	up, err := unix.Openat(seen, "..", dirFlags, 0)
	if err != nil {
		return 0, "", err
	}
	defer unix.Close(up)
	above, path, err := identify(up)
	if err != nil {
		return 0, "", err
	}
	defer unix.Close(above)
	siblings, _ := os.ReadDir(descriptor(above))
	for _, sibling := range siblings {
		if dir, err := openSame(above, sibling.Name(), dirFlags, seen); err == nil {
			return dir, filepath.Join(path, sibling.Name()), nil
		}
	}
	return 0, "", errNotOurs
}

// openSame opens a path, if that leads to what is open already.
func openSame(base int, path string, flags, seen int) (int, error) {
	file, err := openExactly(base, path, flags)
	if err != nil {
		return 0, err
	}
	var a, b unix.Stat_t
	if unix.Fstat(file, &a) != nil || unix.Fstat(seen, &b) != nil || a.Dev != b.Dev || a.Ino != b.Ino {
		unix.Close(file)
		return 0, errNotOurs
	}
	return file, nil
}

// openExactly opens a path that has no link in it.
func openExactly(base int, path string, flags int) (int, error) {
	return unix.Openat2(base, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// readLink is empty for what is not a link.
func readLink(dir int, name string) (string, error) {
	var text [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, name, text[:])
	return string(text[:max(n, 0)]), err
}

func inProc(dir int) bool {
	var system unix.Statfs_t
	return unix.Fstatfs(dir, &system) == nil && system.Type == unix.PROC_SUPER_MAGIC
}

// descriptor is a path to one of our own open files.
func descriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// descriptors is the directory of those paths. Finding it each time would cost more than most calls do.
var descriptors = sync.OnceValue(func() int {
	dir, _ := unix.Open("/proc/self/fd", dirFlags, 0) // without it each look fails
	return dir
})

// pathOf is what the kernel calls one of our own open files.
func pathOf(fd int) (string, error) { return readLink(descriptors(), strconv.Itoa(fd)) }
