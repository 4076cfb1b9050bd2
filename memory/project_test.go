package memory

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func git(dir string, args ...string) string {
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
	return strings.TrimSpace(string(must(cmd.Output())))
}

// at is the view from a folder below v's, which it makes.
func (v *View) at(path string) *View {
	check(os.MkdirAll(filepath.Join(v.dir, path), 0o700))
	return v.store.View(filepath.Join(v.dir, path), Audience{})
}

func wantContents(t *testing.T, v *View, want ...string) {
	t.Helper()
	if got := contents(v); !slices.Equal(got, want) {
		t.Errorf("%s has %q, want %q", v.dir, got, want)
	}
}

func TestAFolderUsesTheNearestProjectInItsRepository(t *testing.T) {
	top := fresh(t)
	must(top.Add(Draft{Content: "above the repository"}))
	repo := top.at("repo")
	git(repo.dir, "init")
	git(repo.dir, "commit", "--allow-empty", "-m", "first")
	git(repo.dir, "worktree", "add", "../tree")
	wantContents(t, repo)
	wantContents(t, top.at("plain"))

	must(repo.Add(Draft{Content: "root"}))
	must(top.at("tree/web/src").Add(Draft{Content: "from below"}))
	wantContents(t, repo, "root", "from below")

	if _, created, err := repo.at("web").Register(); !created || err != nil {
		t.Fatal(created, err)
	}
	must(top.at("tree/web/src").Add(Draft{Content: "web"}))
	wantContents(t, repo.at("web"), "web")
	wantContents(t, top.at("tree/api"), "root", "from below")

	common := must(filepath.EvalSymlinks(git(top.at("tree").dir, "rev-parse", "--path-format=absolute", "--git-common-dir")))
	if place := must(top.at("tree/web/src").Place()); place.Key != "git:"+common+"//web/src" || place.Registered || len(place.Projects) != 3 {
		t.Errorf("place: %+v", place)
	}
}

func TestMemorySurvivesASymlinkAndGitInit(t *testing.T) {
	top := fresh(t)
	must(top.at("real").Add(Draft{Content: "mine"}))
	check(os.Symlink("real", filepath.Join(top.dir, "link")))
	wantContents(t, top.at("link"), "mine")
	git(top.at("real").dir, "init")
	wantContents(t, top.at("real"), "mine")
}

// C03
func TestFoldersWithLikeNamesStayApart(t *testing.T) {
	names := []string{"a/b-c", "a/b/c", "a/b_c", "a-b/c", "项目甲", "项目乙"}
	for _, inGit := range []bool{false, true} {
		top := fresh(t)
		if inGit {
			git(top.dir, "init")
		}
		for _, name := range names {
			must(top.at(name).Add(Draft{Content: name}))
		}
		for _, name := range names {
			wantContents(t, top.at(name).elsewhere(), name)
		}
	}
}

func TestRelinkMendsAMovedFolder(t *testing.T) {
	top := fresh(t)
	r := must(top.at("old").Add(Draft{Content: "mine"}))
	check(os.Rename(filepath.Join(top.dir, "old"), filepath.Join(top.dir, "new")))
	moved := top.at("new")
	stray := must(moved.Add(Draft{Content: "stray"}))
	if before := must(moved.Relink(r.Project)); before != stray.Project {
		t.Errorf("the folder was in %s, not %q", stray.Project, before)
	}
	wantContents(t, moved, "mine")
	must(moved.Merge(r.Project, stray.Project))
	wantContents(t, moved, "mine", "stray")
}
