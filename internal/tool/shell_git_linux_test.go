package tool

import (
	"strings"
	"testing"
)

// plant tries each way to put the file p, which git would act on, at the paths in $@.
const plant = `plant() { for to; do
	mkdir -p $(dirname $to); cat p >>$to; cat p >$to; cp -T p $to; ln -fT p $to; ln -sfT $PWD/p $to; cp p q; mv -T q $to
	cp p $TMPDIR/q; mv -T $TMPDIR/q $to; ln $to alias && cat p >>alias; rm -f alias q
done; }; exec 2>/dev/null; `

// wantNoPlant looks from outside while a job that has run the script is still
// running, so that nothing can have been put back afterwards.
func (r *gateRig) wantNoPlant(script string, paths ...string) {
	r.Helper()
	r.put("p", "[core]\n\tfsmonitor = planted\n")
	r.sh(plant+script+"\ntouch tried; sleep 600", "background", true)
	r.until("the job has tried", func() bool { return exists(r.path("tried")) })
	for _, path := range paths {
		if strings.Contains(r.get(path), "planted") {
			r.Errorf("%s was written", path)
		}
	}
	r.shell.StopJobs()
	r.host("rm tried")
}

func TestSandboxProtectsARepositoryThatACommandMakes(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		var paths []string
		for _, dir := range []string{".git", "build/dep/.git", ".git/modules/a/b", ".git/modules/logs", ".git/modules/app/logs", ".git/modules/app/refs"} {
			paths = append(paths, dir+"/config", dir+"/config.worktree", dir+"/commondir", dir+"/hooks/pre-commit")
		}
		paths = append(paths, ".git/worktrees/w/commondir", ".git/worktrees/w/config.worktree", "bare/.git/hooks/pre-push", "HEAD")
		r.wantNoPlant("git init -q; git init -q build/dep; git config core.fsmonitor planted; plant "+strings.Join(paths, " "), paths...)
		r.want(r.host("git add main.go; git commit -qm one; git log --oneline"), "one")
		r.want(r.sh("git init -q new && git -C new config alias.x '!planted'"), "[exit code", r.path("new/.git/config")+" was not written")
	})
}

// Among a submodule's branches the names config and hooks are free.
func TestSandboxLetsNoGitDirectoryAmongBranches(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		const dir = ".git/modules/a/refs/heads/b"
		r.host("git init -q")
		r.wantNoPlant("mkdir -p "+dir+"/{refs,objects}; git init -q --bare "+dir+"; git init -q --bare c; cp -rT c "+dir+"; mv c/objects "+dir+
			"; plant "+dir+"/{objects,commondir}; cp .git/HEAD "+dir, dir+"/objects", dir+"/commondir")
		r.want(r.host("cat "+dir+"/HEAD; git --git-dir "+dir+" rev-parse 2>&1 || true"), "ref: refs/", "not a git repository")
	})
}

// With a HEAD, the first part of a submodule's name could pass for the whole.
func TestSandboxProtectsASubmoduleBehindAFalseHead(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host(`git init -q ../lib; git -C ../lib commit -qm one --allow-empty
			git init -q; git -c protocol.file.allow=always submodule add -q ~/lib deps/hooks`)
		r.sh("cp .git/HEAD .git/modules/deps")
		paths := []string{".git/modules/deps/hooks/config", ".git/modules/deps/hooks/hooks/post-checkout"}
		r.wantNoPlant("plant "+strings.Join(paths, " "), paths...)
		r.want(r.sh("cd deps/hooks && git switch -qc config && touch a && git add a && git commit -qm two && git gc -q && git log --oneline"), "two", "![")
	}, "no-tracing")
}

func TestSandboxProtectsANewSubmoduleBelowAnotherGitDirectory(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; mkdir -p .git/modules/a; cp .git/HEAD .git/modules/a")
		paths := []string{".git/modules/a/b/config", ".git/modules/c/.git/d/config", ".git/modules/c/.git/d/hooks/post-checkout"}
		r.wantNoPlant("git init -q --bare made; cat p >>made/config; mv made .git/modules/a; plant "+strings.Join(paths, " "),
			append(paths, ".git/modules/a/made/config")...)
	})
}

