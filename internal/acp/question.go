package acp

import (
	"context"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A question is an open [event.Ask].
type question struct {
	event.Ask
	session string
	// call is the id of the tool call that it is shown under.
	call     string
	withdraw context.CancelFunc
}

// typeInstead is the id of the option that leads to a typed answer.
const typeInstead = "radian/type"

// ask puts a question in the best form that the client has.
func (t *thread) ask(session string, ask event.Ask) {
	id := key(session, ask.ID)
	if t.asking[id] != nil {
		return
	}
	ctx, cancel := context.WithCancel(t.ctx)
	q := &question{Ask: ask, session: session, call: key(session, ask.Item), withdraw: cancel}
	t.asking[id] = q
	if t.view.live[q.call] == nil {
		// A permission is always a call's, so the question stands for one.
		q.call = id
		t.view.item(id, event.Item{Kind: event.KindTool, Status: event.Running, Title: ask.Prompt})
	}
	switch forms := t.server.can.Load().Elicitation; {
	case q.FromModel() && forms != nil && forms.Form != nil:
		go t.elicit(ctx, q)
	case len(q.Options) == 0 || q.Multiple:
		t.askInChat(q)
	default:
		go t.permit(ctx, q, t.permission(q))
	}
}

func (t *thread) withdraw(id string) {
	q := t.asking[id]
	if q == nil {
		return
	}
	q.withdraw()
	delete(t.asking, id)
	t.typed.CompareAndSwap(q, nil)
	if it := t.view.live[q.call]; it != nil {
		if q.call == id {
			it.Status = event.Done
		}
		t.view.item(q.call, it.Item)
	}
}

// answer reports whether the question was still open.
func (t *thread) answer(q *question, answer *event.Answer) bool {
	t.typed.CompareAndSwap(q, nil)
	agent := t.client.Workspace.Agent(q.session)
	return agent != nil && agent.Answer(q.ID, answer)
}

func (t *thread) permission(q *question) sdk.RequestPermissionRequest {
	call, said := t.view.live[q.call].Item, verbatim(q.Prompt)
	if q.Command != "" && !strings.Contains(q.Prompt, q.Command) {
		said += "\n\n" + command.Fence("sh", q.Command)
	}
	r := sdk.RequestPermissionRequest{SessionId: t.id, ToolCall: sdk.ToolCallUpdate{
		ToolCallId: sdk.ToolCallId(q.call), Title: sdk.PatchSet(call.Title), Kind: sdk.PatchSet(kindOf(call)),
		Status: sdk.PatchSet(sdk.ToolCallStatusPending), Content: sdk.PatchSet(append(content(call), markdown(said))),
	}}
	if q.FromModel() {
		r.Options = []sdk.PermissionOption{{OptionId: typeInstead, Name: "Type an answer", Kind: sdk.PermissionOptionKindRejectOnce}}
	}
	for i, option := range q.Options {
		kind := sdk.PermissionOptionKindAllowOnce
		if i == 0 && !q.FromModel() {
			kind = sdk.PermissionOptionKindRejectOnce
		} else if option.ID == event.Always {
			kind = sdk.PermissionOptionKindAllowAlways
		}
		r.Options = append(r.Options, sdk.PermissionOption{OptionId: sdk.PermissionOptionId(option.ID), Name: label(option), Kind: kind})
	}
	return r
}

func label(option event.Option) string {
	return strings.TrimSuffix(option.Label+": "+option.Detail, ": ")
}

// permit asks by buttons. Whatever is not one of them declines.
func (t *thread) permit(ctx context.Context, q *question, request sdk.RequestPermissionRequest) {
	response, err := t.server.conn.RequestPermission(ctx, request)
	switch picked := response.Outcome.Selected; {
	case ctx.Err() != nil:
	case err != nil:
		t.answer(q, nil)
	case picked == nil:
		// The client has cancelled the prompt. Declining would let the turn go on until we heard of that.
		t.cancel()
	case picked.OptionId == typeInstead && q.FromModel():
		t.do(func() {
			if ctx.Err() == nil {
				t.askInChat(q)
			}
		})
	default:
		t.answer(q, &event.Answer{Selected: []string{string(picked.OptionId)}})
	}
}

// askInChat ends the prompt while its turn waits, so that the user can type.
func (t *thread) askInChat(q *question) {
	text, how := verbatim(q.Prompt)+"\n", "Your next message is the answer"
	for _, line := range q.Numbered() {
		text += "\n" + verbatim(line)
	}
	if q.Multiple && len(q.Options) > 0 {
		how += ", such as 1,2"
	}
	t.view.say(event.KindAssistant, key(q.session, q.ID), strings.TrimSpace(text)+"\n\n"+how+`; "skip" declines.`)
	t.typed.Store(q)
	t.stir()
}

// The fields of a question's form.
const choiceField, textField = "choice", "text"

func (t *thread) elicit(ctx context.Context, q *question) {
	response, err := t.server.conn.CreateElicitation(ctx, sdk.CreateElicitationRequest{Form: &sdk.CreateElicitationForm{
		Mode: "form", Message: q.Prompt, RequestedSchema: form(q.Ask),
		Session: &sdk.ElicitationSessionScope{SessionId: t.id, ToolCallId: new(sdk.ToolCallId(q.call))},
	}})
	if err != nil || response.Accept == nil {
		t.answer(q, nil)
		return
	}
	t.answer(q, &event.Answer{
		Selected: texts(response.Accept.Content[choiceField]), Text: strings.Join(texts(response.Accept.Content[textField]), "\n"),
	})
}

func form(ask event.Ask) sdk.ElicitationSchema {
	text := &sdk.ElicitationPropertySchemaString{Type: "string", Title: new("Your answer")}
	schema := sdk.ElicitationSchema{Type: "object", Properties: map[string]sdk.ElicitationPropertySchema{textField: {String: text}}}
	if len(ask.Options) == 0 {
		return schema
	}
	text.Title = new("Or in your own words")
	choices := make([]sdk.EnumOption, len(ask.Options))
	for i, option := range ask.Options {
		choices[i] = sdk.EnumOption{Const: option.ID, Title: label(option)}
	}
	choice := sdk.ElicitationPropertySchema{String: &sdk.ElicitationPropertySchemaString{Type: "string", Title: new("Choose one"), OneOf: choices}}
	if ask.Multiple {
		choice = sdk.ElicitationPropertySchema{Array: &sdk.ElicitationPropertySchemaArray{
			Type: "array", Title: new("Choose any"), Items: sdk.MultiSelectItems{Titled: &sdk.TitledMultiSelectItems{AnyOf: choices}},
		}}
	}
	schema.Properties[choiceField] = choice
	return schema
}

func texts(value sdk.ElicitationContentValue) []string {
	switch {
	case value.String != nil:
		return []string{string(*value.String)}
	case value.StringArray != nil:
		return *value.StringArray
	}
	return nil
}
