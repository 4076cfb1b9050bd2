package plain

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// ActionParams is what we read of a textDocument/codeAction request. The URI
// stays as the editor spelled it, since that is the document's name.
type ActionParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
	Range   event.Range `json:"range"`
	Context struct {
		Diagnostics []event.Diagnostic             `json:"diagnostics"`
		Only        []protocol.CodeActionKind      `json:"only"`
		TriggerKind protocol.CodeActionTriggerKind `json:"triggerKind"`
	} `json:"context"`
}

// invoked reports whether the user asked, and not the editor for its light bulb.
func (p ActionParams) invoked() bool {
	return p.Context.TriggerKind == protocol.CodeActionTriggerKindInvoked
}

// An action is one entry of the editor's menu.
type action struct {
	title   string
	command string
	order   order
	kind    protocol.CodeActionKind
}

func act(title string, o order) action { return action{title: title, command: actionCommand, order: o} }

// CodeActions offers what applies at a place, in the form that the editor takes.
func (f *Front) CodeActions(ctx context.Context, params ActionParams) (any, error) {
	var actions []action
	if d := f.document(params.TextDocument.URI); d == nil {
		actions = slices.Concat(f.openQuestions(), f.sourceActions(ctx, params))
	} else if c, err := d.bound(ctx); err == nil {
		actions = f.chatActions(c, d, params)
	}
	offers := []any{}
	for _, a := range actions {
		// An editor that fixes on save names the kinds that it runs unasked.
		if only := params.Context.Only; len(only) > 0 && (a.kind == "" || !slices.Contains(only, a.kind)) {
			continue
		}
		a.order.URI = params.TextDocument.URI
		argument, _ := json.Marshal(a.order, jsontext.AllowInvalidUTF8(true))
		command := protocol.Command{Title: a.title, Command: a.command, Arguments: []protocol.LSPAny{argument}}
		switch {
		case !f.can.actionLiterals:
			offers = append(offers, command)
		case a.kind == "":
			offers = append(offers, protocol.CodeAction{Title: a.title, Command: command})
		default:
			offers = append(offers, protocol.CodeAction{Title: a.title, Command: command, Kind: &a.kind})
		}
	}
	return offers, nil
}

// openQuestions offers their answers in any file, since the chat may be out of sight.
func (f *Front) openQuestions() (actions []action) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, session := range slices.Sorted(maps.Keys(f.chats)) {
		c := f.chats[session]
		q := c.posed()
		if q == nil {
			continue
		}
		if f.can.edit {
			actions = append(actions, action{title: "Radian asks: " + q.summary(), command: chatCommand, order: order{Session: session}})
		}
		actions = append(actions, c.answers(q, "Radian: ")...)
	}
	return actions
}

func (c *chat) answers(q *question, prefix string) (actions []action) {
	for _, option := range choices(q.Ask) {
		actions = append(actions, act(prefix+brief(option.Label), order{Do: pickAnswer, Session: c.session, Question: q.ID, Text: option.ID}))
	}
	return actions
}

// chatActions are those of one of our own files. The likeliest comes first.
func (f *Front) chatActions(c *chat, d *document, params ActionParams) (actions []action) {
	var line string
	f.Client.Workspace.Files.View(d.uri, func(_ int32, buffer *files.Buffer) { line = buffer.Line(params.Range.Start.Line) })
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, a := range c.rows[strings.TrimSpace(line)] {
		o := order{Do: runLine, Session: c.session, Text: a.Line}
		if a.Edit {
			o.Do = composeLine
		}
		actions = append(actions, act(brief(a.Label+": "+a.Line), o))
	}
	if d.pad != nil {
		actions = append(actions, c.draftActions(d.pad.draft())...)
	}
	if q := c.posed(); q != nil {
		actions = append(actions, c.answers(q, "")...)
	}
	for _, a := range activities(c.state) {
		actions = append(actions, act(a.stop, order{Do: runLine, Session: c.session, Text: a.cancelLine}))
	}
	switch {
	case !params.invoked():
	case d.pad != nil:
		actions = append(actions, act("Redraw from the journal", order{Do: redrawChat, Session: c.session}))
	default:
		actions = append(actions, action{title: "Open the chat", command: chatCommand, order: order{Session: c.session}})
	}
	return actions
}

func (c *chat) draftActions(draft string) []action {
	if draft == "" {
		return nil
	}
	q := c.posed()
	if answer, answers := q.reads(draft); answers {
		return []action{{title: brief("Answer: " + retell(q.Ask, answer)), command: sendCommand}}
	}
	actions := []action{{title: brief("Send: " + draft), command: sendCommand}}
	if q != nil && q.Kind == event.Approval {
		actions = append(actions, act("Deny, and say why with the typed text", order{Do: denyWithNote, Session: c.session, Question: q.ID}))
	}
	return actions
}
