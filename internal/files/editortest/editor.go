// Package editortest is an editor for tests. Like Neovim, it drops an edit whose
// version is stale and still says that it applied it.
package editortest

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// An Editor has one document open.
type Editor struct {
	// NoEdits and NoSaves take those abilities away.
	NoEdits, NoSaves bool
	// OneByOne reports each range of an edit in a notification of its own.
	OneByOne bool
	// Before and After are what the user types just around the next edit. The
	// editor reports it together with the edit.
	Before, After []files.Edit
	// Diagnose, if set, plays the other language servers.
	Diagnose func(text string) []event.Diagnostic
	// Applied collects the ranges of the edits that it applied.
	Applied []files.Edit

	fs   *files.FS
	path string

	mu     sync.Mutex
	doc    files.Document
	buffer *files.Buffer
}

// Open opens the file at path with some text in its buffer.
func Open(fs *files.FS, path, text string) *Editor {
	e := &Editor{fs: fs, path: path, doc: files.Document{Name: "file://" + path}, buffer: files.NewBuffer(text)}
	fs.SetEditor(e)
	fs.Open(e.doc, path, text)
	return e
}

// Insert is the edit that types text at a position.
func Insert(line, character int, text string) files.Edit {
	at := event.Position{Line: line, Character: character}
	return files.Edit{Range: &event.Range{Start: at, End: at}, Text: text}
}

// Text is the buffer's text.
func (e *Editor) Text() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.buffer.Text()
}

// Type makes edits as the user, and reports them.
func (e *Editor) Type(edits ...files.Edit) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.change(edits)
}

func (e *Editor) change(edits []files.Edit) {
	for _, edit := range edits {
		e.buffer.Apply(edit)
	}
	e.doc.Version++
	if err := e.fs.Change(e.doc, edits); err != nil {
		panic(err)
	}
}

// Apply implements [files.Editor].
func (e *Editor) Apply(_ context.Context, doc files.Document, edits []files.Edit) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.NoEdits {
		return errors.ErrUnsupported
	}
	if len(e.Before) > 0 {
		e.change(e.Before[:1])
		e.Before = e.Before[1:]
	}
	if doc != e.doc {
		return nil
	}
	e.Applied = append(e.Applied, edits...)
	edits = slices.Clone(edits)
	slices.Reverse(edits)
	edits, e.After = append(edits, e.After...), nil
	if !e.OneByOne {
		e.change(edits)
		return nil
	}
	go func() {
		for _, edit := range edits {
			e.Type(edit)
		}
	}()
	return nil
}

// Save implements [files.Editor].
func (e *Editor) Save(_ context.Context, doc files.Document) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.NoSaves || doc != e.doc {
		return errors.ErrUnsupported
	}
	return os.WriteFile(e.path, []byte(e.buffer.Text()), 0o666)
}

// Diagnostics implements [files.Editor].
func (e *Editor) Diagnostics(context.Context, files.Document) ([]event.Diagnostic, error) {
	if e.Diagnose == nil {
		return nil, errors.ErrUnsupported
	}
	return e.Diagnose(e.Text()), nil
}
