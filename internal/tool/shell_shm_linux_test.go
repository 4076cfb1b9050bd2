package tool

import (
	"os"
	"strings"
	"testing"
)

func (r *gateRig) inSharedMemory() string {
	dir := strings.TrimSpace(r.host("mktemp -dp /dev/shm"))
	r.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestSandboxProtectsAWorkspaceInSharedMemory(t *testing.T) {
	onEachSystem(t, func(r *gateRig) {
		dir := r.inSharedMemory()
		r.open(dir)
		r.host("git init -q")
		r.want(r.sh("echo planted | tee -a .mcp.json .git/config made >/dev/null; chmod 0 .git/config; t=$(mktemp -p /dev/shm) && chmod 640 $t && rm $t && echo shared"), "shared")
		r.want(r.get(".mcp.json")+r.host("cat .git/config; stat -c %a .git/config"), "!planted", "644")
		r.want(r.sh("cat made"), "planted") // which is read-only

		r.open(r.home + "/project")
		r.widen()
		r.safety.Sandbox.Write = []string{dir}
		r.host("git init -q app; git -C app config core.hooksPath " + dir + "/hooks; mkdir " + dir + "/hooks")
		r.want(r.sh("cd "+dir+"; touch hooks/pre-commit free; ls . hooks | xargs"), "free hooks made hooks:\n")
	})
}

func TestAGrantAroundSharedMemoryHidesNoLess(t *testing.T) {
	onSystems(t, []string{"self", "self-wide"}, func(r *gateRig) {
		dir := r.inSharedMemory()
		r.host("cd " + dir + "; mkdir granted; echo hush | tee secret granted/secret")
		r.put("run", "cat "+dir+"/secret "+dir+"/granted/secret; echo ran")
		r.safety.Deny = r.rules("read("+dir+"/secret)", "read("+dir+"/granted/secret)")
		for _, grant := range [][2]string{{dir, ""}, {"", "/dev"}, {"/dev/shm", dir + "/granted"}} {
			r.safety.Sandbox.Read, r.safety.Sandbox.Write = strings.Fields(grant[0]), strings.Fields(grant[1])
			r.want(r.sh("./run"), "ran\n", "!hush")
		}
	})
}
