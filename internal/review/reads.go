package review

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const (
	// maxRemembered bounds the text that Reads holds in memory.
	maxRemembered = 4 << 20
	// readsHeader opens the file of reads. Each further line has the SHA-256 of a
	// text, its quoted path and, if a subagent read it, that one's id.
	readsHeader = "radian-reads %d\n"
	readsFormat = 1
)

// Reads remembers what each of a session's models last saw of each file. The
// text is held in memory; its sum outlasts a restart.
type Reads struct {
	archive archive
	session string

	mu    sync.Mutex
	texts map[reading]string
	size  int
	// usable is true once the file is known to be in our format.
	usable bool
}

type reading struct{ reader, path string }

func readsPath(a archive) string { return filepath.Join(string(a), "reads") }

// NewReads returns the reads of the session whose directory is store.
func NewReads(store string) *Reads {
	return &Reads{archive: archiveIn(store), session: filepath.Base(store), texts: map[reading]string{}}
}

// Note records the text that a reader now knows a file to have.
func (r *Reads) Note(reader, path, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key, text := reading{reader, path}, files.LF(text)
	old, ok := r.texts[key]
	if ok && old == text {
		return
	}
	if r.size += len(text) - len(old); r.size > maxRemembered {
		clear(r.texts)
		r.size = len(text)
	}
	r.texts[key] = text
	// A read must work on a full disk. The write that would rely on this line
	// cannot be checkpointed there, and so is refused.
	_ = r.append(string(idOf(text)) + r.suffix(key))
}

// suffix ends the lines about a reading. It names no reader for the session's
// own model, whose reads a fork inherits.
func (r *Reads) suffix(key reading) string {
	if key.reader == r.session {
		return fmt.Sprintf(" %q\n", key.path)
	}
	return fmt.Sprintf(" %q %s\n", key.path, key.reader)
}

// Forget drops all that was read, for a model whose memory has been cut short.
func (r *Reads) Forget() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.texts)
	r.size, r.usable = 0, false
	return os.RemoveAll(readsPath(r.archive))
}

func (r *Reads) append(line string) error {
	if !r.usable {
		if data, err := r.stored(); err != nil {
			return err
		} else if len(data) == 0 {
			line = fmt.Sprintf(readsHeader, readsFormat) + line
		} else if data[len(data)-1] != '\n' {
			line = "\n" + line
		}
		if err := os.MkdirAll(string(r.archive), 0o700); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(readsPath(r.archive), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(line)
	r.usable = err == nil
	return err
}

func (r *Reads) stored() ([]byte, error) {
	data, err := os.ReadFile(readsPath(r.archive))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	version := 0
	_, _ = fmt.Fscanf(bytes.NewReader(data), readsHeader, &version) // Without a header it stays 0.
	return data, store.CheckVersion(readsPath(r.archive), version, readsFormat)
}

// A Memory is what a reader knows of a file.
type Memory struct {
	// Read is false if it has never seen the file.
	Read bool
	// Stale is true if the file differs from what it saw.
	Stale bool
	// Text is what it saw, with LF line ends. It is lost if the file is stale and
	// was read long ago.
	Text string
	Lost bool
}

// Recall compares a file with what a reader last saw of it.
func (r *Reads) Recall(reader string, file files.File) (Memory, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key, now := reading{reader, file.Path}, files.LF(file.Text)
	if text, ok := r.texts[key]; ok {
		return Memory{Read: true, Stale: text != now, Text: text}, nil
	}
	data, err := r.stored()
	last := bytes.LastIndex(data, []byte(r.suffix(key)))
	if last < 0 || bytes.HasSuffix(data[:last], []byte(idOf(now))) {
		return Memory{Read: last >= 0, Text: now}, err
	}
	return Memory{Read: true, Stale: true, Lost: true}, err
}
