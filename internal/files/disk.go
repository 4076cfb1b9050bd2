package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// ErrDirectory is the error for loading a directory.
var ErrDirectory = errors.New("is a directory")

// readBytes reads a regular file into buf's storage. Of one larger than MaxFile
// it reads only the start.
func readBytes(path string, buf []byte) (data []byte, size int64, err error) {
	file, size, err := openRegular(path)
	if err != nil {
		return buf, 0, err
	}
	defer file.Close()
	want := int(size)
	if size > MaxFile {
		want = sniffed
	}
	data = slices.Grow(buf[:0], want)[:want]
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // It shrank.
	}
	if size == 0 {
		// The files of /proc have content but no size.
		data, err = io.ReadAll(io.LimitReader(file, MaxFile))
		n = len(data)
	}
	return data[:n], max(size, int64(n)), err
}

func readDisk(path string) (File, error) {
	data, size, err := readBytes(path, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Path: path, Missing: true}, nil
	} else if err != nil {
		return File{}, err
	}
	format := formatOf(data)
	text := format.decode(data)
	switch {
	case size > MaxFile:
		return File{}, &NotText{Path: path, Size: size, Binary: isBinary(text), Data: data}
	case isBinary(text), format.encoding != nil && !bytes.Equal(format.encode(string(text)), data):
		return File{}, &NotText{Path: path, Size: size, Binary: true, Data: data}
	}
	return File{Path: path, Text: string(text), format: format}, nil
}

func writeDisk(file File, text string) error {
	info, err := os.Stat(file.Path)
	if err == nil && info.Mode().Perm()&0o222 == 0 {
		// Replacing by rename would go through, but someone meant it not to.
		return fmt.Errorf("%s is read-only; make it writable first", file.Path)
	}
	return replaceFile(file.Path, file.format.encode(text))
}

func notRegular(path string, isDir bool) error {
	if isDir {
		return fmt.Errorf("%s %w", path, ErrDirectory)
	}
	return fmt.Errorf("%s is not a regular file", path)
}
