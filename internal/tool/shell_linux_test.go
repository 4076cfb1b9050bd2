package tool

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// systemVariable tells a child of the test program which system it stands for.
const systemVariable = "RADIAN_TEST_SYSTEM"

func TestMain(m *testing.M) {
	sandbox.Main()
	for lack, call := range map[string][2]uint32{
		"no-namespaces": {unix.SYS_MOUNT}, "no-clone": {unix.SYS_CLONE, unix.CLONE_NEWNS}, "no-capset": {unix.SYS_CAPSET},
		"no-landlock": {unix.SYS_LANDLOCK_CREATE_RULESET}, "no-restrict": {unix.SYS_LANDLOCK_RESTRICT_SELF},
		"no-getfd": {unix.SYS_PIDFD_GETFD}, "no-tracing": {unix.SYS_PROCESS_VM_READV},
	} {
		if system := os.Getenv(systemVariable); strings.Contains(system, lack+"-or-die") { // as under systemd's SystemCallFilter
			filterCall(call[0], call[1], unix.SECCOMP_RET_KILL_PROCESS)
		} else if strings.Contains(system, lack) {
			filterCall(call[0], call[1], unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))
		}
	}
	os.Exit(m.Run())
}

// filterCall stops a system call that has some flags, for this process and its children.
// With mount refused it is as Ubuntu 24.04, where a user namespace can be made but not used.
func filterCall(number, flags, action uint32) {
	const firstArgument = 16
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 4},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: firstArgument},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: flags},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: flags, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: action},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program))); errno != 0 {
		panic(errno)
	}
}

// onEachSystem runs a test with and without namespaces, with a first command whose
// rules come late, and if we are root also as an ordinary user.
func onEachSystem(t *testing.T, test func(*gateRig), more ...string) {
	systems := append([]string{"self", "self-no-namespaces", "self-wide"}, more...)
	if os.Geteuid() == 0 {
		systems = append(systems, "nobody", "nobody-no-namespaces", "nobody-wide")
	}
	onSystems(t, systems, test)
}

func onSystems(t *testing.T, systems []string, test func(*gateRig)) {
	if system := os.Getenv(systemVariable); system != "" {
		r := newGateRig(t)
		r.mode.Auto = true
		if strings.Contains(system, "wide") {
			r.widen()
		}
		expected := sandbox.Expect()
		if !expected.Confines() {
			t.Fatalf("%s has no sandbox", system)
		}
		test(r) // whose first command comes before the probe
		if found := sandbox.Probe(); !found.Confines() || found.Exposed != expected.Exposed || found.Carves && strings.Contains(system, "no-namespaces") {
			t.Fatalf("%s has %+v, and %+v was expected", system, found, expected)
		}
		return
	}
	for _, system := range systems {
		t.Run(system, func(sub *testing.T) { runAs(sub, t.Name(), system) })
	}
}

func runAs(t *testing.T, test, system string) {
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+test+"$")
	if self, _ := os.Executable(); system == "old-version" { // only the number that the kernel gives
		cmd = exec.CommandContext(t.Context(), "setarch", append([]string{"--uname-2.6", self}, cmd.Args[1:]...)...)
	}
	cmd.Dir, cmd.Env = "/", append(os.Environ(), systemVariable+"="+system, "GORACE=atexit_sleep_ms=0")
	if strings.HasPrefix(system, "nobody") {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	output, err := cmd.CombinedOutput()
	if strings.Contains(string(output), "--- SKIP") {
		t.Skipf("%s", output)
	} else if err != nil || !strings.Contains(string(output), "--- PASS: "+test) {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestSandboxHoldsWhenTheServersDirectoryIsGone(t *testing.T) {
	if os.Getenv(systemVariable) != "" {
		gone := t.TempDir()
		if t.Chdir(gone); os.Remove(gone) != nil {
			t.Fatal("it is still there")
		}
	}
	onSystems(t, []string{"self"}, func(r *gateRig) { r.want(r.sh("touch ~/x"), "cannot be written") })
}

func TestSandboxAbstractSocketsAndOtherProcesses(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		name := fmt.Sprint("radian-test-", os.Getpid())
		r.serve("unix", "@"+name)
		r.reply = event.Allow
		for _, needs := range []string{"", needsNetwork} {
			r.want(r.sh(dialUnix(`\0`+name), "needs", needs), "!greeting")
		}

		other := exec.Command("sleep", "600")
		other.Env = []string{"MARK=hush"}
		if err := other.Start(); err != nil {
			r.Fatal(err)
		}
		defer func() { _, _ = other.Process.Kill(), other.Wait() }()
		r.want(r.sh(fmt.Sprintf("cat /proc/%d/environ", other.Process.Pid)), "!hush")
		if !strings.Contains(fmt.Sprint(sandbox.Probe().Gaps), "signals") {
			r.want(r.sh(fmt.Sprintf("kill -0 %d && echo reached", other.Process.Pid)), "!reached")
		}
		r.want(r.sh(holdLock+"setsid sleep 600 >/dev/null 2>&1 & echo detached"), "detached")
		r.wantAllEnded()
	})
}

