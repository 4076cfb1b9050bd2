package server

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const (
	// applyTimeout is long because Emacs asks its user before it applies an edit.
	applyTimeout       = 2 * time.Minute
	saveTimeout        = 10 * time.Second
	diagnosticsTimeout = 5 * time.Second
)

// pathOf is the path of a file URI.
func pathOf(text string) (string, error) {
	if runtime.GOOS == "windows" {
		return pathOn(uri.PlatformWindows, text)
	}
	return pathOn(uri.PlatformPOSIX, text)
}

// pathOn gives one path for all the ways in which editors spell a file's URI.
func pathOn(platform uri.Platform, text string) (string, error) {
	parsed, err := uri.Parse(text)
	if err != nil || parsed.Scheme() != "file" || !strings.HasPrefix(strings.ToLower(text), "file:") {
		return "", event.Errorf(event.CodeUsage, "%q is not a file URI", text)
	}
	path := uri.FsPathFor(parsed, platform, false)
	if drive, rest, found := strings.Cut(path, ":"); found && len(drive) == 1 && platform == uri.PlatformWindows {
		return strings.ToUpper(drive) + ":" + rest, nil // as the system itself spells it
	}
	return path, nil
}

// documentParams is all that the four sync notifications carry. The URI stays as
// the editor spelled it, since that is the name it knows the document by.
type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *event.Range `json:"range"`
		Text  string       `json:"text"`
	} `json:"contentChanges"`
}

// documentNotified takes the textDocument/* notifications, and ignores any other.
func (s *server) documentNotified(method string, data []byte) error {
	if !strings.HasPrefix(method, "textDocument/did") {
		return nil
	}
	var params documentParams
	if err := decode(data, &params); err != nil {
		return err
	}
	fs, doc := s.workspace.Files, files.Document{Name: params.TextDocument.URI, Version: params.TextDocument.Version}
	path, err := pathOf(doc.Name)
	if err != nil {
		return nil // A document with no file, such as an untitled one, is nothing to the tools.
	}
	switch method {
	case protocol.MethodTextDocumentDidOpen:
		fs.Open(doc, path, params.TextDocument.Text)
	case protocol.MethodTextDocumentDidChange:
		edits := make([]files.Edit, len(params.ContentChanges))
		for i, change := range params.ContentChanges {
			edits[i] = files.Edit(change)
		}
		return fs.Change(doc, edits)
	case protocol.MethodTextDocumentDidSave:
		fs.Saved(doc.Name)
		go s.saved(path)
	case protocol.MethodTextDocumentDidClose:
		fs.Close(doc.Name)
	}
	return nil
}

func (s *server) saved(path string) {
	err := event.Survive(func() error {
		text, err := s.workspace.Saved(path)
		if err == nil && text != "" {
			s.show(protocol.MessageTypeInfo, text)
		}
		return err
	})
	if err != nil {
		s.show(protocol.MessageTypeError, err.Error())
	}
}

// attachEditor lets the file overlay act on the editor's documents.
func (s *server) attachEditor() {
	e := editor{server: s}
	yes := func(flag *bool) bool { return flag != nil && *flag }
	if workspace := s.capabilities.Workspace; workspace != nil && yes(workspace.ApplyEdit) {
		edit := cmp.Or(workspace.WorkspaceEdit, &protocol.WorkspaceEditClientCapabilities{})
		declared := s.rich || yes(edit.DocumentChanges)
		e.bareNeovim = !declared && len(edit.ResourceOperations) > 0
		e.versioned = declared || e.bareNeovim
	}
	s.workspace.Files.SetEditor(e)
}

// An editor is the client, as the file overlay sees it.
type editor struct {
	*server
	// versioned is true if it applies documentChanges. An edit with no version
	// could land on text that the user has typed meanwhile.
	versioned bool
	// bareNeovim is true for the client that takes them without saying so, but
	// lists the resource operations that exist only among them.
	bareNeovim bool
}

func (e editor) Apply(ctx context.Context, doc files.Document, edits []files.Edit) error {
	if !e.versioned {
		return errors.ErrUnsupported
	}
	if e.bareNeovim && doc.Version == 0 {
		// Neovim opens a document at version 0, and never checks an edit for that
		// version. An edit for 1 it drops if the buffer has changed, and only then.
		doc.Version = 1
	}
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = uri.URI(doc.Name), &doc.Version
	for _, edit := range edits {
		change.Edits = append(change.Edits, &protocol.TextEdit{
			Range:   protocol.Range{Start: positionOf(edit.Range.Start), End: positionOf(edit.Range.End)},
			NewText: edit.Text,
		})
	}
	ctx, cancel := context.WithTimeout(ctx, applyTimeout)
	defer cancel()
	var result protocol.ApplyWorkspaceEditResult
	err := protocol.Call(ctx, e.conn, protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{
		Edit: protocol.WorkspaceEdit{DocumentChanges: []protocol.DocumentChange{change}},
	}, &result)
	switch {
	case err != nil || result.Applied:
		return err
	case result.FailureReason != nil:
		return errors.New(*result.FailureReason)
	}
	return errors.New("it gave no reason")
}

func positionOf(at event.Position) protocol.Position {
	return protocol.Position{Line: uint32(at.Line), Character: uint32(at.Character)}
}

func (e editor) Save(ctx context.Context, doc files.Document) error {
	_, err := askAbout[any](ctx, e.server, event.MethodSave, doc, saveTimeout)
	return err
}

func (e editor) Diagnostics(ctx context.Context, doc files.Document) ([]event.Diagnostic, error) {
	return askAbout[[]event.Diagnostic](ctx, e.server, event.MethodDiagnostics, doc, diagnosticsTimeout)
}

// askAbout makes one of our own requests about a document. Null means that the
// client cannot do it.
func askAbout[T any](ctx context.Context, s *server, method string, doc files.Document, timeout time.Duration) (none T, err error) {
	if !s.rich {
		return none, errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var result *T
	params := event.DocumentParams{Session: files.Session(ctx), URI: doc.Name, Version: doc.Version}
	if err := protocol.Call(ctx, s.conn, method, params, &result); err != nil {
		return none, err
	} else if result == nil {
		return none, errors.ErrUnsupported
	}
	return *result, nil
}
