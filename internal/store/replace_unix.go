//go:build !windows

package store

import (
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replace gives a file new content in one step, synced, and keeps its mode. A
// new file gets mode less the umask.
func Replace(path string, data []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(filepath.Dir(path)))
}
