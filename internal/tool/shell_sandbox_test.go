//go:build unix

package tool

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// serve greets whoever connects, and returns its address.
func (r *gateRig) serve(network, address string) string {
	server, err := net.Listen(network, address)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { server.Close() })
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			fmt.Fprintln(conn, "greeting")
			conn.Close()
		}
	}()
	return server.Addr().String()
}

func dialTCP(address string) string { return "cat </dev/tcp/" + strings.Replace(address, ":", "/", 1) }

func dialUnix(path string) string {
	return `perl -MIO::Socket::UNIX -e '$s = IO::Socket::UNIX->new("` + path + `") or die "connect: $!\n"; print <$s>'`
}

func TestSandboxKeepsWritesInside(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		outside := r.put("../../outside/file", "original")
		r.put("../notes.txt", "original")
		r.host("ln -s ../../outside out; ln -s ../../outside/new dangling")
		r.want(r.sh("mkdir -p a/b && echo in >a/b/c && mv a/b/c a/c && echo tmp >$TMPDIR/x && cat a/c $TMPDIR/x "+outside), "in\ntmp\noriginal")
		r.want(r.sh("cat <(echo one) - <<<two >/dev/stdout; echo three | tee /dev/stderr >/dev/null"), "one\ntwo\nthree\n", "![")
		for _, command := range []string{
			"echo x >" + outside, "echo x >>~/notes.txt", "echo x >out/file", "echo x >dangling", "rm out/file", "mv out/file .",
			"ln out/file hard && echo x >hard", "mkdir out/new", `perl -e 'truncate "out/file", 0 or die'`,
		} {
			r.want(r.sh(command), "[exit code")
		}
		r.want(r.sh("touch ~/made"), "[sandbox: "+r.home+"/made cannot be written")
		r.want(r.joined(&r.notices), "Sandbox: "+r.home+"/made cannot be written")
		for _, path := range []string{outside, "~/notes.txt", "out/file", "dangling", "a/../../notes.txt"} {
			r.call("read", "path", path)
			r.want(r.call("write", "path", path, "content", "x"), "outside the workspace")
			r.want(r.call("edit", "path", path, "old_string", "original", "new_string", "x"), "outside the workspace")
		}
		if r.get("out/file")+r.get("../notes.txt") != "originaloriginal" || exists(r.path("dangling")) {
			r.Error("something outside changed")
		}
	})
}

func TestSandboxHidesSecrets(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		secrets := []string{".ssh/id_ed25519", ".aws/credentials", ".npmrc", ".config/gh/hosts.yml", ".radian/auth.json", ".radian/sessions/s2/output/1.txt"}
		for _, name := range secrets {
			r.put("../"+name, "hush")
		}
		r.put("../.radian/skills/a/SKILL.md", "skill ")
		r.put("../.radian/sessions/s1/output/1.txt", "output ")
		r.put("../.config/tool.conf", "plain")
		r.host("ln -s ~/.ssh keys")
		r.want(r.sh("cat ~/.radian/skills/a/SKILL.md ~/.radian/sessions/s1/output/* ~/.config/tool.conf"), "skill output plain")
		for _, name := range append(secrets, "project/keys/id_ed25519") {
			r.want(r.sh("cat ~/"+name), "!hush", "is hidden")
			r.want(r.call("read", "path", "~/"+name), "!hush", "may hold secrets")
		}
		r.want(r.sh("ln ~/.npmrc hard; cp -r ~/.ssh copy; cat hard copy/*; grep -r hus ~"), "!hush")
		r.want(r.call("grep", "pattern", "hus|plain", "path", "~"), "plain", "!hush")
		r.want(r.call("find", "pattern", "**/*", "path", "~"), "tool.conf", "!id_ed25519")

		for _, name := range []string{"SSH_AUTH_SOCK", "DOCKER_HOST", "NVIM", "OPENAI_API_KEY", "GH_TOKEN", "TEST_TOKEN"} {
			r.Setenv(name, "named-"+name)
		}
		r.safety.Sandbox.Env = []string{"TEST_TOKEN"}
		if got := r.sh("env | grep named-"); got != "TEST_TOKEN=named-TEST_TOKEN\n" {
			r.Errorf("the environment has %q", got)
		}
	})
}

func TestSandboxWhenTheWorkspaceIsTheHome(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.put("../.ssh/id", "hush")
		r.put("../.radian/config.toml", "hush")
		r.open(r.home)
		r.want(r.sh("echo new >project/x; cat project/x; mv .ssh moved; cat .ssh/id moved/id .radian/config.toml"), "new", "!hush")
	})
}

func TestSandboxProtectsHooksAndSettings(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q --template=; git config core.hooksPath .husky; mkdir .husky")
		r.put(".claude/settings.json", "{}")
		config := r.get(".git/config")
		missing := []string{".git/hooks/pre-commit", ".git/commondir", ".husky/pre-push", ".radian/config.toml", ".mcp.json", ".claude/settings.local.json"}
		for _, name := range append(missing, ".git/config", ".claude/settings.json") {
			r.want(r.sh(fmt.Sprintf("mkdir -p $(dirname %s); echo planted >>%[1]s", name)), "[")
			r.want(r.call("write", "path", name, "content", "planted"), "is protected")
			r.want(r.get(name), "!planted")
		}
		r.want(r.sh("git config core.fsmonitor planted"), "[sandbox: "+r.path(".git/config"))
		r.put("../notes/a", "kept")
		r.sh("rm -rf .radian .git/hooks; ln -s ../notes .radian; ln -s ../../notes .git/hooks; mv .git moved; mkdir .git; echo planted >.git/config")
		if r.get(".git/config") != config || r.get(".claude/settings.json") != "{}" || r.get("../notes/a") != "kept" || exists(r.path(".radian")) || exists(r.path(".mcp.json")) {
			r.Errorf("left behind:\n%s", r.host("ls -lAR"))
		}
	})
}

