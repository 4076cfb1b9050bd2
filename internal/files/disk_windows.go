package files

import (
	"io"
	"io/fs"
	"os"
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

// keepOwner has nothing to do: a replaced file inherits from its directory.
func keepOwner(string, fs.FileInfo) {}
