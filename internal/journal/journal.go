// Package journal stores a session as an append-only log of JSON lines. It owns
// the files, their lock and their repair, and knows nothing of what a record says.
//
// A journal is a directory. current.jsonl is the open segment, and 1.jsonl,
// 2.jsonl and so on are the closed ones, which never change and which forks share
// as hard links. The first line of each is a [Header].
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// Version is the format of a journal, its records included.
const Version = 1

// A Header opens each segment.
type Header struct {
	Version int       `json:"version"`
	Segment int       `json:"segment"`
	Folder  string    `json:"folder"`
	Title   string    `json:"title"`
	Created time.Time `json:"created"`
	// Parent is the session that this one was forked from.
	Parent string `json:"parent,omitzero"`
}

// A Segment is the content of one file.
type Segment[R any] struct {
	Header
	Records []R
	// Torn is true if an unfinished last line was left out.
	Torn bool
	// size is the length of the whole lines.
	size int64
	path string
}

// Damaged is the error for a record, from 0, that makes no sense to its reader.
func (s Segment[R]) Damaged(record int, cause error) error { return damaged(s.path, record+2, cause) }

func currentPath(dir string) string { return filepath.Join(dir, "current.jsonl") }

func closedPath(dir string, segment int) string {
	return filepath.Join(dir, strconv.Itoa(segment)+".jsonl")
}

// ReadCurrent reads the open segment, without taking the lock.
func ReadCurrent[R any](dir string) (Segment[R], error) { return read[R](currentPath(dir), nil) }

// ReadClosed reads a closed segment. They count from 1.
func ReadClosed[R any](dir string, segment int) (Segment[R], error) {
	return read[R](closedPath(dir, segment), nil)
}

// Scan visits the records of every segment, newest segment first, until visit
// returns false. It decodes only the lines that wanted accepts.
func Scan[R any](dir string, wanted func(line []byte) bool, visit func(R) bool) error {
	segment, err := read[R](currentPath(dir), wanted)
	for err == nil {
		for _, record := range segment.Records {
			if !visit(record) {
				return nil
			}
		}
		if segment.Segment <= 1 {
			return nil
		}
		segment, err = read[R](closedPath(dir, segment.Segment-1), wanted)
	}
	return err
}

func read[R any](path string, wanted func([]byte) bool) (segment Segment[R], err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return segment, unreadable(path, err)
	}
	// A record is written together with its line break, so one without it was
	// never acknowledged.
	whole := data[:bytes.LastIndexByte(data, '\n')+1]
	segment.path, segment.size, segment.Torn = path, int64(len(whole)), len(whole) < len(data)

	first, rest, _ := bytes.Cut(whole, []byte("\n"))
	if segment.Header, err = parseHeader(path, first); err != nil {
		return segment, err
	}
	number := 1
	for line := range bytes.Lines(rest) {
		number++
		if wanted == nil || wanted(line) {
			var record R
			if err := json.Unmarshal(line, &record); err != nil {
				return segment, damaged(path, number, err)
			}
			segment.Records = append(segment.Records, record)
		}
	}
	return segment, nil
}

func parseHeader(path string, line []byte) (header Header, err error) {
	err = json.Unmarshal(line, &header)
	// The version comes first, so it is known even if a later field has changed shape.
	if err != nil && header.Version <= Version {
		return header, damaged(path, 1, err)
	}
	return header, store.CheckVersion(path, header.Version, Version)
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return event.Errorf(event.CodeNotFound, "the journal %s does not exist", path)
	}
	return fmt.Errorf("cannot read the journal: %w", err)
}

func damaged(path string, line int, cause error) error {
	return event.Errorf(event.CodeDamaged,
		"the journal %s is damaged at line %d and was left as it is; mend that line, or cut the file off before it, or start a new session: %v",
		path, line, cause)
}

// encode returns one line for each value.
func encode[R any](values ...R) ([]byte, error) {
	var lines bytes.Buffer
	for i := range values {
		if err := json.MarshalWrite(&lines, &values[i], jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
		lines.WriteByte('\n')
	}
	return lines.Bytes(), nil
}

func encodeSegment[R any](header Header, records []R) ([]byte, error) {
	header.Version = Version
	first, err := encode(header)
	if err != nil {
		return nil, err
	}
	rest, err := encode(records...)
	return append(first, rest...), err
}