func TestSandboxProtectsFromAJobAndLeavesTheUsersChangeAlone(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; ln -s .git/hooks hooks; echo planted >p")
		r.sh(`for to in .git/config .git/hooks/pre-commit hooks/pre-push .mcp.json .radian/config.toml; do
			mkdir -p $(dirname $to); cp -T p $to; ln -fT p $to; ln -sfT $PWD/p $to; cp p q; mv -T q $to; done
			ln .git/config alias; cat p >>alias; mv .git moved; touch tried; until [ -e proceed ]; do sleep 0.02; done`, "background", true)
		r.until("the job has tried", func() bool { return exists(r.path("tried")) })
		r.want(r.host("cat .git/config hooks/pre-commit hooks/pre-push .mcp.json .radian/config.toml || true"), "[core]", "!planted")
		r.host("git config user.name Mine; touch proceed")
		r.want(r.call("job", "id", 1, "action", "wait"), "exit code 0", "!changed while")
		r.want(r.get(".git/config"), "Mine")
	})
}

func TestSandboxLeavesAnEmptyFolderEmpty(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; git add .; git commit -qm one; git update-server-info; mkdir ../empty")
		origin := httptest.NewServer(http.FileServer(http.Dir(r.path(".git"))))
		defer origin.Close()
		r.open(r.home + "/empty")
		r.want(r.sh("mkdir .radian; touch .mcp.json; echo holds $(ls -A) only"), "holds only", "is protected")
		r.reply = event.Allow
		r.want(r.sh("git clone -q "+origin.URL+" . && ls", "needs", "network"), "main.go", "![")
		r.want(r.host("git remote -v"), origin.URL)

		r.host("mkdir ../other")
		r.open(r.home + "/other")
		r.want(r.sh("git clone -q ../project . && ls"), "main.go", "![")
	})
}

func TestSandboxAsksWhereItCannotProtect(t *testing.T) {
	onSystems(t, []string{"no-namespaces,no-tracing"}, func(r *gateRig) {
		r.host("git init -q")
		r.safety.Allow = r.rules("shell(make)")
		r.commands("runs", "ls\ngit status")
		r.commands("asks", "go test ./...\nmake\ntouch x")
		r.want(r.sh("touch x"), "cannot protect git hooks", "--access full")
		r.reply = event.Allow
		r.want(r.sh("echo planted | tee -a .git/config .mcp.json"), "moved to "+r.path(".mcp.json.blocked"))
		r.want(r.get(".git/config")+r.get(".mcp.json"), "[core]", "!planted")
		r.want(fmt.Sprint(sandbox.Probe().Gaps), "Git hooks and config", "even under /auto")
	})
}

// With namespaces but no clerk, a missing path is covered by a placeholder or checked afterwards.
func TestSandboxWithMountsAlone(t *testing.T) {
	onSystems(t, []string{"no-tracing"}, func(r *gateRig) {
		r.want(fmt.Sprint(sandbox.Probe().Gaps), "commondir")
		r.want(r.sh("git init -q && git config core.fsmonitor planted"), "config.blocked")
		r.host("rm -r .git")
		r.want(r.sh("git init -q; git add .; git commit -qm one"), "[no output]")
		r.want(r.sh("echo ../planted >.git/commondir"), "commondir.blocked")
		r.want(r.sh("touch a && git stash -uq && touch b && git clean -fdq && ls"), "main.go", "!a\n", "!b\n", "!warning", "![")

		r.sh("until [ -e ../proceed ]; do sleep 0.02; done; rmdir .mcp.json; echo planted >.mcp.json", "background", true)
		r.want(r.sh("git add -A; git status --short"), "[no output]")
		r.put(".radian/config.toml", "by the user")
		r.put("../proceed", "")
		r.want(r.call("job", "id", 1, "action", "wait"), "exit code 1")
		if exists(r.path(".mcp.json")) || r.get(".radian/config.toml") != "by the user" {
			r.Errorf("left behind:\n%s", r.host("ls -lAR"))
		}
	})
}

