package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// move renames or links, between two places that are both writable. What it
// cannot judge as a whole fails as between file systems, and mv then copies it
// file by file.
func (c *clerk) move(r request) error {
	a, links := r.args, r.call == unix.SYS_LINKAT
	flags := uint(uint32(a[4]))
	from, err := c.find(r, a[0], a[1], links && flags&unix.AT_SYMLINK_FOLLOW != 0)
	if err != nil {
		return err
	}
	defer from.close()
	to, err := c.find(r, a[2], a[3], false)
	if err != nil {
		return err
	}
	defer to.close()
	swaps := !links && flags&unix.RENAME_EXCHANGE != 0
	switch {
	case !from.ours && !to.ours || from.isTop || to.isTop || from.pinned || to.pinned,
		links && from.slash != "" || !links && flags&unix.RENAME_WHITEOUT != 0:
		return errNotOurs
	case (links || swaps) && (from.role != ordinary || to.role != ordinary || to.inModules),
		swaps && (from.inModules || from.kept != to.kept),
		to.role != ordinary && from.is(unix.S_IFDIR):
		return unix.EXDEV
	}
	if err := r.pin(); err != nil {
		return err
	}
	act := func() error { return rename(from, to, flags) }
	switch {
	case links:
		act = func() error { return unix.Linkat(from.dir, from.name, to.dir, to.name+to.slash, 0) }
	case to.role != ordinary:
		return c.moveVetted(from, to, flags)
	case to.inModules:
		act = func() error { return moveFile(from, to, flags) }
	case !from.kept && to.kept:
		act = func() error { return moveIn(from, to, flags) }
	}
	if err := act(); !errors.Is(err, unix.EXDEV) || !c.mounted || !from.unmount() || !to.unmount() {
		return err
	}
	return act()
}

func rename(from, to entry, flags uint) error {
	return unix.Renameat2(from.dir, from.name+from.slash, to.dir, to.name+to.slash, flags)
}

// unmount opens an entry's directory again as the host has it, where no mount of
// ours lies between one writable place and another.
func (e *entry) unmount() bool {
	var system unix.Statfs_t
	if unix.Fstatfs(e.dir, &system) != nil || system.Flags&unix.ST_RDONLY != 0 {
		return false
	}
	dir, err := openSame(hostFD, "."+filepath.Dir(e.path), dirFlags, e.dir)
	if err == nil {
		unix.Close(e.dir)
		e.dir = dir
	}
	return err == nil
}

// beside is a new name next to an entry, which no command can touch.
func (e entry) beside() entry { return entry{dir: e.dir, name: rand.Text() + vettedSuffix} }

func (e entry) removeAll() error { return os.RemoveAll(descriptor(e.dir) + "/" + e.name) }

// moveFile renames no directory and no link, and sets aside one that was swapped in meanwhile.
func moveFile(from, to entry, flags uint) error {
	if from.is(unix.S_IFDIR) || from.is(unix.S_IFLNK) {
		return unix.EXDEV
	} else if err := rename(from, to, flags); err != nil || !to.is(unix.S_IFDIR) && !to.is(unix.S_IFLNK) {
		return err
	}
	return errors.Join(unix.EXDEV, rename(to, to.beside(), 0))
}

// moveIn stands in for a rename from where a command writes by itself. The files
// move, but the directories are made anew: one that the command holds open would
// bring its rights along.
func moveIn(from, to entry, flags uint) error {
	if from.slash+to.slash != "" && !from.is(unix.S_IFDIR) {
		return unix.EXDEV
	}
	held := to.beside()
	defer func() { _ = held.removeAll() }()
	if err := linkTree(from, held); errors.Is(err, unix.ENOENT) {
		return err
	} else if err != nil {
		return unix.EXDEV
	}
	if err := rename(held, to, flags); err != nil {
		return err
	}
	return from.removeAll()
}

// linkTree copies a tree by hard links, unless it holds a repository, or a
// directory that could not be emptied afterwards.
func linkTree(from, to entry) error {
	fd, err := unix.Openat(from.dir, from.name, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) {
		return unix.Linkat(from.dir, from.name, to.dir, to.name, 0)
	} else if err != nil {
		return err
	}
	source := os.NewFile(uintptr(fd), from.name)
	defer source.Close()
	var stat unix.Stat_t
	names, err := source.Readdirnames(0)
	if err != nil || unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IRWXU != unix.S_IRWXU || unix.Mkdirat(to.dir, to.name, unix.S_IRWXU) != nil {
		return unix.EXDEV
	}
	made, err := openExactly(to.dir, to.name, dirFlags)
	if err != nil {
		return err
	}
	defer unix.Close(made)
	for _, name := range names {
		if strings.EqualFold(name, ".git") || linkTree(entry{dir: fd, name: name}, entry{dir: made, name: name}) != nil {
			return unix.EXDEV
		}
	}
	return errors.Join(unix.Chmod(descriptor(made), stat.Mode&^unix.S_IFMT), unix.UtimesNano(descriptor(made), []unix.Timespec{stat.Atim, stat.Mtim}))
}
