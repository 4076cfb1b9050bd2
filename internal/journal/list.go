package journal

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Listing names one journal.
type Listing struct {
	Dir      string
	Modified time.Time
}

// Exists reports whether dir holds a journal.
func Exists(dir string) bool {
	_, err := os.Stat(currentPath(dir))
	return err == nil
}

// List returns the journals in root, newest first. It opens none of them. Any
// process may be writing to any journal, so only its own time can place it.
func List(root string) ([]Listing, error) {
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listings := make([]Listing, 0, len(entries))
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if info, err := os.Stat(currentPath(dir)); err == nil {
			listings = append(listings, Listing{dir, info.ModTime()})
		}
	}
	// A file's time is coarse, so names settle a tie.
	slices.SortFunc(listings, func(a, b Listing) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Dir, a.Dir)) })
	return listings, nil
}

// ReadHeader reads the first line of the open segment, and no more.
func ReadHeader(dir string) (Header, error) {
	path := currentPath(dir)
	file, err := os.Open(path)
	if err != nil {
		return Header{}, unreadable(path, err)
	}
	defer file.Close()
	line, err := bufio.NewReader(io.LimitReader(file, 64<<10)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return Header{}, unreadable(path, err)
	}
	return parseHeader(path, line)
}
