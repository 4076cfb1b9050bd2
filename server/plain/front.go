// Package plain is the front end for an editor with no plugin. It turns a
// session's events into standard LSP (a Markdown chat file, messages, progress)
// and the editor's code actions back into lines. It only translates: what a line
// does is decided by package command.
//
// Conversation text reaches a chat file through the editor's buffer alone. The
// file on disk is an empty template, so the journal stays the one stored copy.
package plain

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Server is what the front end needs of the server that it is part of.
type Server struct {
	Conn   jsonrpc2.Conn
	Client *command.Client
	// PathOf is the path of a file URI.
	PathOf func(uri string) (string, error)
	// InLine runs an effect off the reader, after the inputs sent so far.
	InLine func(effect func())
	// Show tells the user, and does not wait.
	Show func(kind protocol.MessageType, text string)
}

// A Front serves one editor. It is safe for concurrent use.
type Front struct {
	Server
	ctx context.Context
	can abilities

	// open holds each open *document of ours by its URI. The reader uses it, and so
	// never waits for mu.
	open sync.Map
	// typed is when the user last changed a document, and front is the chat that
	// they last opened or typed in.
	typed atomic.Pointer[time.Time]
	front atomic.Pointer[pad]
	// tasks holds each *task that shows as progress, by its token.
	tasks     sync.Map
	taskCount atomic.Int64
	hunks     hunkCache

	// mu guards the chats, and all that they hold.
	mu    sync.Mutex
	chats map[string]*chat
}

// abilities are what the editor has said that it can do.
type abilities struct {
	edit, showDocument, progress, actionLiterals, registerCompletion bool
	// versionedEdit is true if it drops an edit to an outdated version, and
	// dropsSilently if it then reports that edit as applied.
	versionedEdit, dropsSilently bool
	// focusesUnasked is true if it takes a missing takeFocus for yes.
	focusesUnasked bool
}

// New returns the front end for the editor that sent these parameters. It ends with ctx.
func New(ctx context.Context, s Server, params *protocol.InitializeParams) *Front {
	return &Front{Server: s, ctx: ctx, can: abilitiesOf(params), chats: map[string]*chat{}}
}

func abilitiesOf(params *protocol.InitializeParams) (can abilities) {
	yes := func(flag *bool) bool { return flag != nil && *flag }
	// Two editors do more than they declare. Helix shows documents, and Neovim
	// checks the version of an edit.
	helix, neovim := params.ClientInfo.Name == "helix", params.ClientInfo.Name == "Neovim"
	if w := params.Capabilities.Workspace; w != nil {
		can.edit = yes(w.ApplyEdit)
		can.versionedEdit = neovim || w.WorkspaceEdit != nil && yes(w.WorkspaceEdit.DocumentChanges)
		can.dropsSilently = neovim
	}
	window := cmp.Or(params.Capabilities.Window, &protocol.WindowClientCapabilities{})
	can.showDocument = helix || window.ShowDocument != nil && window.ShowDocument.Support
	can.focusesUnasked = neovim
	can.progress = yes(window.WorkDoneProgress)
	if d := params.Capabilities.TextDocument; d != nil {
		can.actionLiterals = d.CodeAction != nil && d.CodeAction.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
		can.registerCompletion = d.Completion != nil && yes(d.Completion.DynamicRegistration)
	}
	return can
}

// Describe adds to the server's capabilities.
func (f *Front) Describe(capabilities *protocol.ServerCapabilities) {
	capabilities.CodeActionProvider = protocol.Boolean(true)
	commands := &capabilities.ExecuteCommandProvider.Commands
	*commands = append([]string{chatCommand, sendCommand}, append(*commands, actionCommand)...)
	if f.can.edit && !f.can.registerCompletion {
		capabilities.CompletionProvider = &protocol.CompletionOptions{TriggerCharacters: triggers}
	}
}

// Notified takes each notification after the server has. It runs on the reader.
func (f *Front) Notified(method string, data []byte) {
	var params struct {
		Token        string `json:"token"`
		TextDocument struct {
			URI string `json:"uri"`
		} `json:"textDocument"`
	}
	_ = json.Unmarshal(data, &params, jsontext.AllowInvalidUTF8(true)) // the server has reported what is malformed
	switch uri := params.TextDocument.URI; method {
	case protocol.MethodInitialized:
		f.registerCompletion()
	case protocol.MethodTextDocumentDidOpen:
		f.opened(uri)
	case protocol.MethodTextDocumentDidChange:
		f.changed(uri)
	case protocol.MethodTextDocumentDidClose:
		f.closed(uri)
	case protocol.MethodWindowWorkDoneProgressCancel:
		f.cancelTask(params.Token)
	}
}

// Event shows what happened in a session.
func (f *Front) Event(e event.Event) {
	f.with(e.Session, func(c *chat) { c.event(e) })
}

// with acts on a session's chat under the lock.
func (f *Front) with(session string, act func(*chat)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.chats[session] == nil {
		f.chats[session] = newChat(f, session)
	}
	act(f.chats[session])
}

// Close keeps each chat's unsent text as its draft, and removes our files.
func (f *Front) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range f.chats {
		if c.shown() {
			c.pad.close()
			c.keepDraft(c.pad)
		}
		for _, kind := range kinds {
			c.removeFile(kind)
		}
	}
}

func (f *Front) tell(text string) { f.Show(protocol.MessageTypeInfo, inert(text)) }

func (f *Front) complain(text string) { f.Show(protocol.MessageTypeError, inert(text)) }