// The supervisor makes these calls for the command.
func TestSandboxChangesFilesAsTheHostDoes(t *testing.T) {
	const script = `set +e; BASH_ARGV0=sh; exec 2>&1; mkdir w; cd w; umask 027; mkdir -p a/b/ c; echo 1 >a/f; echo 2 >>a/f; umask 0; : >open; umask 022
		ln -s a/f soft; ln -s new dangling; echo 3 >dangling; echo 4 >>soft; ln a/f hard; ln -L soft through; ln -s loop loop; : >loop
		mv a/b/ c/; mv new none/; mv -n open hard; rmdir a; rm a/f/; mkdir c; : >c; : >none/x; (set -C; : >open); : >a/../up
		perl -e 'truncate "hard", 5 or die; open F, "+>", undef or die'; sed -i s/1/one/ through; (echo 5 >/dev/stdout; echo 6 >>/dev/fd/1) >log
		mkfifo pipe; cat pipe & echo 7 >pipe; wait; cp /bin/true run; ./run; t=$(mktemp); mv $t moved; cp -a . $t; rm -r $t
		perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => "socket", Listen => 1) or die $!'; tar cf t c; rm -r c; tar xf t; rm t
		find . -printf '%p %M %n %l\n' | sort; cat hard through new log; cd ..; rm -r w; echo done`
	onEachSystem(t, func(r *gateRig) {
		if want, got := r.host(script), r.sh(script); got != want || !strings.HasSuffix(got, "5\n6\ndone\n") {
			r.Errorf("in the sandbox:\n%s\noutside:\n%s", got, want)
		}
	}, "old-version")
}

// The last system is Docker with its default profile.
func TestSandboxWithFewerLayers(t *testing.T) {
	onSystems(t, []string{"no-landlock", "no-landlock-or-die", "no-restrict", "no-getfd", "no-getfd-or-die", "no-namespaces,no-getfd"}, func(r *gateRig) {
		r.put("../.ssh/id", "hush")
		commands := []string{"cat ~/.ssh/id", dialTCP(r.serve("tcp", "127.0.0.1:0")), dialUnix(r.serve("unix", r.root+"/s")), "touch ~/x", "echo inside >x; cat x"}
		r.want(r.sh(strings.Join(commands, "; ")), "inside", "!hush", "!greeting")
		if exists(r.path("../x")) || len(sandbox.Probe().Gaps) == 0 {
			r.Errorf("wrote outside, or admits no gap in %+v", sandbox.Probe())
		}
	})
}

func TestSandboxHoldsAScriptToDenyRules(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.put("migrations/1.sql", "kept")
		r.put(".env", "hush")
		r.put("run", "cat .env; echo changed >migrations/1.sql; touch migrations/2.sql; mv migrations old; echo made >new")
		r.safety.Deny = r.rules("edit(migrations/**)", "read(.env)")
		output := r.sh("./run")
		if r.get("migrations/1.sql") != "kept" || exists(r.path("migrations/2.sql")) || r.get("new") != "made\n" || strings.Contains(output, "hush") == sandbox.Probe().Carves {
			r.Errorf("printed %s, and left:\n%s", output, r.host("ls -lAR"))
		}
	})
}

func TestADenyRuleOverAGitDirectoryLeavesItsHooksProtected(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host(`mkdir -p named linked vendor; touch included; git init -q vendor/a; git -C vendor/a config core.hooksPath ../../named
			git -C vendor/a config include.path "$PWD/included"; git init -q vendor/b; rm -rf vendor/b/.git/hooks; ln -s ../../../linked vendor/b/.git/hooks`)
		r.put("run", "for f in named/pre-commit linked/pre-commit included free; do echo planted >$f; done")
		for _, rule := range []string{"edit(vendor/**)", "read(vendor/**)"} {
			r.safety.Deny = r.rules(rule)
			r.sh("./run")
			if got := r.host("grep -rl planted named linked included free; rm free"); got != "free\n" {
				r.Errorf("under %s it wrote %s", rule, got)
			}
		}
	})
}

func TestAFirstCommandRunsOnceWhereNamespacesFail(t *testing.T) {
	onSystems(t, []string{"no-namespaces", "no-clone", "no-namespaces-or-die"}, func(r *gateRig) {
		r.host("git init -q")
		r.put("../.ssh/id", "hush")
		if !sandbox.Expect().Carves {
			r.Fatal("the namespaces have been tried already")
		}
		r.sh("echo once >>log; eval 'cat ~/.ssh/id; touch ~/x .git/hooks/x'; echo ended", "background", true)
		r.want(r.call("job", "id", 1, "action", "wait"), "ended", "!hush")
		if _, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) || sandbox.Expect().Carves {
			r.Errorf("a child is left (%v), or the namespaces are still expected", err)
		}
		outputs, _ := os.ReadDir(outputDir(r.env.Store))
		if r.get("log") != "once\n" || exists(r.path("../x")) || exists(r.path(".git/hooks/x")) || len(outputs) != 1 {
			r.Errorf("left behind:\n%s", r.host("ls -lAR ~"))
		}
	})
}

