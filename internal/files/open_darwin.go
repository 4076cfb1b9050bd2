package files

import "golang.org/x/sys/unix"

// openResolved follows no symlink: the path had none when it was judged.
func openResolved(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_NOFOLLOW_ANY, 0)
}