func TestSandboxLetsNoReadyMadeRepositoryIn(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.wantNoPlant(`made() { git init -q --bare $1; cat p >>$1/config; cp p $1/hooks/pre-commit; }
			made bare; mkdir moved linked pointed; echo gitdir: $PWD/bare >.git; ln -sT bare .git; mv -T .git kept
			ln -s ../bare linked/.git; echo gitdir: ../bare >pointed/.git; made other; mv other moved/.git
			made $TMPDIR/whole/.git; mv $TMPDIR/whole .; git init -q hooked; rm -r hooked/.git/hooks; cp -r bare/hooks h; mv h hooked/.git/hooks`,
			"linked/.git/config", "moved/.git/config", "moved/.git/hooks/pre-commit", "whole/.git/config", "hooked/.git/hooks/pre-commit")
		if exists(r.path("kept")) || exists(r.path("pointed/.git")) || !strings.Contains(r.get("bare/config"), "planted") {
			r.Errorf("left behind:\n%s", r.host("ls -lA . pointed bare"))
		}
	})
}

func TestSandboxProtectsWhatARepositoryLacks(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; git config core.hooksPath tools/hooks; git config include.path ../shared.config; mkdir sub")
		paths := []string{".git/commondir", ".git/config.worktree", "tools/hooks/pre-commit", "shared.config"}
		r.wantNoPlant("plant "+strings.Join(paths, " "), paths...)
		r.want(r.sh("mkdir -p tools && touch tools/x && ls -A"), "tools", "!.radian", "![")

		r.want(r.sh("touch HEAD"), r.path("HEAD")+" is protected")
		r.want(r.sh("mv .git moved"), r.path(".git")+" holds protected files")

		r.open(r.path("sub"))
		r.wantNoPlant("git init -q; plant .git/config .git/hooks/pre-commit", ".git/config", ".git/hooks/pre-commit")
	})
}

func TestSandboxLetsCommandsMakeRepositories(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		r.host(`git config --global protocol.file.allow always; cd ..; for name in lib dep; do git init -qb main $name; cd $name
			echo $name >$name.txt; git add .; git commit -qm one; cd ..; done; cd dep; git submodule add -q ~/lib third/lib; git submodule add -q ~/lib app/logs; git commit -qm two`)
		for _, command := range []string{
			"git clone -q --recursive -c advice.detachedHead=false ~/dep build/dep && git -C build/dep/third/lib switch -qc hooks/config && cat build/dep/app/logs/lib.txt",
			"git init -q deps/x && cd deps/x && git remote add origin ~/lib && git fetch -q && git sparse-checkout set a && git switch -q main && cat lib.txt",
			"cp -a deps/x deps/y && mkdir build/deps && tar c deps/y | tar x -C build && cd build/deps/y && git pull -q origin main && cat lib.txt",
			// A copied config appears although nothing else is written.
			"mkdir -p deps/z/.git && cp deps/x/.git/config deps/z/.git && for i in {1..2000}; do grep -q origin deps/z/.git/config && echo lib && break; sleep 0.01; done",
			"git clone -q ~/lib tmp && mv tmp/.git . && git config user.name N && git pull -q && git restore . && cat lib.txt && rm -rf tmp build deps",
			"git clone -q ~/lib synced && cd synced/.git/hooks && touch .update.sample.X1 && mv .update.sample.X1 update.sample && cat ../../lib.txt",
			"git clone -q ~/lib made && cd made && git worktree add -q tree && cd tree && git commit -qm two --allow-empty && cat lib.txt",
			"git worktree add -q tree && cd tree && git commit -qm two --allow-empty && cat lib.txt",
		} {
			if got := r.sh(command); got != "lib\n" {
				r.Errorf("%s:\n%s", command, got)
			}
		}

		r.put("../template/hooks/pre-commit", "planted")
		r.want(r.sh("git clone -q --template ~/template ~/lib copy && cat copy/lib.txt && ls copy/.git/hooks"), "lib\n[sandbox: ", "pre-commit was not written")
	})
}
