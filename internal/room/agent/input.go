package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/session"
)

const (
	maxHeld = 1000
	// The model gets the start of each of the last few messages that were for others.
	maxOverheard, overheardSize = 20, 2000
	// cursorStride is how far the cursor lags behind those before it moves, which takes a write.
	cursorStride = 500
)

const briefing = "You are %s, an agent in a shared chat, where each message starts with its author. All that you write is posted there " +
	"and may be read on a phone, so be brief. Nobody there can approve anything. Another agent acts only if you write @ and its name."

// An inbox holds what the room has said, until the session gets it.
type inbox struct {
	// held waits for a compaction, so that what follows /compact acts after it.
	held []room.Message
	// answered is the seq of the last answer to a question, which does not wait for them.
	answered  int
	overheard []room.Message
	// briefed is true while the conversation holds the briefing.
	briefed bool
}

// commandOf returns the command that a message calls. Only a human's can.
func commandOf(m room.Message) (*command.Command, string) {
	if m.Kind != room.Human {
		return nil, ""
	}
	return room.Command(m.Body())
}

func (a *Agent) hear(m room.Message) {
	entry, _ := commandOf(m)
	switch {
	case m.Author == a.seat.Name || m.Card != "":
	case !slices.Contains(m.To, a.seat.Name):
		if entry == nil {
			a.overheard = append(a.overheard[max(0, len(a.overheard)+1-maxOverheard):], m)
		}
	case entry == nil && a.answers(m):
		a.answered = m.Seq
	default:
		a.held = append(a.held, m)
	}
}

// answers gives a message to the open question, if a human wrote it after the card was posted.
func (a *Agent) answers(m room.Message) bool {
	if a.asked == nil || m.Kind != room.Human || m.Seq < a.askedAt || !a.session.Answer(a.asked.ID, a.asked.Typed(m.Body())) {
		return false
	}
	a.asked = nil
	return true
}

// work acts on the held messages, in order.
func (a *Agent) work(ctx context.Context) error {
	for len(a.held) > 0 && !a.mustWait() {
		m := a.held[0]
		a.held = a.held[1:]
		// What the session did before this message is shown before its effect.
		err := a.show(ctx, a.client.Feed.Take())
		if err != nil {
			return err
		}
		if entry, args := commandOf(m); entry != nil {
			err = a.obey(ctx, entry, args)
		} else {
			err = a.relay(ctx, m)
		}
		if err != nil {
			return err
		}
		a.Membership.Cursor = m.Seq
		if err := a.save(); err != nil {
			return err
		}
	}
	if len(a.held) > 0 {
		return nil
	}
	a.Membership.Cursor = max(a.Membership.Cursor, a.answered)
	if len(a.overheard) > 0 && a.overheard[0].Seq > a.Membership.Cursor+cursorStride {
		a.Membership.Cursor = a.overheard[0].Seq - 1
	}
	return nil
}

// mustWait is true while a compaction runs or waits for a turn. But /clear is
// the room's only way to stop a turn, so it never waits for one.
func (a *Agent) mustWait() bool {
	state := a.session.State()
	clears := func(m room.Message) bool {
		entry, args := commandOf(m)
		return entry != nil && entry.Name == "clear" && args == ""
	}
	return slices.Contains(state.Side, string(session.Compact)) && (state.Turn == "" || !slices.ContainsFunc(a.held, clears))
}

func quote(m room.Message) string {
	if m.Kind == room.Agent {
		return m.Author + " (another agent): " + m.Text
	}
	return m.Author + ": " + m.Text
}

// relay gives the session an ordinary message. It passes no parser on the way,
// so a slash, a ! and an @path stay text.
func (a *Agent) relay(ctx context.Context, m room.Message) error {
	if a.journalled(m) {
		a.overheard = nil
		return nil
	}
	meter, _ := a.session.Usage()
	if err := a.afford(meter); err != nil {
		return a.refuse(ctx, err)
	}
	if m.Kind == room.Human && (a.seat.Ack || m.Via != "") {
		if err := a.post(ctx, room.Ack, a.say(onIt)); err != nil {
			return err
		}
	}
	said := session.Message{Text: quote(m)}
	attach := func(text string) {
		said.Attached = append(said.Attached, model.Part{Kind: model.TextPart, Text: "\n\n" + text})
	}
	if len(a.overheard) > 0 {
		lines := []string{"Said in the chat before this, and not to you:"}
		for _, other := range a.overheard {
			lines = append(lines, room.Split(quote(other), overheardSize)[0])
		}
		attach(strings.Join(lines, "\n"))
	}
	if !a.briefed {
		attach(fmt.Sprintf(briefing, a.seat.Name))
	}
	a.Membership.Offered, a.Membership.Working = m.Seq, true
	if err := a.save(); err != nil {
		return err
	}
	// A person may steer a turn. Another agent waits for its end.
	if err := a.session.Say(ctx, said, m.Kind == room.Agent); err != nil {
		a.Membership.Working = a.session.Busy()
		return a.refuse(ctx, err)
	}
	a.overheard, a.briefed = nil, true
	return nil
}

// journalled reports whether the last run gave the session this message, and died before it could note that.
func (a *Agent) journalled(m room.Message) bool {
	if m.Seq != a.Membership.Offered {
		return false
	}
	var newest string
	// If the journal cannot be read, twice is better than never.
	_, _ = a.session.ItemsBackTo(func(it event.Item) bool {
		if it.Kind == event.KindUser {
			newest = it.Text
		}
		return newest != ""
	})
	return newest == a.Folder.Mask().Hide(quote(m))
}

func (a *Agent) obey(ctx context.Context, entry *command.Command, args string) error {
	result, err := a.client.Run(ctx, command.Request{Session: a.session.ID()}, entry.Name, args)
	if err != nil {
		// A /clear that reports a failure has still ended the session.
		if a.Folder.Workspace.Agent(a.session.ID()) == nil {
			return err
		}
		return a.refuse(ctx, err)
	}
	if result.Session != a.session.ID() {
		a.use(a.Folder.Workspace.Agent(result.Session))
		a.Membership.Working = false
		if err := a.count(); err != nil {
			return err
		}
		return a.post(ctx, room.Closed, a.say(cleared))
	}
	text, err := a.describe(entry, result)
	if err != nil {
		return a.refuse(ctx, err)
	}
	return a.post(ctx, room.Notice, text)
}

// refuse tells the room why nothing was done. A fault in the owner's files may quote them, so only the owner hears it.
func (a *Agent) refuse(ctx context.Context, cause error) error {
	text := cause.Error()
	switch event.CodeOf(cause) {
	case event.CodeSettings, event.CodeNoModel, event.CodeDamaged:
		a.seat.Tell(text)
		text = a.say(notSetUp)
	}
	if phrase, known := coreWords[text]; known {
		text = a.say(phrase)
	}
	return a.post(ctx, room.Notice, "⚠️ "+text)
}
