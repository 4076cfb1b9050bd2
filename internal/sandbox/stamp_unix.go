//go:build unix

package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

// A stamp differs once a directory's entries do. It holds the time of the last
// change to the inode, which no program can set back. The zero stamp vouches for nothing.
type stamp struct {
	inode   uint64
	changed unix.Timespec
}

func stampOf(dir string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil {
		return stamp{}
	}
	// A second change within one tick of the file system's clock would not show.
	tick := 50 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(stat.Ctim.Unix())) <= tick {
		return stamp{}
	}
	return stamp{stat.Ino, stat.Ctim}
}

// isLeaf reports whether a directory is known, without reading it, to hold no other.
func isLeaf(dir string) bool {
	// On these file systems a directory has two links, and one for each directory in it.
	const ext4, xfs, tmpfs = 0xEF53, 0x58465342, 0x01021994
	var stat unix.Stat_t
	var system unix.Statfs_t
	return unix.Lstat(dir, &stat) == nil && stat.Nlink == 2 && unix.Statfs(dir, &system) == nil &&
		(system.Type == ext4 || system.Type == xfs || system.Type == tmpfs)
}
