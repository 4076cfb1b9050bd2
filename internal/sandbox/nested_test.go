//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSearchSeesAChangeBelowWhatItRemembers(t *testing.T) {
	folder := t.TempDir()
	deep, long := filepath.Join(folder, "a", "b"), time.Unix(1e9, 0)
	must(t, os.MkdirAll(deep, 0o755))
	must(t, os.Chtimes(deep, long, long))
	for now := (stamp{}); now == (stamp{}); now, _ = stampOf(deep) {
		time.Sleep(10 * time.Millisecond)
	}
	var search Search
	search.find([]string{folder}, "first")
	must(t, os.Mkdir(filepath.Join(deep, ".git"), 0o755))
	must(t, os.Chtimes(deep, long, long))
	if same, next := search.find([]string{folder}, "first"), search.find([]string{folder}, "second"); same != nil || !slices.Equal(next, []string{deep}) {
		t.Errorf("found %q on the same occasion and %q on the next", same, next)
	}
}

func TestSearchSeesWhatCameAfterTheSurvey(t *testing.T) {
	folders := []string{t.TempDir()}
	must(t, os.MkdirAll(filepath.Join(folders[0], "a", ".git"), 0o755))
	Survey(folders)
	must(t, os.MkdirAll(filepath.Join(folders[0], "b", ".git"), 0o755))
	if got := new(Search).find(folders, "turn"); len(got) != 2 {
		t.Errorf("found %q", got)
	}
}

func TestSearchTakesAFolderInsideAnotherOnce(t *testing.T) {
	outer := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(outer, "inner", "a", ".git"), 0o755))
	if got := new(Search).find([]string{outer, filepath.Join(outer, "inner")}, ""); len(got) != 1 {
		t.Errorf("found %q", got)
	}
}

func TestSearchFindsAWorktreeThatHoldsOnlyFiles(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"plain/a.txt", "deep/tree/.git"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), nil, 0o644))
	}
	if got := new(Search).find([]string{folder}, ""); !slices.Equal(got, []string{filepath.Join(folder, "deep", "tree")}) {
		t.Errorf("found %q", got)
	}
}

func TestSearchFindsWhatANewOneDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		folders := []string{t.TempDir()}
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", ".git", "build"}), 1, 3)
		path := func() string { return filepath.Join(folders[0], filepath.Join(names.Draw(r, "path")...)) }
		var search Search
		for range 8 {
			switch rapid.IntRange(0, 3).Draw(r, "change") {
			case 0:
				_ = os.RemoveAll(path())
			case 1:
				_ = os.Rename(path(), path())
			default:
				_ = os.MkdirAll(path(), 0o755)
			}
			if got, want := search.find(folders, ""), (&survey{folders: folders}).refresh(); !slices.Equal(got, want) {
				r.Fatalf("found %q, not %q", got, want)
			}
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
