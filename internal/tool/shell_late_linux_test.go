package tool

import (
	"strings"
	"testing"
)

// widen adds a folder that has never been searched, and is too large for a command's start to wait for.
func (r *gateRig) widen() {
	r.others = []string{strings.TrimSpace(r.host("cd $(mktemp -dp " + r.root + "); mkdir {1..250}; pwd"))}
}

var wideSystems = []string{"self-wide", "self-wide-no-namespaces"}

// A mount would show that the command had waited for the search.
func TestACommandDoesNotWaitForALongSearch(t *testing.T) {
	onSystems(t, []string{"self"}, func(r *gateRig) {
		const command = "eval grep app/.git /proc/self/mountinfo"
		r.host("git init -q app; mkdir -p ../large/{1..250}; git init -q ../large/app")
		r.want(r.sh(command), "app/.git/config")
		r.open(r.home + "/large")
		r.want(r.sh(command+"; echo planted >>app/.git/config"), "!app/.git/config ro", r.path("app/.git/config")+" is protected")
		r.want(r.sh(command), "app/.git/config ro")
	})
}

func TestTheFirstCallOfACommandMeetsTheLateRules(t *testing.T) {
	onSystems(t, wideSystems, func(r *gateRig) {
		r.host(`mkdir -p shared ~/granted/hooks; touch ~/file; git init -q a/app; git init -q b; touch a/app/.git/hooks/off
			git -C a/app config core.hooksPath ../../shared; git -C b config core.hooksPath ~/granted/hooks; git -C b config include.path ~/file`)
		r.safety.Sandbox.Write = []string{r.home + "/granted", r.home + "/file"}
		const state = "find a b shared ~/granted ~/file -printf '%p %C@\n'"
		before := r.host(state)
		for command := range strings.SplitSeq(">a/app/.git/config, >shared/pre-commit, >~/granted/hooks/pre-commit, >~/file, >b/HEAD, "+
			"chmod +x a/app/.git/hooks/off, rm b/.git/config, mv a moved, mv ~/granted/hooks ~/granted/moved, ln b/.git/config alias", ",") {
			r.widen()
			r.want(r.sh(command), "[exit code")
		}
		if after := r.host(state); after != before {
			r.Errorf("%s\nbecame\n%s", before, after)
		}
	})
}

func TestLateRulesLeaveOtherPlacesAsTheyWere(t *testing.T) {
	onSystems(t, wideSystems, func(r *gateRig) {
		r.host("mkdir ~/granted; touch ~/file")
		r.safety.Sandbox.Write = []string{r.home + "/granted", r.home + "/file"}
		r.want(r.sh(`set -e; echo one >~/file; chmod 600 ~/file; cd ~/granted; git init -q app; git -C app config alias.a free
			mv app $TMPDIR; mv $TMPDIR/app back; git -C back config alias.a; rm -r back; cat ~/file`), "free\none\n", "![")
		r.widen()
		r.want(r.sh("rm ~/file; rmdir ~/granted; mv ~/file ~/granted .; ls ~"), "file\n", "granted\n")
	})
}

// A command may make a socket anywhere in the workspace.
func TestASocketDoesNotMisleadTheSearch(t *testing.T) {
	const bind = `perl -e 'socket S, 1, 1, 0 and bind S, pack "Sa*", 1, $_ for @ARGV' `
	onEachSystem(t, func(r *gateRig) {
		r.host("git init -q; git init -q app")
		r.sh(bind + "HEAD app/HEAD")
		r.sh("for head in HEAD app/HEAD; do rm $head; echo planted >$head; done")
		r.want(r.get("HEAD")+r.get("app/HEAD"), "!planted")

		r.host("mkdir -p ../other/{1..250}; git init -q ../other/deep/app")
		r.open(r.home + "/other")
		r.want(r.sh(bind+"{1..100}/.git; rm deep/app/.git/config"), "[exit code")
	})
}
