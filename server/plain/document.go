package plain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A kind is one of a session's files, and is how its name ends.
type kind string

const (
	chatFile   kind = "chat.md"
	btwFile    kind = "btw.md"
	outputFile kind = "output.md"
)

var kinds = []kind{chatFile, btwFile, outputFile}

const (
	// pace is the pause between two additions to a document.
	pace = 100 * time.Millisecond
	// pastTheEnd is a line that editors take for the end of a document.
	pastTheEnd = 1 << 30
	// openPatience is how long an editor gets to connect a file that it has shown.
	openPatience = 10 * time.Second
)

// A document is a file of ours while the editor has it open. One goroutine edits it.
type document struct {
	f    *Front
	uri  string
	kind kind
	// ctx ends when the document is closed.
	ctx   context.Context
	close context.CancelFunc
	// wake says that the document, or what waits to go into it, has changed.
	wake chan struct{}
	// pad is set for a chat file.
	pad *pad
	// chat is set, unless its session cannot be opened, before ready is closed.
	chat  *chat
	ready chan struct{}
}

func (f *Front) directory() string { return filepath.Join(f.Client.Workspace.Home, "chats") }

// identify returns the session and the kind of one of our files.
func (f *Front) identify(name string) (session string, k kind, ours bool) {
	path, _ := f.PathOf(name)
	session, rest, _ := strings.Cut(filepath.Base(path), ".")
	if !f.can.edit || !slices.Contains(kinds, kind(rest)) {
		return "", "", false
	}
	dir, _ := files.Resolve("", filepath.Dir(path))
	return session, kind(rest), strings.EqualFold(dir, f.directory())
}

// document returns the open document of ours that has this URI, or nil.
func (f *Front) document(name string) *document {
	value, _ := f.open.Load(name)
	d, _ := value.(*document)
	return d
}

func (f *Front) opened(name string) {
	session, k, ours := f.identify(name)
	if !ours {
		return
	}
	f.closed(name)
	d := &document{f: f, uri: name, kind: k, wake: make(chan struct{}, 1), ready: make(chan struct{})}
	d.ctx, d.close = context.WithCancel(f.ctx)
	if k == chatFile {
		d.pad = newPad(d)
		f.front.Store(d.pad)
	}
	f.open.Store(name, d)
	f.InLine(func() {
		defer close(d.ready)
		if d.pad == nil {
			f.with(session, func(c *chat) {
				d.chat, c.used[k] = c, true
				c.sheets[k].attach(d)
			})
		} else if err := f.attach(d.pad, session); err != nil {
			f.complain(err.Error())
		}
	})
}

func (f *Front) changed(name string) {
	d := f.document(name)
	if d == nil || d.pad != nil && d.pad.noteDraft() {
		f.typed.Store(new(time.Now()))
	}
	if d != nil {
		signal(d.wake)
	}
}

func (f *Front) closed(name string) {
	f.hunks.forget(name)
	d := f.document(name)
	if d == nil {
		return
	}
	f.open.Delete(name)
	f.front.CompareAndSwap(d.pad, nil)
	d.close()
	f.InLine(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if d.chat == nil {
			return
		}
		if d.chat.keepDraft(d.pad); f.document(name) == nil {
			d.chat.removeFile(d.kind)
		}
	})
}

