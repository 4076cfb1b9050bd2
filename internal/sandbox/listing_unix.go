//go:build unix

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// read takes the stamp first, so that a change meanwhile makes it out of date.
// A directory that cannot be read gets none, and is tried again.
func (l *listing) read() {
	now, isLeaf := stampOf(l.Dir)
	if *l = (listing{Dir: l.Dir}); isLeaf { // as most are, and they hold most of the files
		err := unix.Lstat(l.Dir+"/.git", &unix.Stat_t{})
		if l.HasGit = err == nil; l.HasGit || errors.Is(err, unix.ENOENT) {
			l.Stamp = now
		}
		return
	}
	entries, err := os.ReadDir(l.Dir)
	if err == nil {
		l.Stamp = now
	}
	for _, entry := range entries {
		if name := entry.Name(); name == ".git" {
			l.HasGit = true
		} else if entry.IsDir() && !strings.HasPrefix(name, ".") && !slices.Contains(rebuilt, name) && len(l.Subdirectories) < maxSearched {
			l.Subdirectories = append(l.Subdirectories, filepath.Join(l.Dir, name))
		}
	}
}

// A stamp differs once a directory's entries do. It holds the time of the last
// change to the inode, which no program can set back. The zero stamp vouches for nothing.
type stamp struct {
	Inode   uint64
	Changed unix.Timespec
}

// stampOf also reports whether the directory is known, without reading it, to hold no other.
func stampOf(dir string) (_ stamp, isLeaf bool) {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return stamp{}, false
	}
	isLeaf = stat.Nlink == 2 && countsSubdirectories(dir, stat.Dev)
	// A second change within one tick of the file system's clock would not show.
	tick := 50 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(stat.Ctim.Unix())) <= tick {
		return stamp{}, isLeaf
	}
	return stamp{stat.Ino, stat.Ctim}, isLeaf
}

// counting holds each device's answer from countsSubdirectories.
var counting sync.Map

// countsSubdirectories reports whether a directory on this device has two links,
// and one for each directory in it.
func countsSubdirectories(dir string, device any) bool {
	const ext4, xfs, tmpfs = 0xEF53, 0x58465342, 0x01021994
	counts, known := counting.Load(device)
	if !known {
		var system unix.Statfs_t
		counts = unix.Statfs(dir, &system) == nil && (system.Type == ext4 || system.Type == xfs || system.Type == tmpfs)
		counting.Store(device, counts)
	}
	return counts == true
}
