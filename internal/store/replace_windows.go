package store

import (
	"bytes"
	"io/fs"

	"github.com/natefinch/atomic"
)

// Replace gives a file new content in one step, synced, and keeps its mode.
func Replace(path string, data []byte, _ fs.FileMode) error {
	return atomic.WriteFile(path, bytes.NewReader(data))
}