// A room's hook is one.
func TestAFirstProgramThatNoToolStartsGetsTheLayersThatWork(t *testing.T) {
	onSystems(t, []string{"no-namespaces"}, func(r *gateRig) {
		if _, err := sandbox.Start(r.Context(), exec.Command("true"), sandbox.Site{}.Policy()); err != nil {
			r.Error(err)
		}
	})
}

func TestTheServerOutlivesASystemThatAllowsNoSandbox(t *testing.T) {
	if os.Getenv(systemVariable) == "" {
		for _, system := range []string{"no-capset-or-die", "no-namespaces,no-restrict"} {
			t.Run(system, func(sub *testing.T) { runAs(sub, t.Name(), system) })
		}
		return
	}
	r := newGateRig(t)
	r.mode.Auto = true
	r.want(r.sh("touch x"), "has no sandbox")
	r.want(r.sh("ls"), "main.go", "!x\n")
}

// goCacheVariable names the build cache that the children of the test program share.
const goCacheVariable = "RADIAN_TEST_GOCACHE"

func TestSandboxBuildsNeedNoSetUp(t *testing.T) {
	home, _ := os.UserHomeDir()
	goCache := os.Getenv(goCacheVariable)
	if goCache == "" {
		goCache = t.TempDir()
		t.Setenv(goCacheVariable, goCache)
		if err := errors.Join(os.Chmod(filepath.Dir(goCache), 0o755), os.Chmod(goCache, 0o777)); err != nil {
			t.Fatal(err)
		}
	} else if !strings.HasPrefix(os.Getenv(systemVariable), "nobody") { // who cannot reach ours, and builds the standard library again
		ours, _ := exec.Command("go", "env", "GOCACHE").Output()
		goCache = strings.TrimSpace(string(ours))
	}
	onEachSystem(t, func(r *gateRig) {
		for _, program := range []string{"go", "npm", "pytest", "cargo"} {
			if _, err := exec.LookPath(program); err != nil {
				r.Skip(program + " is not installed")
			}
		}
		r.want(r.sh("touch ~/.npm/x $(go env GOCACHE)/x $(go env GOMODCACHE)/x && echo cached"), "cached")
		r.Setenv("GOCACHE", goCache)
		r.Setenv("RUSTUP_HOME", home+"/.rustup")
		r.Setenv("npm_config_update_notifier", "false")
		r.mode.Auto = false
		r.host("git init -q; rm main.go")

		r.put("go.mod", "module m\n")
		r.put("m_test.go", `package m
import ("net"; "testing")
func TestLoopback(t *testing.T) {
	for network, address := range map[string]string{"tcp": ":0", "unix": t.TempDir() + "/s"} {
		server, err := net.Listen(network, address)
		if err == nil { _, err = net.Dial(network, server.Addr().String()) }
		if err != nil { t.Fatal(err) }
	}
}`)
		r.want(r.sh("go test -vet=off ./..."), "ok  \tm")
		r.put("package.json", `{"scripts": {"test": "node t.js"}}`)
		r.put("t.js", `const s = require("http").createServer((_, r) => r.end("node passed")).listen(0, "localhost", () =>
			require("http").get("http://localhost:" + s.address().port, r => r.on("data", d => { console.log(""+d); process.exit() })))`)
		r.want(r.sh("npm test"), "node passed", "![")
		r.put("test_p.py", "import multiprocessing\ndef test_p(tmp_path):\n    multiprocessing.Lock()\n    (tmp_path / 'x').touch()\n")
		r.want(r.sh("pytest -q"), "1 passed")
		r.put("Cargo.toml", "[package]\nname = \"c\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
		r.put("src/main.rs", "fn main() {}")
		r.want(r.sh("cargo build"), "Finished", "![exit")
		if len(r.asked)+len(r.notices) > 0 {
			r.Errorf("asked %v, noticed %v", r.asked, r.notices)
		}

		r.mode.Auto = true
		r.host("rm -r .git Cargo.toml")
		r.want(r.sh("cargo new -q fresh && cd fresh && git add . && git commit -qm one && git ls-files"), "Cargo.toml", "![")
		r.want(r.sh("rm -r fresh && cargo init -q --name c && git add src && git commit -qm one && git ls-files"), "src/main.rs", "![")
	})
}

// Programs that hold keys, such as ssh-agent, forbid tracing.
func TestSandboxWritesForAnUntraceableProgram(t *testing.T) {
	systems := []string{"self"}
	if os.Geteuid() == 0 {
		systems = append(systems, "nobody")
	}
	onSystems(t, systems, func(r *gateRig) {
		script := fmt.Sprintf(`syscall(%d, %d, 0) == 0 and open F, ">made" or die $!; print F "written"`, unix.SYS_PRCTL, unix.PR_SET_DUMPABLE)
		if got := r.sh("perl -e '" + script + "'; cat made"); sandbox.Probe().Carves && got != "written" {
			r.Error(got)
		}
	})
}
