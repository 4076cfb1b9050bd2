package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// newFolder is the policy of a workspace folder that has no repository yet.
func newFolder(t testing.TB) (*Policy, string) {
	folder := filepath.Join(Resolve(t.TempDir()), "folder")
	if err := os.Mkdir(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	return Site{Folders: []string{folder}}.Policy(), folder
}

func TestPlainConfig(t *testing.T) {
	policy, folder := newFolder(t)
	remote := func(url string) string { return "[remote \"origin\"]\n\turl = " + url + "\n" }
	for _, c := range []struct {
		text        string
		own, nested bool
	}{
		{"", true, true},
		{"# note\n[Core]\n\tBare = false\n\n[user]\n\tname = Zoë Q\n", true, true},
		{remote("https://example.com/a.git") + "[branch \"a/b\"]\n\tremote = origin\n", true, true},
		{remote("git@example.com:a/b.git"), true, true},
		{remote(folder + "/../beside"), true, true},
		{remote(folder + "/inside"), false, true},
		{remote("file://" + folder + "/link/../../beside"), false, true},
		{remote("/proc/self/cwd/inside"), false, true},
		{remote("inside"), false, true},
		{"[branch \"main\"]\n\tremote = inside\n", false, true},
		{remote("ext::sh -c x"), false, false},
		{remote("https://example.com") + "\tuploadpack = x\n", false, false},
		{"[core]\n\tfsmonitor = x\n", false, false},
		{"[core] fsmonitor = x\n", false, false},
		{"[core]\n\tworktree = /\n", false, false},
		{"[include]\n\tpath = x\n", false, false},
		{"[gc]\n\trecentObjectsHook = x\n", false, false},
		{"[core]\n\tbare = \\\n[advice]\n\tfsmonitor = x\n", false, false},
		{"[submodule \"a\"]\n\tupdate = !x\n", false, false},
	} {
		if own, nested := policy.plain(folder+"/.git/config", c.text), policy.plain(folder+"/a/.git/config", c.text); own != c.own || nested != c.nested {
			t.Errorf("%q: plain is %v in the folder's own repository and %v in a nested one", c.text, own, nested)
		}
	}
}

// Whatever passes as plain, git itself finds no program in.
func FuzzPlainConfig(f *testing.F) {
	for _, seed := range []string{"[core]\n\tbare = false\n", "[advice]\n\tpager = x\n", "[core]\n#\\\n[advice]\npager = x\n", "[advice]\r[core]\npager = x\n"} {
		f.Add(seed)
	}
	policy, folder := newFolder(f)
	runs := regexp.MustCompile(`(?m)^(core\.(pager|editor|fsmonitor|hookspath|sshcommand)$|alias\.|include|filter\.)`)
	f.Fuzz(func(t *testing.T, text string) {
		if !policy.plain(folder+"/.git/config", text) {
			return
		}
		git := exec.Command("git", "config", "--file", "-", "--list", "--name-only")
		git.Dir, git.Stdin, git.Env = folder, strings.NewReader(text), []string{}
		if keys, _ := git.Output(); runs.Match(keys) {
			t.Errorf("git reads %q as %s", text, keys)
		}
	})
}
