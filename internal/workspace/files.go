package workspace

import (
	"os"
	"path/filepath"
)

// forkCheckpoints gives a fork its own copy of the checkpoints.
func forkCheckpoints(from, to string) error {
	source := filepath.Join(from, "checkpoints")
	if _, err := os.Stat(source); err != nil {
		return nil
	}
	return os.CopyFS(filepath.Join(to, "checkpoints"), os.DirFS(source))
}
