package files

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// A watch looks out for an edit of ours among a document's changes. An editor's
// reply proves nothing: Neovim says "applied" of an edit that it dropped.
type watch struct {
	document      *document
	before, after string
	// want holds the lines of after, and differs one at which the buffer last did.
	want    []string
	differs int
	landed  bool
	changed chan struct{}
}

// check runs after each single change, because one notification can bring our
// edit and the keystrokes that followed it.
func (w *watch) check(buffer *Buffer) {
	if w == nil || w.landed {
		return
	}
	// Starting at the last difference keeps an edit of many ranges from costing
	// the length of the file for each.
	count := max(len(w.want), buffer.Len())
	for range count {
		want := ""
		if w.differs < len(w.want) {
			want = w.want[w.differs]
		}
		if gist(buffer.Line(w.differs)) != gist(want) {
			return
		}
		w.differs = (w.differs + 1) % count
	}
	w.landed = gist(buffer.Text()) == gist(w.after)
}

func (w *watch) wake() {
	if w != nil {
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
}

// startWatch reports false if the document has changed since it was loaded.
func (f *FS) startWatch(file File, text string) (*watch, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.documents[file.open.Name]
	if open == nil || open.Document != *file.open || open.buffer.Text() != file.Text {
		return nil, false
	}
	open.watch = &watch{document: open, before: file.Text, after: text, want: Lines(text), changed: make(chan struct{}, 1)}
	return open.watch, true
}

func (f *FS) stopWatch(w *watch) {
	f.mu.Lock()
	defer f.mu.Unlock()
	w.document.watch = nil
}

// await waits for the changes that tell whether the edit landed. With neither
// that nor an error, the document has moved on and the edit should be tried again.
func (f *FS) await(ctx context.Context, w *watch, refusal error) (landed bool, err error) {
	patience := confirmTimeout
	err = fmt.Errorf("%s: %w; read the file to see whether it was made", w.document.path, ErrUnconfirmed)
	if refusal != nil && ctx.Err() == nil {
		patience, err = refusalTimeout, fmt.Errorf("the editor did not apply the edit to %s: %w", w.document.path, refusal)
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return false, fmt.Errorf("%w: %w", ErrUnconfirmed, ctx.Err())
		case <-timer.C:
			return false, err
		case <-w.changed:
		}
		f.mu.Lock()
		landed, now := w.landed, w.document.buffer.Text()
		closed := f.documents[w.document.Name] != w.document
		f.mu.Unlock()
		if landed || closed {
			return landed, nil
		}
		before := LF(w.before)
		fates, _ := Carry(Diff(before, LF(w.after)), before, LF(now))
		made, fits, clashes := slices.Contains(fates, Made), slices.Contains(fates, Fits), slices.Contains(fates, Clashes)
		if !clashes && made != fits {
			return made, nil
		}
		// The editor may be reporting our ranges one by one.
		timer.Reset(settleTimeout)
		if err = nil; clashes {
			err = fmt.Errorf("%s %w", w.document.path, ErrChanged)
		}
	}
}
