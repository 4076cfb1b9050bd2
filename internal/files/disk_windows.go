package files

import (
	"io"
	"os"
	"path/filepath"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// openRegular opens a file for reading.
func openRegular(path string) (file io.ReadCloser, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, notRegular(path, info.IsDir())
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}

func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return store.Replace(path, data, 0o666)
}

func removeFile(path string) error { return os.Remove(path) }
