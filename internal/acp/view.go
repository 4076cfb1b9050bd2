package acp

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A view turns events into updates, and remembers what it must of those sent.
type view struct {
	send func(sdk.SessionUpdate)
	// live holds the items that run, by key.
	live map[string]*liveItem
	// last is the id of the message that was added to last, unless a call has come since.
	last string
	// made counts the messages that stand for no item.
	made int
	// aside is the id of the answer to the side question.
	aside string
	state event.State
	// problem is the newest error notice, and failure why this prompt's last turn failed.
	problem string
	failure error
}

type liveItem struct {
	event.Item
	// sent is how much of a message's text the client has.
	sent int
}

func newView(send func(sdk.SessionUpdate)) *view {
	return &view{send: send, live: map[string]*liveItem{}}
}

// key makes an id unique in a thread, which may show several sessions.
func key(session, id string) string { return session + "/" + id }

// begin notes that the client has shown a prompt.
func (v *view) begin() { v.last, v.failure = "", nil }

func (v *view) replay(session string, items []event.Item) {
	for _, it := range items {
		if it.Kind == event.KindUser && it.Parent == "" {
			v.say(event.KindUser, key(session, it.ID), it.Text)
		}
		v.item(key(session, it.ID), it)
	}
}

func (v *view) event(e event.Event) {
	switch {
	case e.Item != nil:
		v.item(key(e.Session, e.Item.ID), *e.Item)
	case e.Delta != nil:
		v.delta(key(e.Session, e.Delta.Item), e.Delta.Text)
	case e.Btw != nil:
		v.btw(*e.Btw)
	case e.Returned != nil:
		v.notice("This was not sent:\n" + e.Returned.Text)
	case e.State != nil:
		v.report(*e.State)
	}
}

func (v *view) item(id string, it event.Item) {
	before, known := v.live[id]
	switch {
	case it.Kind == event.KindTool || it.Kind == event.KindShell || it.Kind == event.KindCompaction:
		v.call(id, it, known)
	case it.Parent != "" || it.Kind == event.KindUser:
		return // a subagent's words come back as its call's result, and the client shows the user's
	case it.Kind == event.KindPlan:
		v.send(plan(it.Plan))
	case it.Kind == event.KindNotice:
		if v.say(event.KindAssistant, id, verbatim(it.Text)); it.Status == event.Failed {
			v.problem = it.Text
		}
	case known:
		v.say(it.Kind, id, it.Text[min(before.sent, len(it.Text)):])
	default:
		v.say(it.Kind, id, it.Text)
	}
	if delete(v.live, id); it.Status == event.Running {
		v.live[id] = &liveItem{Item: it, sent: len(it.Text)}
	}
}

func (v *view) delta(id, text string) {
	switch it := v.live[id]; {
	case it == nil:
	case it.Kind == event.KindAssistant || it.Kind == event.KindReasoning:
		it.sent += len(text)
		v.say(it.Kind, id, text)
	default:
		it.Text = tail(it.Text + text)
		v.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateContent(content(it.Item))))
	}
}

// say adds to a message.
func (v *view) say(kind event.Kind, id, text string) {
	if text == "" {
		return
	}
	message := new(sdk.MessageId(id))
	switch kind {
	case event.KindUser:
		v.last = ""
		v.send(sdk.SessionUpdate{UserMessageChunk: &sdk.SessionUpdateUserMessageChunk{Content: sdk.TextBlock(text), MessageId: message}})
	case event.KindReasoning:
		v.send(sdk.SessionUpdate{AgentThoughtChunk: &sdk.SessionUpdateAgentThoughtChunk{Content: sdk.TextBlock(text), MessageId: message}})
	default:
		if v.last != "" && v.last != id {
			text = "\n\n" + text // a client that knows no message ids joins the two
		}
		v.last = id
		v.send(sdk.SessionUpdate{AgentMessageChunk: &sdk.SessionUpdateAgentMessageChunk{Content: sdk.TextBlock(text), MessageId: message}})
	}
}

func (v *view) newID() string {
	v.made++
	return strconv.Itoa(v.made)
}

func (v *view) notice(text string) { v.say(event.KindAssistant, v.newID(), verbatim(text)) }

func (v *view) result(result event.Result) {
	v.notice(result.Text)
	if result.Data != nil && result.Data.Compose != "" {
		v.notice("To edit and send again:\n" + result.Data.Compose)
	}
}

func (v *view) btw(piece event.Btw) {
	if piece.Question != "" {
		v.aside = v.newID()
	}
	if piece.Status == event.Failed {
		v.failure = errors.New(piece.Text)
		return
	}
	v.say(event.KindAssistant, v.aside, piece.Text)
}

// report sends what has changed of the state, once a turn has ended.
func (v *view) report(state event.State) {
	before := v.state
	if v.state.Turn = state.Turn; before.Turn != "" && before.Turn != state.Turn {
		if v.failure = nil; state.Outcome == event.Failed {
			v.failure = errors.New(cmp.Or(v.problem, "the turn failed"))
		}
	}
	if state.Status != event.Idle {
		return
	}
	v.state = state
	if state.Title != before.Title && state.Title != "" {
		v.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(state.Title)}})
	}
	if state.Window > 0 && (state.Tokens != before.Tokens || state.Window != before.Window || state.Cost != before.Cost) {
		usage := &sdk.SessionUsageUpdate{Used: int64(state.Tokens), Size: int64(state.Window)}
		if state.Cost > 0 {
			usage.Cost = &sdk.Cost{Amount: state.Cost, Currency: "USD"}
		}
		v.send(sdk.SessionUpdate{UsageUpdate: usage})
	}
}

func plan(steps []event.Step) sdk.SessionUpdate {
	entries := make([]sdk.PlanEntry, len(steps))
	for i, step := range steps {
		entries[i] = sdk.PlanEntry{Content: step.Text, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatusPending}
		switch step.Status {
		case event.StepActive:
			entries[i].Status = sdk.PlanEntryStatusInProgress
		case event.StepDone:
			entries[i].Status = sdk.PlanEntryStatusCompleted
		}
	}
	return sdk.UpdatePlan(entries...)
}

// verbatim is Markdown that shows plain text as it is.
func verbatim(text string) string {
	if text = strings.Trim(text, "\r\n"); strings.ContainsAny(text, "\r\n") {
		return command.Fence("", text) + "\n"
	}
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>#~&$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
