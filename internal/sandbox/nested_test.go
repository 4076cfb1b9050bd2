//go:build unix

package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSearchSeesAChangeBelowWhatItRemembers(t *testing.T) {
	folder := t.TempDir()
	deep, long := filepath.Join(folder, "a", "b"), time.Unix(1e9, 0)
	must(t, os.MkdirAll(deep, 0o755))
	must(t, os.Chtimes(deep, long, long))
	awaitStamp(deep)
	var search Search
	search.find(t.TempDir(), []string{folder}, "first")
	must(t, os.Mkdir(filepath.Join(deep, ".git"), 0o755))
	must(t, os.Chtimes(deep, long, long))
	if same, next := search.find(t.TempDir(), []string{folder}, "first"), search.find(t.TempDir(), []string{folder}, "second"); same != nil || !slices.Equal(next, []string{deep}) {
		t.Errorf("found %q on the same occasion and %q on the next", same, next)
	}
}

func TestSearchSeesWhatCameAfterTheSurvey(t *testing.T) {
	folders := []string{t.TempDir()}
	must(t, os.MkdirAll(filepath.Join(folders[0], "a", ".git"), 0o755))
	Survey(t.TempDir(), folders)
	must(t, os.MkdirAll(filepath.Join(folders[0], "b", ".git"), 0o755))
	if got := new(Search).find(t.TempDir(), folders, "turn"); len(got) != 2 {
		t.Errorf("found %q", got)
	}
}

func TestSearchTakesAFolderInsideAnotherOnce(t *testing.T) {
	outer := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(outer, "inner", "a", ".git"), 0o755))
	if got := new(Search).find(t.TempDir(), []string{outer, filepath.Join(outer, "inner")}, ""); len(got) != 1 {
		t.Errorf("found %q", got)
	}
}

func TestSearchFindsAWorktreeThatHoldsOnlyFiles(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"plain/a.txt", "deep/tree/.git"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(folder, name), nil, 0o644))
	}
	if got := new(Search).find(t.TempDir(), []string{folder}, ""); !slices.Equal(got, []string{filepath.Join(folder, "deep", "tree")}) {
		t.Errorf("found %q", got)
	}
}

func TestSearchFindsWhatANewOneDoes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		state, folders := t.TempDir(), []string{t.TempDir()}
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
			if got, want := search.find(state, folders, ""), (&survey{folders: folders}).refresh(); !slices.Equal(got, want) {
				r.Fatalf("found %q, not %q", got, want)
			}
		}
	})
}

// savedTree returns a folder that is large enough for its survey to be saved, and the file.
func savedTree(t *testing.T) (folder, file string) {
	state, folder := t.TempDir(), t.TempDir()
	for i := range quickSearch + 1 {
		must(t, os.MkdirAll(filepath.Join(folder, strconv.Itoa(i), "sub"), 0o755))
	}
	must(t, os.Mkdir(filepath.Join(folder, "0", ".git"), 0o755))
	awaitStamp(filepath.Join(folder, "0"))
	Survey(state, []string{folder})
	return folder, surveyOf(state, []string{folder}).file
}

func awaitStamp(dir string) {
	for now, _ := stampOf(dir); now == (stamp{}); now, _ = stampOf(dir) {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestALaterProcessReadsOnlyWhatHasChanged(t *testing.T) {
	folder, file := savedTree(t)
	later := &survey{folders: []string{folder}, file: file}
	if !later.isQuick() || !slices.Equal(later.refresh(), []string{filepath.Join(folder, "0")}) || later.unsaved.Load() != 0 {
		t.Errorf("found %q, and read %d directories", later.tops, later.unsaved.Load())
	}
	must(t, os.Rename(filepath.Join(folder, "0", ".git"), filepath.Join(folder, "7", "sub", ".git")))
	later = &survey{folders: []string{folder}, file: file}
	if !later.isQuick() || !slices.Equal(later.refresh(), []string{filepath.Join(folder, "7", "sub")}) || later.unsaved.Load() != 2 {
		t.Errorf("found %q, and read %d directories", later.tops, later.unsaved.Load())
	}
}

func TestTheSurveyOfAnEarlierCloneIsPassedOver(t *testing.T) {
	folder, file := savedTree(t)
	other, _ := savedTree(t)
	must(t, os.RemoveAll(folder))
	must(t, os.Rename(other, folder))
	if (&survey{folders: []string{folder}, file: file}).isQuick() {
		t.Error("a command would wait for a whole search")
	}
}

func TestSavingASurveyRemovesTheOldOnes(t *testing.T) {
	folder, file := savedTree(t)
	for name, age := range map[string]time.Duration{"-old": surveyLife + time.Hour, "-recent": surveyLife - time.Hour} {
		must(t, os.WriteFile(file+name, nil, 0o600))
		must(t, os.Chtimes(file+name, time.Time{}, time.Now().Add(-age)))
	}
	(&survey{folders: []string{folder}, file: file}).refresh()
	if left, _ := filepath.Glob(file + "*"); !slices.Equal(left, []string{file, file + "-recent"}) {
		t.Errorf("left %q", left)
	}
}

func TestADirectoryThatCouldNotBeReadIsTriedAgain(t *testing.T) {
	folder, _ := savedTree(t)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	s := &survey{folders: []string{folder}, file: filepath.Join(folder, "..", "survey")}
	before := s.refresh()
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	if after := s.refresh(); len(before) != 0 || len(after) != 1 {
		t.Errorf("found %q with no descriptor left, and then %q", before, after)
	}
}

func TestADamagedSurveyIsPassedOver(t *testing.T) {
	folder, file := savedTree(t)
	saved, err := os.ReadFile(file)
	must(t, err)
	rapid.Check(t, func(r *rapid.T) {
		at := rapid.IntRange(0, len(saved)-1).Draw(r, "at")
		flipped := slices.Clone(saved)
		flipped[at] ^= rapid.ByteMin(1).Draw(r, "bits")
		newer := bytes.Replace(saved, []byte("radian-survey 1 "), []byte("radian-survey 2 "), 1)
		must(t, os.WriteFile(file, [][]byte{saved[:at], flipped, newer}[rapid.IntRange(0, 2).Draw(r, "damage")], 0o600))
		later := &survey{folders: []string{folder}, file: file}
		if later.isQuick() || len(later.refresh()) != 1 || !later.load() {
			r.Errorf("it was used, or not replaced, and found %q", later.tops)
		}
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
