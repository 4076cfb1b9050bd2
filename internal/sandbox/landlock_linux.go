package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The go-landlock library is not used because it restricts every thread of a
// process, and a supervisor must restrict just one.

// The versions of Landlock that brought each feature.
const (
	landlockRefer    = 2
	landlockTruncate = 3
	landlockScopes   = 6
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that make sense for what is not a directory.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// allRights are those up to and including truncation.
	allRights   = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
)

// landlockVersion is 0 where the kernel has none. A test may stand in for an older one.
var landlockVersion = func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// A ruleset can only allow. To hide a path, it allows each of its siblings and
// of its parents' siblings, in place of the parents.
type ruleset struct {
	fd      uintptr
	handled uint64
	hidden  []string
}

const sharedMemory = "/dev/shm"

// withSharedMemory is a policy as Landlock and the clerk hold it. Shared memory is
// writable by a rule, so that a workspace there is protected like any other.
func (p Policy) withSharedMemory() *Policy {
	if p.Rule(sharedMemory).Path != sharedMemory {
		p.Rules = slices.Clone(p.Rules)
		p.set(Writable, sharedMemory)
	}
	if slices.ContainsFunc(p.entrusted, func(tree string) bool { return Within(tree, sharedMemory) }) { // or it would inherit the rights
		p.entrusted = append(slices.Clone(p.entrusted), sharedMemory)
	}
	return &p
}

// restrictFiles binds the calling thread. Where mounts hide the secrets already,
// it need only hide the devices.
func restrictFiles(policy *Policy, have layers) error {
	mounts := have.has(withNamespaces)
	version, attr := landlockVersion(), unix.LandlockRulesetAttr{Handled_access_fs: allRights}
	if version < landlockRefer {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version < landlockTruncate {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= landlockScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))

	set := ruleset{fd: fd, handled: attr.Handled_access_fs, hidden: []string{"/dev"}}
	for _, rule := range policy.Rules {
		if rule.Level == Hidden && !mounts {
			set.hidden = append(set.hidden, rule.Path)
		}
	}
	set.addPolicy(policy, have.has(withClerk))
	devices := "null zero full random urandom tty"
	if mounts {
		devices += " ptmx pts" // without mounts these would be the user's own terminals
	}
	for name := range strings.FieldsSeq(devices) {
		set.add("/dev/"+name, writeRights)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func (r ruleset) addPolicy(policy *Policy, clerk bool) {
	for _, rule := range policy.Rules {
		switch {
		case rule.Level == Readable:
			r.addAround(rule.Path, readRights)
		case rule.Level == Writable && clerk && (policy.keeps(rule.Path) || policy.entrusts(rule.Path)):
			// The clerk cannot bind a socket for a command, and nothing is loaded from one.
			r.addAround(rule.Path, readRights|unix.LANDLOCK_ACCESS_FS_MAKE_SOCK)
		case rule.Level == Writable:
			r.addAround(rule.Path, writeRights)
		}
	}
}

func (r ruleset) addAround(path string, rights uint64) {
	if slices.Contains(r.hidden, path) {
		return
	}
	if !slices.ContainsFunc(r.hidden, func(hidden string) bool { return Within(hidden, path) }) {
		r.add(path, rights)
		return
	}
	// Build tools list the directories above a project, so listing stays allowed.
	r.add(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		r.addAround(filepath.Join(path, entry.Name()), rights)
	}
}

// add allows rights under a path. If it fails, they stay denied.
func (r ruleset) add(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	attr := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&attr)), 0, 0, 0)
}
