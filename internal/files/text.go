package files

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffed is how much of a file's start decides whether it is binary.
const sniffed = 8 << 10

// NotText is the error for a file that cannot be loaded as text.
type NotText struct {
	Path string
	Size int64
	// Binary is false if the file is text, but larger than MaxFile.
	Binary bool
	// Data is the content of the file, or of one over MaxFile only the start.
	Data []byte
}

func (e *NotText) Error() string {
	if e.Binary {
		return fmt.Sprintf("%s is a binary file of %d bytes", e.Path, e.Size)
	}
	return fmt.Sprintf("%s has %d bytes, over the limit of %d MiB", e.Path, e.Size, MaxFile>>20)
}

// A format is how a file's text is stored. The zero format stores it as it is.
type format struct {
	bom      string
	encoding encoding.Encoding
}

func formatOf(data []byte) format {
	switch {
	case bytes.HasPrefix(data, []byte("\xEF\xBB\xBF")):
		return format{bom: "\xEF\xBB\xBF"}
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return format{"\xFF\xFE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return format{"\xFE\xFF", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	}
	return format{}
}

// decode never touches invalid UTF-8, so that an edit can write it back.
func (f format) decode(data []byte) []byte {
	data = data[len(f.bom):]
	if f.encoding != nil {
		// The decoder replaces what it cannot read, and so never fails.
		data, _ = f.encoding.NewDecoder().Bytes(data)
	}
	return data
}

func (f format) encode(text string) []byte {
	if f.encoding != nil {
		text, _ = f.encoding.NewEncoder().String(text)
	}
	return append([]byte(f.bom), text...)
}

func decodeStream(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// isBinary judges decoded text.
func isBinary(text []byte) bool {
	return bytes.IndexByte(text[:min(len(text), sniffed)], 0) >= 0 || bytes.HasPrefix(text, []byte("\x89PNG"))
}

// LF is text with every CRLF turned into LF, which is how the model sees it.
func LF(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// Fit gives new text for the file the line ends that the file has. A line that
// stays keeps its own, and a new one takes that of the line it replaces or follows.
func (f File) Fit(text string) string {
	if f.format.bom != "" {
		text = strings.TrimPrefix(text, "\uFEFF")
	}
	if !strings.Contains(f.Text, "\n") {
		return text
	}
	text = LF(text)
	if f.open != nil && strings.HasSuffix(f.Text, "\n") && !strings.HasSuffix(text, "\n") {
		// Vim's buffers cannot lose their last line break, so no edit asks for that.
		text += "\n"
	}
	if !strings.Contains(f.Text, "\r\n") {
		return text
	}
	lines := Lines(f.Text)
	ended := strings.Count(f.Text, "\n")
	hunks := Diff(LF(f.Text), text)
	for _, hunk := range hunks {
		for i, line := range hunk.New {
			like := hunk.Line + min(i, len(hunk.Old)-1)
			if strings.HasSuffix(lines[max(0, min(like, ended-1))], "\r\n") {
				hunk.New[i] = strings.Replace(line, "\n", "\r\n", 1)
			}
		}
	}
	return Patch(f.Text, hunks)
}

// gist is text less what editors change in loading it: line ends, and whether
// the last line has one.
func gist(text string) string {
	return strings.TrimSuffix(LF(text), "\n")
}

var seed = maphash.MakeSeed()

// A sum stands for the gist of a text.
type sum uint64

func sumOf(text string) sum {
	return sum(maphash.String(seed, gist(text)))
}
