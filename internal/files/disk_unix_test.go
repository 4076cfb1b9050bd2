//go:build unix

package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// The last check of a path and its use are never one step, so the use must be
// safe by itself.
func TestTheDiskIsNeverReachedThroughALink(t *testing.T) {
	root, outside := plant(t, nil), plant(t, map[string]string{"sub/f": "secret"})
	if err := os.Symlink(outside, filepath.Join(root, "dir")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(root, "dir/sub/f")
	_, err := readDisk(path)
	for i, err := range []error{err, replaceFile(path, nil), replaceFile(filepath.Join(root, "dir/sub/new/f"), nil), removeFile(path)} {
		if err == nil {
			t.Errorf("operation %d followed the link", i)
		}
	}
	if got, _ := search(t, New(), outside, "secret", 1); got != "sub/f:1:secret" || exists(filepath.Join(outside, "sub/new")) {
		t.Fatalf("the outside was changed: %q", got)
	}
}

func TestAPipeIsNotWaitedFor(t *testing.T) {
	root := plant(t, nil)
	if err := unix.Mkfifo(filepath.Join(root, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := New().Load(t.Context(), filepath.Join(root, "pipe")); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Fatal(err)
	}
	if _, total := search(t, New(), root, "x", 1); total != 0 {
		t.Fatal(total)
	}
}
