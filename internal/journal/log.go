package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Log is a journal that this process holds for writing. Sync may be called
// from any goroutine, and the other methods from one.
type Log[R any] struct {
	Header Header
	dir    string
	lock   *flock.Flock
	size   int64
	// ragged is true while a failed write may have left bytes beyond size.
	ragged bool

	// syncing keeps file from being replaced under a Sync.
	syncing sync.Mutex
	file    *os.File
	// named is true once the file's directory entry has been synced.
	named bool
}

// Create starts a journal in dir with its first records. If it fails, nothing is left.
func Create[R any](dir string, header Header, records ...R) (*Log[R], error) {
	header.Segment = 1
	data, err := encodeSegment(header, records)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, unwritable(err)
	}
	lock, err := hold(dir)
	if err != nil {
		return nil, err
	}
	l := &Log[R]{Header: header, dir: dir, lock: lock}
	if l.file, err = os.OpenFile(currentPath(dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return nil, errors.Join(unwritable(err), lock.Close())
	}
	if err := l.write(data); err != nil {
		return nil, errors.Join(err, l.file.Close(), lock.Close(), os.Remove(currentPath(dir)))
	}
	return l, nil
}

// Open takes the lock of an existing journal and reads its open segment.
func Open[R any](dir string) (*Log[R], Segment[R], error) {
	lock, err := hold(dir)
	if err != nil {
		return nil, Segment[R]{}, err
	}
	segment, err := ReadCurrent[R](dir)
	if err != nil {
		return nil, segment, errors.Join(err, lock.Close())
	}
	l := &Log[R]{Header: segment.Header, dir: dir, lock: lock, size: segment.size, ragged: segment.Torn}
	if l.file, err = os.OpenFile(currentPath(dir), os.O_WRONLY, 0); err != nil {
		return nil, segment, errors.Join(unwritable(err), lock.Close())
	}
	return l, segment, nil
}

// hold takes the journal's lock, which the system frees when a process dies.
func hold(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, "lock"))
	holder := filepath.Join(dir, "holder")
	switch held, err := lock.TryLock(); {
	case err != nil:
		return nil, unwritable(err)
	case !held:
		id := filepath.Base(dir)
		process, _ := os.ReadFile(holder)
		return nil, event.Errorf(event.CodeLocked,
			"session %s is open in another window (process %s); close it there, or fork it with /resume %s --fork", id, process, id)
	}
	// The holder's name only serves the message above.
	_ = os.WriteFile(holder, []byte(strconv.Itoa(os.Getpid())), 0o600)
	return lock, nil
}

func unwritable(err error) error { return fmt.Errorf("cannot write the session's journal: %w", err) }

// Append writes the records. If it fails, none of them is in the journal.
func (l *Log[R]) Append(records ...R) error {
	data, err := encode(records...)
	if err != nil {
		return err
	}
	return l.write(data)
}

func (l *Log[R]) write(data []byte) error {
	if err := l.trim(); err != nil {
		return unwritable(err)
	}
	if _, err := l.file.WriteAt(data, l.size); err != nil {
		l.ragged = true
		return unwritable(errors.Join(err, l.trim()))
	}
	l.size += int64(len(data))
	return nil
}

func (l *Log[R]) trim() (err error) {
	if l.ragged {
		err = l.file.Truncate(l.size)
		l.ragged = err != nil
	}
	return err
}

// Sync returns once all that was appended would survive a loss of power.
func (l *Log[R]) Sync() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if err := l.file.Sync(); err != nil {
		return unwritable(err)
	}
	if !l.named {
		syncDir(l.dir)
		syncDir(filepath.Dir(l.dir))
		l.named = true
	}
	return nil
}

// syncDir does its best: Windows and some file systems cannot sync a directory.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// Rotate closes the open segment and starts the next with a snapshot. A crash
// at any point leaves either the old segment open or the new one.
func (l *Log[R]) Rotate(snapshot R) error {
	next := l.Header
	next.Segment++
	data, err := encodeSegment(next, []R{snapshot})
	if err != nil {
		return err
	}
	if err := errors.Join(l.trim(), l.Sync()); err != nil {
		return err
	}
	closed := closedPath(l.dir, l.Header.Segment)
	_ = os.Remove(closed) // left by a rotation that did not finish
	if err := share(currentPath(l.dir), closed); err != nil {
		return unwritable(err)
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()
	// Windows cannot replace a file that is open.
	_ = l.file.Close()
	if err = store.Replace(currentPath(l.dir), data, 0o600); err == nil {
		l.Header, l.size, l.named = next, int64(len(data)), false
	}
	file, reopening := os.OpenFile(currentPath(l.dir), os.O_WRONLY, 0)
	l.file = file
	if err := errors.Join(err, reopening); err != nil {
		return unwritable(err)
	}
	return nil
}

// share gives a file a second name, or copies it where there are no hard links.
func share(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return store.Replace(to, data, 0o600)
}

// Close syncs the journal and frees it for other processes.
func (l *Log[R]) Close() error {
	return errors.Join(l.Sync(), l.file.Close(), l.lock.Close())
}

// Fork makes a journal in dir whose open segment is this one, and which shares
// the parent's segments before it.
func Fork[R any](parent, dir string, segment Segment[R]) error {
	data, err := encodeSegment(segment.Header, segment.Records)
	if err != nil {
		return err
	}
	err = os.MkdirAll(dir, 0o700)
	for n := 1; n < segment.Segment && err == nil; n++ {
		err = share(closedPath(parent, n), closedPath(dir, n))
	}
	if err == nil {
		err = store.Replace(currentPath(dir), data, 0o600)
	}
	if err != nil {
		return errors.Join(unwritable(err), os.RemoveAll(dir))
	}
	// Until it is used, a fork lists behind its parent, which stays the one to continue.
	if info, err := os.Stat(currentPath(parent)); err == nil {
		_ = os.Chtimes(currentPath(dir), time.Time{}, info.ModTime().Add(-time.Millisecond))
	}
	return nil
}

// Delete removes a journal that no process holds, with all else in its directory.
func Delete(dir string) error {
	lock, err := hold(dir)
	if err != nil {
		return err
	}
	// With the open segment gone the session no longer exists, so the lock can go too.
	if err := errors.Join(os.Remove(currentPath(dir)), lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(dir)
}
