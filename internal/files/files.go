// Package files is the one way to the user's files: the editor's open buffers
// laid over the disk. It reads, changes, walks and searches them, and keeps
// each file's encoding, line ends and mode. It knows nothing of tools, approval
// or LSP messages.
//
// Every path that it takes or gives is absolute with its symlinks resolved (see
// [Resolve]), or else starts with the prefix of a mount.
package files

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// MaxFile is the size of the largest file that is loaded whole, and so of the
// largest that can be changed. Larger ones are read and searched as streams.
const MaxFile = 32 << 20

// FS is a process's view of its files. It is safe for concurrent use.
type FS struct {
	mu        sync.Mutex
	editor    Editor
	host      Host
	documents map[string]*document // by the editor's name for each
	clock     uint64               // counts changes to documents
	mounts    map[string]fs.FS

	locks sync.Map // of *sync.Mutex, by path
	index index
}

// New returns a view of the disk alone, until an editor opens documents in it.
func New() *FS {
	return &FS{documents: map[string]*document{}, mounts: map[string]fs.FS{}}
}

// A File is the text of one path at one moment.
type File struct {
	Path string
	// Text is UTF-8 with no byte order mark. Line ends are as stored, and so are
	// the bytes of a legacy encoding.
	Text string
	// Missing is true if there is no such file yet.
	Missing bool
	// Unsaved is true if Text holds changes by the user that the disk lacks.
	Unsaved bool

	format format
	// open is the version of the buffer that Text comes from, if it does.
	open *Document
	// hosted is true if Text comes from the Host.
	hosted bool
}

// Load returns a file as the user sees it. The error is a [*NotText] if it is
// binary, or larger than [MaxFile].
func (f *FS) Load(ctx context.Context, path string) (File, error) {
	if mount, name, ok := f.mounted(path); ok {
		return readMounted(mount, name, path)
	}
	disk, err := readDisk(path)
	if file, ok := f.overlay(path, disk, err); ok {
		return file, nil
	}
	if host := f.currentHost(); host != nil && err == nil {
		return fromHost(ctx, host, disk), nil
	}
	return disk, err
}

// Lock keeps the process's other writers away from a path between a Load and
// the Write that builds on it.
func (f *FS) Lock(path string) (unlock func()) {
	value, _ := f.locks.LoadOrStore(fold(path), new(sync.Mutex))
	lock := value.(*sync.Mutex)
	lock.Lock()
	return lock.Unlock
}

// Mount serves fsys, read-only, at the paths that start with prefix, such as
// "radian:docs/".
func (f *FS) Mount(prefix string, fsys fs.FS) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.mounts[strings.TrimSuffix(prefix, "/")] = fsys
}

// Mounted reports whether a mount serves the path.
func (f *FS) Mounted(path string) bool {
	_, _, ok := f.mounted(path)
	return ok
}

func (f *FS) mounted(path string) (mount fs.FS, name string, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for prefix, mount := range f.mounts {
		if rest, ok := strings.CutPrefix(path, prefix); ok && (rest == "" || rest[0] == '/') {
			if name = strings.Trim(rest, "/"); name == "" {
				name = "."
			}
			return mount, name, true
		}
	}
	return nil, "", false
}

func readMounted(mount fs.FS, name, path string) (File, error) {
	if info, err := fs.Stat(mount, name); err != nil {
		return File{Path: path, Missing: true}, nil
	} else if info.IsDir() {
		return File{}, notRegular(path, true)
	}
	data, err := fs.ReadFile(mount, name)
	return File{Path: path, Text: string(data)}, err
}

// Stream reads a file on disk as text, however large it is.
func Stream(path string) (io.ReadCloser, error) {
	file, _, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{decodeStream(file), file}, nil
}
