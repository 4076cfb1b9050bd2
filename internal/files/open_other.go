//go:build unix && !linux && !darwin

package files

import "golang.org/x/sys/unix"

// openResolved refuses a file that has become a symlink since it was judged.
func openResolved(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_NOFOLLOW, 0)
}
