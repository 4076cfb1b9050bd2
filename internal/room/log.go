package room

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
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
	// recent is how many of the newest messages are read on opening, and how many keys are kept.
	recent = 10_000
)

// A Log is the room's messages: a file of JSON lines behind a version line.
// Memory holds only where each recent line ends, and readers get the stored
// bytes, so a delivery costs the same however long the log and however many the
// readers. Older lines are found by bisection, and checked when they are read.
type Log struct {
	file *os.File
	// start is the offset after the version, and older counts the messages that opening passed over.
	start int64
	older int

	mu sync.RWMutex
	// ends[n] is the offset after message older+n.
	ends []int64
	// grown is closed, and replaced, at each append.
	grown chan struct{}
}

// openLog shows the recent messages to visit. The caller holds the room's lock.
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
	line, _ := l.linesFrom(0).ReadBytes('\n')
	var header struct {
		Version int `json:"version"`
	}
	if bytes.HasSuffix(line, []byte("\n")) {
		_ = json.Unmarshal(line, &header) // one that cannot be read names no version
	}
	if err := store.CheckVersion(l.file.Name(), header.Version, logVersion); err != nil {
		return err
	}
	size, err := l.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	l.start = int64(len(line))
	last, _ := l.find(int(size), size) // there are fewer messages than bytes
	var end int64
	l.older, end = l.find(last-recent, size)
	l.ends = []int64{end}
	err = l.scan(l.older, end, math.MaxInt, func(m Message, line []byte) error {
		end += int64(len(line))
		l.ends = append(l.ends, end)
		visit(m)
		return nil
	})
	if errors.Is(err, io.EOF) {
		// A line is written with its break, so one without it was never acknowledged.
		return l.file.Truncate(end)
	}
	return err
}

func (l *Log) linesFrom(offset int64) *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(l.file, offset, math.MaxInt64-offset))
}

// find returns the newest message up to the one wanted, within size bytes, and the offset
// after it. If a line on the way is damaged it stops short, so that a scan meets the damage.
func (l *Log) find(wanted int, size int64) (seq int, end int64) {
	for end = l.start; end < size; {
		middle := end + (size-end)/2
		lines := l.linesFrom(middle - 1)
		rest, _ := lines.ReadBytes('\n')
		var m Message
		if line, err := lines.ReadBytes('\n'); err == nil && json.Unmarshal(line, &m) == nil && seq < m.Seq && m.Seq <= wanted {
			seq, end = m.Seq, middle-1+int64(len(rest)+len(line))
		} else {
			size = middle
		}
	}
	return seq, end
}

// scan checks and visits the messages after one, which ends at an offset, up to and including another.
func (l *Log) scan(seq int, end int64, last int, visit func(m Message, line []byte) error) error {
	for lines := l.linesFrom(end); seq < last; seq++ {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return unreadable(err)
		}
		var m Message
		if err = json.Unmarshal(line, &m); err == nil && m.Seq != seq+1 {
			err = fmt.Errorf("it should hold message %d", seq+1)
		}
		if err != nil {
			return event.Errorf(event.CodeDamaged, "%s is damaged at line %d and was left as it is; mend that line: %v", l.file.Name(), seq+2, err)
		}
		if err := visit(m, line); err != nil {
			return err
		}
	}
	return nil
}

func unreadable(err error) error { return fmt.Errorf("cannot read the room's messages: %w", err) }

// append numbers the message, and returns once it would survive a loss of
// power. No reader sees it sooner. One goroutine appends at a time.
func (l *Log) append(m *Message) error {
	m.Seq = l.older + len(l.ends)
	line, err := json.Marshal(m)
	if err != nil {
		return err
	}
	line = append(line, '\n')
	end := l.ends[len(l.ends)-1]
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
	return l.older + len(l.ends) - 1, l.grown
}

// Read visits the JSON of each message after one seq, up to and including another.
func (l *Log) Read(after, last int, visit func(line []byte) error) error {
	l.mu.RLock()
	ends := l.ends
	l.mu.RUnlock()
	if upTo := min(last, l.older); after < upTo {
		seq, end := l.find(after, ends[0])
		err := l.scan(seq, end, upTo, func(m Message, line []byte) error {
			if m.Seq <= after {
				return nil
			}
			return visit(bytes.TrimSpace(line))
		})
		if err != nil {
			return err
		}
	}
	return l.readChecked(ends[:min(max(0, last-l.older+1), len(ends))], max(0, after-l.older), visit)
}

// readChecked visits the lines from ends[after] to the last of the ends.
func (l *Log) readChecked(ends []int64, after int, visit func(line []byte) error) error {
	for after < len(ends)-1 {
		upTo := after + 1
		for upTo+1 < len(ends) && ends[upTo+1]-ends[after] <= readSize {
			upTo++
		}
		data := make([]byte, ends[upTo]-ends[after])
		if _, err := l.file.ReadAt(data, ends[after]); err != nil {
			return unreadable(err)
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