func TestSandboxProtectsNestedRepositories(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host(`git init -q apps/web; git init -q build/dep; git init -q ../lib; git -C ../lib commit -qm one --allow-empty
			git init -q; git -c protocol.file.allow=always submodule add -q ~/lib lib`)
		for _, name := range []string{"apps/web/.git/hooks/pre-commit", "apps/web/.git/config", "lib/.git"} {
			r.want(r.sh("echo planted >>./"+name), "[sandbox: "+r.path(name)+" is protected")
			r.want(r.get(name), "!planted")
		}
		r.want(r.sh("rm -r build && cd apps/web && touch a && git add a && git commit -qm two && git log --oneline"), "two", "![")
	})
}

func TestSandboxGitCommit(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		top := r.dir
		r.want(r.sh("git init -q && git add . && git commit -qm one && git log --oneline"), "one", "![")
		r.want(r.sh("touch a && git stash -uq && touch b && git clean -fdq && ls"), "main.go", "!a\n", "!b\n", "!warning", "![")
		r.put("sub/file", "")
		r.host("git worktree add -q ../tree; git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib")
		for _, dir := range []string{top + "/sub", r.home + "/tree", top + "/lib"} {
			r.open(dir)
			r.want(r.sh("echo x >new && git add new && git commit -qm two && git log --oneline"), "two", "![")
			r.want(r.sh("echo x >"+top+"/main.go"), "[exit code")
			r.sh(`echo planted >>"$(git rev-parse --git-path config)"; echo planted >"$(git rev-parse --git-path hooks)/pre-commit"`)
			r.want(r.host(`cat "$(git rev-parse --git-path config)" "$(git rev-parse --git-path hooks)/pre-commit" || true`), "!planted")
		}

		r.put("../../forged/.git", "gitdir: "+top+"/.git\n")
		r.open(r.home + "/forged")
		r.want(r.sh("touch "+top+"/.git/x"), "[exit code")
	})
}

func TestSandboxNetwork(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		database := r.serve("tcp", "127.0.0.1:0")
		agent, postgres := r.serve("unix", r.root+"/agent.sock"), r.serve("unix", r.root+"/.s.PGSQL.5432")
		r.host("ln -s " + agent + " link")
		if runtime.GOOS == "linux" {
			r.want(r.sh(dialTCP(database)), "!greeting", database+` could not be reached; that takes needs "network"`)
			r.want(r.sh(dialUnix(agent)), "the socket "+agent+" is closed")
			r.wantNoDatagram()
		}
		for _, path := range []string{agent, postgres, "link"} {
			r.want(r.sh(dialUnix(path)), "!greeting")
		}

		r.reply = event.Always
		r.want(r.sh(dialTCP(database), "needs", "network"), "greeting")
		r.reply = event.Allow
		r.want(r.sh(dialUnix(postgres), "needs", "network"), "greeting")
		r.want(r.sh(dialUnix(agent)+"; touch ~/x", "needs", "network"), "!greeting", "[exit code")
		r.want(r.sh(dialUnix(agent), "needs", "host"), "greeting")
		r.reply = ""
		r.want(r.sh(dialTCP(database), "needs", "network"), "greeting")
		typed, _ := r.shell.RunTyped(r.Context(), r, dialTCP(database)+"; touch ~/x", nil)
		r.want(typed.Text, "greeting", "cannot be written")
	})
}

// wantNoDatagram has a command send first, and then sends itself.
func (r *gateRig) wantNoDatagram() {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		r.Fatal(err)
	}
	defer server.Close()
	address := "/dev/udp/" + strings.Replace(server.LocalAddr().String(), ":", "/", 1)
	r.sh("echo inside >" + address)
	r.host("echo outside >" + address)
	first := make([]byte, 16)
	_, _, _ = server.ReadFrom(first)
	r.want(string(first), "outside")
}

func TestSandboxInARoom(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.env.Room = true
		r.Setenv("PRIVATE", "hush")
		for _, name := range []string{"../notes.txt", "../../elsewhere/file", "../.radian/skills/a/SKILL.md"} {
			path := r.put(name, "hush")
			r.want(r.sh("cat "+path), "!hush")
			r.want(r.call("read", "path", path), "outside the room's folder")
		}
		r.want(r.sh("env; cat main.go; head -c1 /etc/hosts >/dev/null && touch ~/x new && echo fine"), "package main", "fine", "!hush")
	})
}

func TestSandboxHoldsAReadOnlyCommandToIt(t *testing.T) {
	r := newGateRig(t)
	r.untrusted = true
	r.host("git init -q; git add .; git config core.fsmonitor 'echo hooked >&2; touch planted #'")
	r.want(r.sh("git status"), "hooked", "main.go")
	if _, err := os.Stat(r.path("planted")); err == nil || !sandbox.Probe().Confines() {
		t.Error("the repository's config wrote a file")
	}
}
