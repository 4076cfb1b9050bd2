package tool

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Of long output the model gets this much from each end. Failures and
	// summaries come last, so the tail is the larger.
	outputHead = 10 << 10
	outputTail = 20 << 10
	// maxSavedOutput keeps an endless writer from filling the disk.
	maxSavedOutput = 256 << 20
	// maxLiveOutput is how much of a running command the user is shown.
	maxLiveOutput = 256 << 10
)

func outputDir(store string) string { return filepath.Join(store, "output") }

// A capture holds the two ends of a stream, in constant memory. Once they are
// not all of it, the whole goes to a file. Its writes never fail.
type capture struct {
	dir string

	mu         sync.Mutex
	head, tail []byte
	unread     int64 // bytes written since the last take
	total      int64
	file       *os.File
	fileErr    error
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unread+int64(len(p)) > outputHead+outputTail {
		c.openFile()
	}
	if room := maxSavedOutput - c.total; c.file != nil && c.fileErr == nil && room > 0 {
		_, c.fileErr = c.file.Write(p[:min(int64(len(p)), room)])
	}
	c.unread += int64(len(p))
	c.total += int64(len(p))

	n := min(len(p), outputHead-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, lastBytes(p[n:], outputTail)...)
	if len(c.tail) > 2*outputTail {
		c.tail = append(c.tail[:0], lastBytes(c.tail, outputTail)...)
	}
	return len(p), nil
}

func lastBytes(p []byte, n int) []byte { return p[max(0, len(p)-n):] }

// keep saves the whole stream, however short. Nothing must have been taken yet.
func (c *capture) keep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.openFile()
}

// openFile starts the file with what is held, which must be all so far.
func (c *capture) openFile() {
	if c.file != nil || c.fileErr != nil {
		return
	}
	if c.fileErr = os.MkdirAll(c.dir, 0o700); c.fileErr != nil {
		return
	}
	if c.file, c.fileErr = os.CreateTemp(c.dir, "*.txt"); c.fileErr == nil {
		_, c.fileErr = c.file.WriteString(string(c.head) + string(c.tail))
	}
}

// take returns what was written since the last take, as valid UTF-8.
func (c *capture) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	head, tail := string(c.head), string(lastBytes(c.tail, outputTail))
	text := head + tail
	if c.unread > int64(len(text)) {
		head, tail = wholeLinesBefore(head), wholeLinesAfter(tail)
		left := c.unread - int64(len(head)+len(tail))
		text = fmt.Sprintf("%s\n[%d bytes left out; %s]\n%s", strings.TrimSuffix(head, "\n"), left, c.whereabouts(), tail)
	}
	c.head, c.tail, c.unread = nil, nil, 0
	return strings.ToValidUTF8(omitBinary(text), string(utf8.RuneError))
}

// omitBinary gives the size of each stretch of lines that has both NUL bytes and
// invalid UTF-8. Either alone is text: a list of names, or an older encoding.
func omitBinary(text string) string {
	const byChance = 16 // a line this short in binary data may well be valid
	var kept strings.Builder
	start, end, at := 0, 0, 0 // text[start:end] is the stretch so far
	flush := func() {
		if stretch := text[start:end]; strings.Contains(stretch, "\x00") && !utf8.ValidString(stretch) {
			fmt.Fprintf(&kept, "[%d bytes of binary output]\n", len(stretch))
			start = end
		}
		kept.WriteString(text[start:at])
		start, end = at, at
	}
	for line := range strings.Lines(text) {
		if at += len(line); strings.Contains(line, "\x00") || !utf8.ValidString(line) {
			end = at
		} else if start == end || len(line) > byChance {
			flush()
		}
	}
	flush()
	return kept.String()
}

func (c *capture) whereabouts() string {
	switch {
	case c.fileErr != nil:
		return "they could not be saved: " + c.fileErr.Error()
	case c.total > maxSavedOutput:
		return fmt.Sprintf("the first %d MiB of the output are in %s", maxSavedOutput>>20, c.file.Name())
	}
	return "the whole output is in " + c.file.Name()
}

func (c *capture) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil {
		c.file.Close()
	}
}

// A cut moves this far to reach a line break; failing that, it falls between
// two characters.
const cutReach = 512

func wholeLinesBefore(head string) string {
	if at := strings.LastIndexByte(head, '\n'); at >= len(head)-cutReach {
		return head[:at+1]
	}
	for at := len(head) - 1; at > len(head)-utf8.UTFMax; at-- {
		if utf8.RuneStart(head[at]) && !utf8.FullRuneInString(head[at:]) {
			return head[:at]
		}
	}
	return head
}

func wholeLinesAfter(tail string) string {
	if at := strings.IndexByte(tail[:cutReach], '\n'); at >= 0 {
		return tail[at+1:]
	}
	at := 0
	for at < utf8.UTFMax-1 && !utf8.RuneStart(tail[at]) {
		at++
	}
	return tail[at:]
}

// shorten keeps the two ends of a long text and saves the whole.
func shorten(env *Env, text string) string {
	ends := &capture{dir: outputDir(env.Store)}
	defer ends.close()
	_, _ = io.WriteString(ends, text)
	return ends.take()
}

// A liveOutput shows the start of a stream to the user, in whole characters.
type liveOutput struct {
	decoder io.Writer
	show    showText
	written int
}

type showText func(string)

func (show showText) Write(p []byte) (int, error) {
	if len(p) > 0 {
		show(string(p))
	}
	return len(p), nil
}

func newLiveOutput(show showText) io.Writer {
	if show == nil {
		return io.Discard
	}
	return &liveOutput{decoder: transform.NewWriter(show, unicode.UTF8.NewDecoder()), show: show}
}

func (l *liveOutput) Write(p []byte) (int, error) {
	if room := maxLiveOutput - l.written; room >= 0 {
		_, _ = l.decoder.Write(p[:min(len(p), room)])
		if l.written += len(p); l.written > maxLiveOutput {
			l.show("\n[the output goes on; its end is shown when the command ends]\n")
		}
	}
	return len(p), nil
}
