package tool

import (
	"os/exec"
	"strings"
	"testing"
)

const python = "/usr/bin/python3"

func (r *gateRig) needPython() {
	if _, err := exec.LookPath(python); err != nil {
		r.Skip("python3 is not installed")
	}
}

// wantAsOnHost runs each Python script outside the sandbox and inside, in a new directory of the folder.
func (r *gateRig) wantAsOnHost(scripts map[string]string) {
	r.needPython()
	program := `import errno, fcntl, os, shutil, struct, subprocess, tempfile
from os import *
def put(path, text="", **more):
    fd = open(path, O_WRONLY | O_CREAT, 0o666, **more); write(fd, text.encode()); close(fd)
def case(name, script):
    top = getcwd(); mkdir("w"); chdir("w"); temp = tempfile.mkdtemp()
    try: exec(script, dict(globals(), temp=temp))
    except OSError as e: print(name, errno.errorcode[e.errno])
    chdir(top); print(name, flush=True)
    system("find w -maxdepth 3 -printf '%.30p %M %n\n' | sort; ls -A " + temp + "; rm -rf w " + temp)
`
	for name, script := range scripts {
		program += `case("` + name + `", r'''` + script + "''')\n"
	}
	r.put("cases.py", program)
	const command = python + " -I cases.py 2>&1"
	if want, got := r.host(command), r.sh(command); got != want || strings.Contains(got, "Traceback") {
		r.Errorf("in the sandbox:\n%s\noutside:\n%s", got, want)
	}
}

func TestSandboxFollowsPathsAsTheHostDoes(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.wantAsOnHost(map[string]string{
			"own thread":      `put("/proc/thread-self/cwd/f")`,
			"link to self":    `symlink("/proc/self/cwd", "here"); put("here/f")`,
			"slash on a link": `symlink("f", "l"); put("l/")`,
			"odd link":        `symlink("f (deleted)", "l"); put("l")`,
			"deleted folder":  `w = getcwd(); mkdir("d"); mkdir("d (deleted)"); chdir("d"); rmdir("../d"); put("../up"); put("f")`,
			"deleted output":  `fd = open("f", O_RDWR | O_CREAT); unlink("f"); subprocess.run("echo a >/dev/stdout", shell=True, stdout=fd); print(pread(fd, 9, 0))`,
			"deep":            "for _ in range(24): mkdir('n' * 200); chdir('n' * 200)\nput('f')",
			"flags":           `print(fcntl.fcntl(open("f", O_WRONLY | O_CREAT | 4), fcntl.F_GETFL))`,
			"default ACL": `acl = struct.pack("<I" + "HHi" * 3, 2, 1, 7, -1, 4, 7, -1, 32, 5, -1)
setxattr(".", "system.posix_acl_default", acl); put("f"); mkdir("d")`,
			"renamed meanwhile": `mkdir("a"); fd = open("a", O_RDONLY)
if not fork():
    for _ in range(500): rename("a", "b"); rename("b", "a")
    _exit(0)
try:
    for _ in range(1000): put("f", dir_fd=fd)
finally: wait()`,
		})
	})
}

func TestSandboxRenamesAsTheHostDoes(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; git init -q apps/web; touch apps/doc; git add apps/doc")
		r.want(r.sh("git mv apps/doc doc && git ls-files"), "doc\n", "![")
		r.wantAsOnHost(map[string]string{
			"file in":   `put(temp + "/f"); put("f"); rename(temp + "/f", "f")`,
			"link in":   `put(temp + "/f"); link(temp + "/f", "f")`,
			"tree in":   `makedirs(temp + "/d/e", 0o750); put(temp + "/d/e/f"); symlink("e", temp + "/d/l"); utime(temp + "/d", (1, 1)); rename(temp + "/d", "d/"); print(stat("d").st_mtime)`,
			"tree out":  `makedirs("d/e"); rename("d", temp + "/d")`,
			"occupied":  `makedirs("d/e"); mkdir(temp + "/d"); put(temp + "/d/f"); rename(temp + "/d", "d")`,
			"missing":   `rename(temp + "/none", "f")`,
			"from .git": `put("../.git/f"); rename("../.git/f", "f")`,
		})
	})
}

// `git status` enters each directory that the index names as a submodule, and obeys its config.
func TestSandboxLeadsGitToNoOtherConfig(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; mkdir -p .claude/skills")
		var paths []string
		for dir := range strings.FieldsSeq(".git/modules/linked .git/modules/renamed .git/modules/hard .claude/skills/.git held/.git") {
			paths = append(paths, dir+"/config")
		}
		r.wantNoPlant(`git init -q --bare $TMPDIR/.git; cat p >>$TMPDIR/.git/config; mkdir .git/modules a b
			ln -s $TMPDIR/.git .git/modules/linked; ln -s $TMPDIR/.git l; ln -P l .git/modules/hard; mv l .git/modules/renamed
			echo gitdir: ../later/.git >a/.git; echo gitdir: $PWD/later/.git >b/.git; ln -s $TMPDIR later
			plant .claude/skills/.git/config; mkdir .claude/skills/x x.radian-vetted
			(top=$PWD; mkdir $TMPDIR/held; cd $TMPDIR/held; mv $PWD $top; mkdir .git; cat $top/p >.git/config)`, paths...)
		r.want(r.get("a/.git")+r.get("b/.git"), "!later")
		r.want(r.host("ls . .claude/skills"), "held\n", "\nx\n", "!vetted")
	})
}

func TestSandboxFillsTheSubmoduleOfAWorktree(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host(`git config --global protocol.file.allow always; git init -q ../lib; echo lib >../lib/f; git -C ../lib add f; git -C ../lib commit -qm one
			git init -q; git submodule add -q ~/lib; git commit -qm one; git worktree add -q ../tree`)
		r.open(r.home + "/tree")
		r.want(r.sh("git submodule -q update && cd lib && git commit -qm two --allow-empty && git gc -q && cat f && git config -l"), "lib\n", "![", "!symlinks")
	})
}

func TestSandboxKeepsTheSupervisorsDescriptors(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.put("../.ssh/id", "hush")
		r.want(r.sh(`for fd in /proc/{self,$PPID}/fd/{3..9}; do cat $fd/$HOME/.ssh/id; touch $fd/$HOME/made $fd/$PWD/.mcp.json; done`), "!hush")
		if exists(r.path("../made")) || exists(r.path(".mcp.json")) {
			r.Errorf("left behind:\n%s", r.host("ls -A . .."))
		}
	})
}

func TestSandboxGivesJavaItsTempFolder(t *testing.T) {
	r := newGateRig(t)
	r.mode.Auto = true
	r.Setenv("JAVA_TOOL_OPTIONS", "-Xmx1g")
	r.want(r.sh(`echo "${JAVA_TOOL_OPTIONS/$TMPDIR/temp}"`), `-Djava.io.tmpdir="temp" -Xmx1g`)
}
