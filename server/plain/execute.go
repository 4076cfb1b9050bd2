package plain

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// The commands that exist only here. The first two need no argument, and so can be bound to keys.
const (
	chatCommand   = "radian.chat"
	sendCommand   = "radian.send"
	actionCommand = "radian.action"
)

// Serves reports whether a command is one for [Front.Execute].
func Serves(name string) bool {
	return name == chatCommand || name == sendCommand || name == actionCommand
}

// A Place waits until a line may be admitted, behind the inputs sent before it.
type Place func(ctx context.Context, line string) error

// An order is the argument of these commands.
type order struct {
	Do verb `json:"do,omitzero"`
	// URI is the document that it was given in.
	URI     string `json:"uri,omitzero"`
	Session string `json:"session,omitzero"`
	// Text is a line, or the id of an answer.
	Text     string `json:"text,omitzero"`
	Question string `json:"question,omitzero"`
	// From and To, which count from 1, are lines of the document to attach.
	From int `json:"from,omitzero"`
	To   int `json:"to,omitzero"`
	// Show is true if the chat comes to the front.
	Show bool `json:"show,omitzero"`
}

type verb string

const (
	runLine     verb = "run"
	composeLine verb = "compose"
	pickAnswer  verb = "answer"
	// denyWithNote refuses an approval, and sends the draft along.
	denyWithNote verb = "deny"
	redrawChat   verb = "redraw"
)

// Execute runs one of the commands that [Serves] names.
func (f *Front) Execute(ctx context.Context, name string, arguments []jsontext.Value, place Place) (err error) {
	var o order
	if len(arguments) > 1 || len(arguments) == 1 && json.Unmarshal(arguments[0], &o) != nil {
		err = event.Errorf(event.CodeUsage, "%s takes no words; radian.input sends a line", name)
	} else if name == sendCommand {
		err = f.sendFrom(ctx, o.URI, place)
	} else if err = place(ctx, o.Text); err == nil {
		err = f.carryOut(name, o)
	}
	if err != nil {
		f.complain(err.Error())
	}
	return err
}

func (f *Front) sendFrom(ctx context.Context, uri string, place Place) error {
	p := f.front.Load()
	if d := f.document(uri); d != nil {
		p = d.pad
	}
	if p == nil {
		return event.Errorf(event.CodeNotFound, "no chat file is open; %s opens one", chatCommand)
	}
	return f.send(ctx, p, place)
}

func (f *Front) carryOut(name string, o order) error {
	to := command.Request{Session: o.Session}
	path, _ := f.PathOf(o.URI)
	if folder, err := f.Client.Workspace.Folder(path); err == nil {
		to.Folder = folder.Path
	}
	agent, err := f.Client.Session(to)
	if err != nil {
		return err
	}
	if to.Session = agent.ID(); o.From > 0 {
		to.Attachments = []command.Attachment{{Path: path, From: o.From, To: o.To}}
	}
	switch {
	case name == chatCommand && !f.can.edit:
		return event.Errorf(event.CodeFailed, "the chat file needs workspace/applyEdit, which this editor lacks; radian.input sends a line")
	case name == chatCommand:
		f.with(to.Session, func(c *chat) { c.reveal(chatFile, true) })
	case o.Do == runLine:
		f.runOrder(to, o)
	case o.Do == composeLine:
		f.with(to.Session, func(c *chat) { c.compose(o.Text) })
	case o.Do == pickAnswer:
		return f.answer(to.Session, o.Question, picking(o.Text))
	case o.Do == denyWithNote:
		return f.deny(to.Session, o)
	case o.Do == redrawChat:
		f.with(to.Session, func(c *chat) {
			if c.shown() {
				err = c.redraw(agent)
			}
		})
	default:
		return event.Errorf(event.CodeUsage, "%s is what code actions run; pick one of those", actionCommand)
	}
	return err
}

// runOrder shows the result in the chat file if the order was given there.
func (f *Front) runOrder(to command.Request, o order) {
	var from *chat
	f.with(to.Session, func(c *chat) {
		if c.shown() && c.pad.uri == o.URI {
			from = c
		} else if o.Show && c.shown() {
			c.reveal(chatFile, true)
		}
	})
	untilAdmitted(func(admitted func()) {
		if to.Admitted = admitted; from != nil {
			result, err := f.submit(f.ctx, to, o.Text)
			f.conclude(from, result, err)
		} else {
			_, _ = f.Run(f.ctx, to, o.Text) // it has shown the error
		}
	})
}

func (f *Front) deny(session string, o order) error {
	d := f.document(o.URI)
	if d == nil || d.pad == nil {
		return event.Errorf(event.CodeNotFound, "the chat file has been closed")
	}
	note := d.pad.claim()
	err := f.answer(session, o.Question, &event.Answer{Selected: []string{event.Deny}, Text: note.text})
	if err != nil {
		d.pad.release(note)
	}
	d.pad.spend(note)
	return err
}
