package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
)

const (
	// excerpt is how many bytes of a long line a match shows.
	excerpt = 240
	// chunk is how much of a file over MaxFile is searched at a time. A longer
	// line is searched in pieces.
	chunk = 4 << 20
)

// A Match is a line that a search found.
type Match struct {
	Path string
	// Line counts from 1.
	Line int
	// Text is the line or, if that is long, the part around the match.
	Text string
}

// Search returns the first matches in a tree in the order of their paths, and
// how many there are in all. It passes over binary files and symlinks.
func (f *FS) Search(ctx context.Context, tree Tree, pattern *Pattern, limit int) (matches []Match, total int, err error) {
	first := top[Match]{limit: limit, compare: func(a, b Match) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line)
	}}
	open, mounted := f.openPaths(), f.Mounted(tree.Root)
	searchers := sync.Pool{New: func() any { return &searcher{pattern: pattern, limit: limit} }}
	err = f.Walk(ctx, tree, func(path string) {
		s := searchers.Get().(*searcher)
		defer searchers.Put(s)
		s.path, s.matches, s.count = path, s.matches[:0], 0
		if _, covered := slices.BinarySearch(open, path); !covered && !mounted {
			s.searchDisk(ctx)
		} else if file, err := f.Load(ctx, path); err == nil {
			s.search([]byte(file.Text), 0)
		}
		if s.count > 0 {
			first.add(s.count, s.matches...)
		}
	})
	return first.sorted(), first.total, err
}

// A searcher goes through one file after another, with the same storage.
type searcher struct {
	pattern       *Pattern
	limit         int
	data, scratch []byte

	path    string
	matches []Match
	count   int
}

func (s *searcher) searchDisk(ctx context.Context) {
	data, size, err := readBytes(s.path, s.data)
	if s.data = data; err != nil {
		return
	}
	switch text := formatOf(data).decode(data); {
	case isBinary(text):
	case size > MaxFile:
		s.searchStream(ctx)
	default:
		s.search(text, 0)
	}
}

func (s *searcher) searchStream(ctx context.Context) {
	stream, err := Stream(s.path)
	if err != nil {
		return
	}
	defer stream.Close()
	reader := bufio.NewReaderSize(stream, chunk)
	for line := 0; err == nil && ctx.Err() == nil; {
		var text []byte
		text, err = reader.Peek(chunk)
		if end := bytes.LastIndexByte(text, '\n'); end >= 0 && err == nil {
			text = text[:end+1]
		}
		s.search(text, line)
		line += bytes.Count(text, []byte("\n"))
		_, _ = reader.Discard(len(text)) // It was peeked at, so it is there.
	}
}

// search looks through text, which follows some lines of the file.
func (s *searcher) search(text []byte, after int) {
	s.pattern.each(text, &s.scratch, func(index int, line []byte) {
		if s.count++; s.count <= s.limit {
			s.matches = append(s.matches, Match{s.path, after + index + 1, s.excerpt(line)})
		}
	})
}

func (s *searcher) excerpt(line []byte) string {
	if len(line) <= excerpt {
		return strings.ToValidUTF8(string(line), "\uFFFD")
	}
	// Half a key could no longer be recognised.
	line = []byte(s.pattern.Mask.Hide(string(line)))
	start := 0
	if match := s.pattern.expression.FindIndex(line); match != nil {
		start = max(0, match[0]-excerpt/4)
	}
	end := min(len(line), start+excerpt)
	text := strings.ToValidUTF8(string(line[start:end]), "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
