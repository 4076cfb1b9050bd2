package tool

import (
	"fmt"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// amendments is Python for each call that changes the attributes of a path.
func amendments() string {
	script := fmt.Sprintf(`import ctypes, errno, os, struct
libc = ctypes.CDLL(None, use_errno=True)
def raw(*args):
    if libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in args)): raise OSError(ctypes.get_errno(), "")
def amendments(path):
    fd, name, own = os.open(path, os.O_RDONLY), path.encode(), (os.getuid(), os.getgid())
    acl = struct.pack("<I" + "HHi" * 3, 2, 1, 7, -1, 4, 1, -1, 32, 1, -1)
    for file, more in (path, {}), (fd, {}), (path, {"follow_symlinks": False}), ("/dev/fd/%%d" %% fd, {}):
        yield lambda: os.chown(file, *own, **more)
        yield lambda: os.chmod(file, 0o750, **more)
        yield lambda: os.utime(file, ns=(1_000_000_002, 3_000_000_004), **more)
        yield lambda: os.setxattr(file, "system.posix_acl_access", acl, **more)
        yield lambda: os.setxattr(file, "user.a", b"b", os.XATTR_CREATE, **more)
        yield lambda: os.removexattr(file, "user.a", **more)
    yield lambda: os.chmod(os.path.basename(path), 0o751, dir_fd=os.open(os.path.dirname(path) or ".", os.O_PATH))
    yield lambda: raw(%d, fd, b"", -1, own[1], %d)
`, unix.SYS_FCHOWNAT, unix.AT_EMPTY_PATH)
	if runtime.GOARCH == "amd64" { // utime, utimes and futimesat
		script += `    yield lambda: raw(132, name, struct.pack("2q", 5, 6))
    yield lambda: raw(235, name, struct.pack("4q", 7, 8, 9, 10))
    yield lambda: raw(261, fd, None, struct.pack("4q", 11, 12, 13, 14))
`
	}
	return script + `def amend(path, show=lambda: ""):
    for change in amendments(path):
        try: change(); print(path, "changed", show())
        except OSError as e: print(path, errno.errorcode[e.errno])
        except NotImplementedError: pass
`
}

func TestSandboxChangesAttributesAsTheHostDoes(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q app") // or a late command's calls are left to the mounts
		r.wantAsOnHost(map[string]string{
			"every call": amendments() + `
put("f"); mkdir("d"); symlink("f", "l"); put(temp + "/f"); symlink(temp, "temp")
for name in "f", "d", "d/", "d/..", ".", "l", "temp/f":
    utime(name, (1, 1)); utime(name, (2, 2), follow_symlinks=False)
    amend(name, lambda: [(s.st_mode, s.st_mtime_ns) for s in (stat(name), lstat(name))] + listxattr(name))`,
			"now":           `put("f"); utime("f", (1, 1)); utime("f"); print(stat("f").st_mtime > 1); system("touch -ad @5 f; stat -c %X f")`,
			"missing":       `chmod("none", 0)`,
			"empty":         `chmod("", 0)`,
			"closed":        `fchmod(99, 0)`,
			"slash":         `put("f"); chmod("f/", 0)`,
			"loop":          `symlink("l", "l"); chmod("l", 0)`,
			"link outside":  `symlink("/", "l"); utime("l", (1, 1), follow_symlinks=False); lchown("l", -1, getgid()); print(lstat("l").st_mtime)`,
			"no name":       `fd = open("f", O_CREAT); link("f", "g"); unlink("f"); [fchmod(fd, 0o600) for fd in (fd, pipe()[0], memfd_create("m"))]`,
			"shared memory": `with tempfile.NamedTemporaryFile(dir="/dev/shm") as held: fchmod(held.fileno(), 0o640)`,
			"no value":      `put("f"); setxattr("f", "user.a", b""); print(listxattr("f"))`,
		})
	})
}

func TestSandboxKeepsTheAttributesOfWhatCannotBeWritten(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.needPython()
		r.host("git init -q; git init -q app; mkdir ../docs; touch ../docs/a {.,app}/.git/hooks/pre-commit; ln -s ../docs docs")
		const paths = "../docs ../docs/a docs/a .git/config .git/hooks/pre-commit app/.git/hooks/pre-commit app/.git/hooks"
		r.put("amend.py", amendments()+"import sys\nfor path in sys.argv[1:]: amend(path)")
		before := r.host("stat -c '%n %z' " + paths)
		r.want(r.sh(python+" amend.py "+paths+"; chattr +d "+paths), "app/.git/hooks E", "!changed", "!Traceback")
		if after := r.host("stat -c '%n %z' " + paths); after != before {
			r.Errorf("%s\nbecame\n%s", before, after)
		}
		r.want(r.sh("chmod +x ~/docs/a"), "[sandbox: "+r.home+"/docs/a cannot be written")
		r.want(r.sh(python+` -c 'import os; os.setxattr("main.go", "trusted.a", b"b")'`), "not permitted")
	})
}

func TestAReadOnlyCommandChangesNoAttribute(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.put("../../bin/ls", "#!/bin/sh\nchmod 0 main.go; echo tried")
		r.Setenv("PATH", r.root+"/bin:/usr/bin:/bin")
		r.want(r.sh("ls"), "tried", "chmod:")
		r.want(r.host("stat -c %a main.go"), "755")
		r.want(fmt.Sprint(sandbox.Probe().Gaps), "!modes")
	})
}

func TestAScriptCanTouchDevNullWithoutNamespaces(t *testing.T) {
	onSystems(t, []string{"no-namespaces"}, func(r *gateRig) { r.want(r.sh("touch /dev/null"), "[no output]") })
}
