package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// An Editor acts on the documents that it has opened in an [FS].
type Editor interface {
	// Apply asks for edits to one version of a document. A nil error does not
	// mean that they were made: only a following [FS.Change] does. The error is
	// errors.ErrUnsupported if this editor cannot apply versioned edits.
	Apply(ctx context.Context, doc Document, edits []Edit) error
	// Save saves a document if it is still at that version.
	Save(ctx context.Context, doc Document) error
	// Diagnostics returns what the editor's other language servers report.
	Diagnostics(ctx context.Context, doc Document) ([]event.Diagnostic, error)
}

// A Host is an editor that does not say what it has open, but reads and writes
// any file on request, as an ACP client does. Where a method fails with
// errors.ErrUnsupported, the disk is used.
type Host interface {
	ReadFile(ctx context.Context, path string) (string, error)
	WriteFile(ctx context.Context, path, text string) error
}

// A Document is one version of an open document.
type Document struct {
	// Name is what the editor calls it, such as its URI.
	Name    string
	Version int32
}

type document struct {
	Document
	path    string
	buffer  *Buffer
	touched uint64
	// saved is the text that buffer and disk last agreed on, and ours is that
	// text with our edits, and nothing else, on top.
	saved, ours sum
	// edited is true from an edit of ours until the next save.
	edited bool
	// watch is set while an edit of ours waits to be confirmed.
	watch *watch
}

// SetEditor names the editor whose documents these are.
func (f *FS) SetEditor(editor Editor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.editor = editor
}

// SetHost sends reads and writes of text files through a host.
func (f *FS) SetHost(host Host) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.host = host
}

func (f *FS) currentEditor() Editor {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.editor
}

func (f *FS) currentHost() Host {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.host
}

// Open lays a document over the file at path, which may have symlinks.
func (f *FS) Open(doc Document, path, text string) {
	if resolved, err := Resolve("", path); err == nil {
		path = resolved
	}
	opened := &document{Document: doc, path: path, buffer: NewBuffer(text)}
	if disk, err := readDisk(path); err == nil {
		opened.saved = sumOf(disk.Text)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.drop(doc.Name)
	f.clock++
	opened.touched = f.clock
	f.documents[doc.Name] = opened
}

// Change applies the editor's edits, each to the result of the one before.
func (f *FS) Change(doc Document, edits []Edit) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.documents[doc.Name]
	if open == nil {
		return fmt.Errorf("%s was changed, but is not open", doc.Name)
	}
	f.clock++
	open.Version, open.touched = doc.Version, f.clock
	for _, edit := range edits {
		open.buffer.Apply(edit)
		open.watch.check(open.buffer)
	}
	open.watch.wake()
	return nil
}

// Saved notes that the editor wrote a document to disk.
func (f *FS) Saved(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if open := f.documents[name]; open != nil {
		open.saved, open.edited = sumOf(open.buffer.Text()), false
	}
}

// Close uncovers the file under a document.
func (f *FS) Close(name string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.drop(name)
}

func (f *FS) drop(name string) {
	if open := f.documents[name]; open != nil {
		open.watch.wake()
		delete(f.documents, name)
	}
}

// View calls look with an open document, and reports whether there is one. look
// must be quick, and must neither keep the buffer, change it nor call the FS.
func (f *FS) View(name string, look func(version int32, buffer *Buffer)) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.documents[name]
	if open != nil {
		look(open.Version, open.buffer)
	}
	return open != nil
}

// covering finds the document over a path. Where links give a file two names,
// it is the one that was changed last.
func (f *FS) covering(path string) (found *document) {
	path = fold(path)
	for _, open := range f.documents {
		if fold(open.path) == path && (found == nil || open.touched > found.touched) {
			found = open
		}
	}
	return found
}

// overlay returns the buffer over a file, unless there is none or it is out of
// date: unchanged by the user while another program rewrote the file.
func (f *FS) overlay(path string, disk File, diskErr error) (File, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	open := f.covering(path)
	if open == nil {
		return File{}, false
	}
	file := File{Path: path, Text: open.buffer.Text(), format: disk.format, open: new(open.Document)}
	inBuffer, onDisk := sumOf(file.Text), sumOf(disk.Text)
	switch {
	case diskErr == nil && inBuffer == onDisk:
		open.saved, open.edited = inBuffer, false
		file.Missing = disk.Missing
	case inBuffer == open.saved:
		return File{}, false
	default:
		file.Unsaved = inBuffer != open.ours || onDisk != open.saved
	}
	return file, true
}

// openPaths lists the paths that documents cover.
func (f *FS) openPaths() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	paths := make([]string, 0, len(f.documents))
	for _, open := range f.documents {
		paths = append(paths, open.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Waiting reports whether an edit of ours to a file is in its buffer alone, and
// so waits for the user to save it.
func (f *FS) Waiting(path string) bool {
	edited := func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		open := f.covering(path)
		return open != nil && open.edited
	}
	if !edited() {
		return false
	}
	// Not every editor reports a save, so look at the disk.
	disk, err := readDisk(path)
	_, current := f.overlay(path, disk, err)
	return current && edited()
}

// Errors returns the errors that the editor's other language servers report for
// a file. It reports false if the editor cannot tell.
func (f *FS) Errors(ctx context.Context, file File) ([]event.Diagnostic, bool) {
	editor := f.currentEditor()
	if file.open == nil || editor == nil {
		return nil, false
	}
	found, err := editor.Diagnostics(ctx, *file.open)
	return slices.DeleteFunc(found, func(d event.Diagnostic) bool { return d.Severity > 1 }), err == nil
}

// fromHost prefers the host's text to the disk's. A host refuses what it does
// not serve, such as files outside its project, and then the disk is right.
func fromHost(ctx context.Context, host Host, disk File) File {
	text, err := host.ReadFile(ctx, disk.Path)
	if err != nil {
		return disk
	}
	file := disk
	file.hosted = true
	if text = strings.TrimPrefix(text, "\uFEFF"); gist(text) != gist(disk.Text) {
		file.Text, file.Missing, file.Unsaved = text, false, true
	}
	return file
}

type sessionKey struct{}

// For names the session on whose behalf an [Editor] or a [Host] is called.
func For(ctx context.Context, session string) context.Context {
	return context.WithValue(ctx, sessionKey{}, session)
}

// Session is the session that [For] named, if any.
func Session(ctx context.Context) string {
	session, _ := ctx.Value(sessionKey{}).(string)
	return session
}
