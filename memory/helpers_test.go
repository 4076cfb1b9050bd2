package memory

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// fresh returns a view of an empty store from an empty folder.
func fresh(t testing.TB) *View { return Open(t.TempDir()).View(t.TempDir(), Audience{}) }

func (v *View) home() string { return filepath.Dir(string(v.store.dir)) }

// elsewhere is the same view as another process would have it.
func (v *View) elsewhere() *View { return Open(v.home()).View(v.dir, v.audience) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(err error) { must(0, err) }

func wantError(t testing.TB, err error, code event.Code, text string) {
	t.Helper()
	if err == nil || event.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v (%s), want %s with %q", err, event.CodeOf(err), code, text)
	}
}

func contents(v *View) (texts []string) {
	for _, r := range must(v.List(Filter{})) {
		texts = append(texts, r.Content)
	}
	return texts
}

func target(r Record) Target { return Target{ID: r.ID, Revision: r.Revision} }

// onDisk lists the files under the view's home that hold text.
func onDisk(v *View, text string) (paths []string) {
	check(filepath.WalkDir(v.home(), func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(string(must(os.ReadFile(path))), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func purge(v *View, scope Scope) int {
	records, _, err := v.Purge(scope)
	return must(records, err)
}
