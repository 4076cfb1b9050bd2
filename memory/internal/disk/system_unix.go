//go:build !windows

package disk

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// checkRoom makes sure that size bytes and Badger's logs would fit. Badger
// writes through sparse mapped files, where a full disk is a fatal signal.
func checkRoom(path string, size int64) error {
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil || system.Blocks == 0 {
		return nil // some network file systems do not say
	}
	if need := size + 8<<20; system.Bavail*uint64(system.Bsize) < uint64(need) {
		return fmt.Errorf("the disk that holds %s is full; free %d MiB and try again", path, need>>20+1)
	}
	return nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
