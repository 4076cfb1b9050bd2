package plain

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

var triggers = []string{"/", "@"}

// CompletionParams is what we read of a textDocument/completion request.
type CompletionParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
	Position event.Position `json:"position"`
}

// registerCompletion offers completion for chat files alone, where the editor lets us say so.
func (f *Front) registerCompletion() {
	if !f.can.edit || !f.can.registerCompletion {
		return
	}
	options, _ := json.Marshal(map[string]any{
		"documentSelector":  []map[string]string{{"scheme": "file", "pattern": "**/chats/*." + string(chatFile)}},
		"triggerCharacters": triggers,
	})
	params := protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "radian-chat", Method: protocol.MethodTextDocumentCompletion, RegisterOptions: options},
	}}
	go func() { _ = protocol.Call(f.ctx, f.Conn, protocol.MethodClientRegisterCapability, &params, nil) }()
}

// Complete answers in the composer of a chat file, and with null anywhere else.
func (f *Front) Complete(ctx context.Context, params CompletionParams) (any, error) {
	d := f.document(params.TextDocument.URI)
	if d == nil || d.pad == nil {
		return nil, nil
	}
	v, at := d.pad.look(), params.Position
	c, err := d.bound(ctx)
	if err != nil || v.marker < 0 || at.Line <= v.marker {
		return nil, nil
	}
	composer := files.NewBuffer(v.composer)
	cursor := event.Position{Line: at.Line - v.marker, Character: at.Character}
	composer.Apply(files.Edit{Range: &event.Range{Start: cursor, End: event.Position{Line: pastTheEnd}}})
	typed := composer.Text()
	completion, err := f.Client.Complete(ctx, command.Request{Session: c.session}, typed)
	if err != nil {
		return nil, err
	}
	// The word that is replaced never spans lines.
	start := at
	start.Character = completion.Start - units(typed[:strings.LastIndexByte(typed, '\n')+1])
	// The list is incomplete because a path's matches depend on all that is typed.
	list := &protocol.CompletionList{IsIncomplete: true, Items: []protocol.CompletionItem{}}
	for i, candidate := range completion.Items {
		list.Items = append(list.Items, protocol.CompletionItem{
			Label: candidate.Label, Detail: protocol.NewOptional(candidate.Detail),
			FilterText: protocol.NewOptional(candidate.Insert), SortText: protocol.NewOptional(fmt.Sprintf("%04d", i)),
			TextEdit: &protocol.TextEdit{Range: wireRange(event.Range{Start: start, End: at}), NewText: candidate.Insert},
		})
	}
	encoded, err := protocol.Marshal(list)
	return protocol.LSPAny(encoded), err
}
