package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const plainMount = unix.MS_NOSUID | unix.MS_NODEV

// furnish sets up fresh namespaces: everything read-only, then a mount for each
// rule, parents first, and a /proc, terminals, shared memory and a loopback of
// the command's own.
func furnish(policy *Policy) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mount /: %w", err)
	}
	steps, err := planMounts(policy)
	if err != nil {
		return err
	}
	if policy.Level("/") != Writable {
		if err := makeReadOnly(unix.AT_FDCWD, "/", unix.AT_RECURSIVE); err != nil {
			return fmt.Errorf("make / read-only: %w", err)
		}
	}
	if err := unix.Mount("proc", "/proc", "proc", plainMount|unix.MS_NOEXEC|unix.MS_RDONLY, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	err = errors.Join(
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0620"),
		unix.Mount("tmpfs", sharedMemory, "tmpfs", plainMount, "mode=1777"))
	if err != nil {
		return fmt.Errorf("mount under /dev: %w", err)
	}
	if err := applyMounts(steps); err != nil || policy.Network {
		return err
	}
	return raiseLoopback()
}

// A mount puts one rule into effect.
type mount struct {
	Rule
	dir bool
	// tree is a copy of what was at the path, or -1 where a new directory covers it.
	tree int
	// buried is true if the path lies in a hidden directory, and must be made.
	buried bool
}

// planMounts copies each tree while it is still as the host has it.
func planMounts(policy *Policy) (steps []mount, err error) {
	for _, rule := range policy.Rules {
		around := policy.Rule(filepath.Dir(rule.Path))
		if around.Path == "" {
			around.Level = Readable // as far as mounts go: hiding it is Landlock's work
		}
		if Within(filepath.Dir(rule.Path), sharedMemory) && !slices.ContainsFunc(steps, func(m mount) bool { return Within(rule.Path, m.Path) }) {
			around.Level = Hidden // by the command's own
		}
		info, err := os.Lstat(rule.Path)
		if err != nil || rule.Path == "/" || rule.Level == around.Level && rule.Level != Writable {
			continue
		}
		step, source := mount{Rule: rule, dir: info.IsDir(), tree: -1, buried: around.Level == Hidden}, rule.Path
		if rule.Level == Hidden {
			source = os.DevNull
		}
		if !step.dir || rule.Level == Writable || rule.Level == Readable && !isPlaceholder(rule.Path, info) {
			flags := unix.OPEN_TREE_CLONE | unix.OPEN_TREE_CLOEXEC | unix.AT_RECURSIVE | unix.AT_SYMLINK_NOFOLLOW
			if step.tree, err = unix.OpenTree(unix.AT_FDCWD, source, uint(flags)); err == nil && rule.Level != Writable {
				err = makeReadOnly(step.tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
			}
			if err != nil {
				return nil, fmt.Errorf("copy the mount of %s: %w", source, err)
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func applyMounts(steps []mount) error {
	for _, step := range steps {
		if err := step.apply(); err != nil {
			return fmt.Errorf("mount %s: %w", step.Path, err)
		}
	}
	// The new directories were writable until now, for the sake of what goes in them.
	for _, step := range steps {
		if step.tree < 0 {
			if err := makeReadOnly(unix.AT_FDCWD, step.Path, 0); err != nil {
				return fmt.Errorf("hide %s: %w", step.Path, err)
			}
		}
	}
	return nil
}

func (m mount) apply() error {
	if m.buried {
		if err := makeMountPoint(m.Path, m.dir); err != nil {
			return err
		}
	}
	if m.tree < 0 {
		return m.cover()
	}
	defer unix.Close(m.tree)
	return unix.MoveMount(m.tree, "", unix.AT_FDCWD, m.Path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func (m mount) cover() error {
	if m.Level == Hidden {
		return unix.Mount("tmpfs", m.Path, "tmpfs", plainMount, "mode=0311")
	}
	if err := unix.Mount("tmpfs", m.Path, "tmpfs", plainMount, "mode=0755"); err != nil {
		return err
	}
	// Otherwise `git clean` and `git stash -u` try to remove a placeholder, and fail.
	return os.WriteFile(filepath.Join(m.Path, ".gitignore"), []byte("*\n"), 0o644)
}

func makeMountPoint(path string, dir bool) error {
	if dir {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := unix.Mknod(path, unix.S_IFREG|0o600, 0); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func makeReadOnly(dir int, path string, flags uint) error {
	return unix.MountSetattr(dir, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
