package room

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const (
	logVersion = 1
	// readSize bounds what one reader holds at a time.
	readSize = 256 << 10
)

// A Log is the room's messages: a file of JSON lines behind a version line.
// Memory holds only where each line ends, and readers get the stored bytes, so
// a delivery costs the same however long the log and however many the readers.
type Log struct {
	file *os.File

	mu sync.RWMutex
	// ends[n] is the offset after message n, and ends[0] that after the version.
	ends []int64
	// grown is closed, and replaced, at each append.
	grown chan struct{}
}

// openLog shows every stored message to visit. The caller holds the room's lock.
func openLog(path string, visit func(Message)) (*Log, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := store.Write(path, fmt.Appendf(nil, "{\"version\":%d}\n", logVersion)); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	l := &Log{file: file, grown: make(chan struct{})}
	if err := l.index(visit); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *Log) index(visit func(Message)) error {
	lines := bufio.NewReaderSize(l.file, readSize)
	line, _ := lines.ReadBytes('\n')
	var header struct {
		Version int `json:"version"`
	}
	if bytes.HasSuffix(line, []byte("\n")) {
		_ = json.Unmarshal(line, &header) // one that cannot be read names no version
	}
	if err := store.CheckVersion(l.file.Name(), header.Version, logVersion); err != nil {
		return err
	}
	for end := int64(len(line)); ; end += int64(len(line)) {
		l.ends = append(l.ends, end)
		var err error
		if line, err = lines.ReadBytes('\n'); errors.Is(err, io.EOF) {
			// A line is written with its break, so one without it was never acknowledged.
			return l.file.Truncate(end)
		} else if err != nil {
			return err
		}
		var m Message
		if err = json.Unmarshal(line, &m); err == nil && m.Seq != len(l.ends) {
			err = fmt.Errorf("it should hold message %d", len(l.ends))
		}
		if err != nil {
			return event.Errorf(event.CodeDamaged, "%s is damaged at line %d and was left as it is; mend that line: %v", l.file.Name(), len(l.ends)+1, err)
		}
		visit(m)
	}
}

// append numbers the message, and returns once it would survive a loss of
// power. No reader sees it sooner. One goroutine appends at a time.
func (l *Log) append(m *Message) error {
	m.Seq = len(l.ends)
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	end := l.ends[m.Seq-1]
	if _, err = l.file.WriteAt(line, end); err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		return fmt.Errorf("cannot store the message: %w", errors.Join(err, l.file.Truncate(end)))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ends = append(l.ends, end+int64(len(line)))
	close(l.grown)
	l.grown = make(chan struct{})
	return nil
}

// Last returns the newest message's seq, and a channel that is closed once there is a newer one.
func (l *Log) Last() (seq int, grown <-chan struct{}) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.ends) - 1, l.grown
}

// Read visits the JSON of each message after one seq, up to and including another.
func (l *Log) Read(after, last int, visit func(line []byte) error) error {
	l.mu.RLock()
	ends := l.ends[:min(last+1, len(l.ends))]
	l.mu.RUnlock()
	for after < len(ends)-1 {
		upTo := after + 1
		for upTo+1 < len(ends) && ends[upTo+1]-ends[after] <= readSize {
			upTo++
		}
		data := make([]byte, ends[upTo]-ends[after])
		if _, err := l.file.ReadAt(data, ends[after]); err != nil {
			return fmt.Errorf("cannot read the room's messages: %w", err)
		}
		for line := range bytes.Lines(data) {
			if err := visit(bytes.TrimSpace(line)); err != nil {
				return err
			}
		}
		after = upTo
	}
	return nil
}
