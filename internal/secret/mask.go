// Package secret keeps keys out of text. It knows nothing of where they come
// from or where the text goes.
package secret

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
)

// Placeholder stands where a key was.
const Placeholder = "[radian:redacted]"

// Local servers take stand-ins such as "ollama" or "dummy" for a key, and
// hiding those would garble ordinary text.
const shortestKey = 8

// A Mask hides the keys that we hold. The zero Mask hides nothing.
type Mask struct {
	keys []string // longest first, so that a key inside another leaves no tail
}

// NewMask returns the mask for these keys.
func NewMask(keys ...string) Mask {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return len(key) < shortestKey })
	slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Mask{keys}
}

// Hide replaces every key in text.
func (m Mask) Hide(text string) string {
	for _, key := range m.keys {
		text = strings.ReplaceAll(text, key, Placeholder)
	}
	return text
}

// Writer hides keys in a stream, even those that are split between writes.
// Close passes on what was held back, and does not close w.
func (m Mask) Writer(w io.Writer) io.WriteCloser {
	return &writer{mask: m, w: w}
}

// harmless is how many of a key's first bytes may be shown. Holding those back
// would stall every stream that pauses on an "s", and they are the same for all
// keys of a provider.
const harmless = 3

type writer struct {
	mask Mask
	w    io.Writer
	// tail is an end of the stream that may start a key, and shown how much of
	// that has been passed on.
	tail  []byte
	shown int
}

func (w *writer) Write(p []byte) (int, error) {
	text := p
	if len(w.tail) > 0 {
		text = slices.Concat(w.tail, p)
	}
	from := w.shown
	for _, key := range w.mask.keys {
		if at := bytes.Index(text, []byte(key)); at >= 0 {
			text, from = bytes.ReplaceAll(text, []byte(key), []byte(Placeholder)), min(from, at)
		}
	}
	start, to := len(text)-w.mask.unfinished(text), len(text)
	if to-start > harmless {
		to = max(start, from)
	}
	w.tail, w.shown = bytes.Clone(text[start:]), to-start
	_, err := w.w.Write(text[from:to])
	return len(p), err
}

func (w *writer) Close() error {
	_, err := w.w.Write(w.tail[w.shown:])
	w.tail, w.shown = nil, 0
	return err
}

// unfinished is the length of the longest end of text that starts a key.
func (m Mask) unfinished(text []byte) (longest int) {
	for _, key := range m.keys {
		for n := min(len(key)-1, len(text)); n > longest; n-- {
			if string(text[len(text)-n:]) == key[:n] {
				longest = n
			}
		}
	}
	return longest
}