// bound waits until the document has found its chat.
func (d *document) bound(ctx context.Context) (*chat, error) {
	select {
	case <-d.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if d.chat == nil {
		return nil, event.Errorf(event.CodeNotFound, "this file's session could not be opened; close the file, and run %s", chatCommand)
	}
	return d.chat, nil
}

func (d *document) isOpen() bool { return d != nil && d.ctx.Err() == nil }

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// tend runs step, which reports whether it made an edit, whenever there may be one to make.
func (d *document) tend(step func() bool) {
	for d.isOpen() {
		if step() {
			continue
		}
		select {
		case <-d.wake:
		case <-d.ctx.Done():
		}
	}
}

// replaceLines is the edit that puts text in place of the lines from up to to.
func replaceLines(from, to int, text string) files.Edit {
	return files.Edit{Range: &event.Range{Start: event.Position{Line: from}, End: event.Position{Line: to}}, Text: text}
}

func wireRange(r event.Range) protocol.Range {
	return protocol.Range{
		Start: protocol.Position{Line: uint32(r.Start.Line), Character: uint32(r.Start.Character)},
		End:   protocol.Position{Line: uint32(r.End.Line), Character: uint32(r.End.Character)},
	}
}

// apply asks for edits to one version of the document, or with nil, to whatever it is by then.
func (d *document) apply(version *int32, edits ...files.Edit) error {
	var anyVersion []protocol.TextEdit
	oneVersion := &protocol.TextDocumentEdit{}
	oneVersion.TextDocument.URI, oneVersion.TextDocument.Version = uri.URI(d.uri), version
	for _, edit := range edits {
		wire := protocol.TextEdit{Range: wireRange(*edit.Range), NewText: edit.Text}
		anyVersion, oneVersion.Edits = append(anyVersion, wire), append(oneVersion.Edits, &wire)
	}
	params := protocol.ApplyWorkspaceEditParams{Label: new("Radian")}
	if d.f.can.versionedEdit {
		params.Edit.DocumentChanges = []protocol.DocumentChange{oneVersion}
	} else {
		params.Edit.Changes = map[uri.URI][]protocol.TextEdit{uri.URI(d.uri): anyVersion}
	}
	var result protocol.ApplyWorkspaceEditResult
	if err := protocol.Call(d.ctx, d.f.Conn, protocol.MethodWorkspaceApplyEdit, &params, &result); err != nil || result.Applied {
		return err
	}
	return errors.New("the editor refused the edit")
}

func (c *chat) path(k kind) string { return filepath.Join(c.f.directory(), c.session+"."+string(k)) }

// removeFile also takes the backups that editors keep beside a file: name~, #name# and the like.
func (c *chat) removeFile(k kind) {
	if !c.used[k] {
		return
	}
	entries, _ := os.ReadDir(c.f.directory())
	for _, entry := range entries {
		if strings.Contains(entry.Name(), filepath.Base(c.path(k))) {
			_ = os.Remove(filepath.Join(c.f.directory(), entry.Name()))
		}
	}
}

// documentOf returns the chat's document of a kind, which may be closed or nil.
func (c *chat) documentOf(k kind) *document {
	switch {
	case k != chatFile:
		return c.sheets[k].document
	case c.pad != nil:
		return c.pad.document
	}
	return nil
}

// reveal has the editor show one of the chat's files. Only an act of the user's
// may lead here, since a file that comes to the front takes their keystrokes.
func (c *chat) reveal(k kind, focus bool) {
	f, path, d := c.f, c.path(k), c.documentOf(k)
	params := protocol.ShowDocumentParams{URI: uri.File(path)}
	if focus || f.can.focusesUnasked {
		params.TakeFocus = &focus // Emacs takes even false for yes
	}
	template, cursor := "", event.Position{}
	if k == chatFile {
		template, cursor.Line = chatTemplate, headerLines+1
	}
	if c.used[k] = true; d.isOpen() {
		if params.URI = uri.URI(d.uri); k == chatFile {
			cursor = c.pad.look().cursor()
		}
	} else if err := store.Write(path, []byte(template)); err != nil {
		f.complain(fmt.Sprintf("cannot make the file %s: %v", path, err))
		return
	}
	params.Selection = new(wireRange(event.Range{Start: cursor, End: cursor}))
	go func() {
		if !f.showDocument(&params, path) || d.isOpen() || !sleep(f.ctx, openPatience) {
			return
		}
		f.with(c.session, func(c *chat) {
			if c.documentOf(k) == d {
				f.complain("The editor has not connected " + path + " to radian-lsp. Make it a language server for Markdown files.")
			}
		})
	}()
}

// showDocument reports whether the editor showed a file. If not, the user is told where it is.
func (f *Front) showDocument(params *protocol.ShowDocumentParams, path string) bool {
	var result protocol.ShowDocumentResult
	if f.can.showDocument {
		_ = protocol.Call(f.ctx, f.Conn, protocol.MethodWindowShowDocument, params, &result)
	}
	if !result.Success {
		f.tell("Open " + path)
	}
	return result.Success
}
