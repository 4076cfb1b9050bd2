package plain

import (
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A chat is one session as the editor shows it, whether its file is open or not.
type chat struct {
	f       *Front
	session string

	// pad is the chat file as it was last opened, and transcript writes to it.
	pad        *pad
	transcript *transcript
	// since is the seq up to which the transcript was drawn from the journal.
	since uint64
	// fills wait for the file to open.
	fills []string
	// rows holds the actions of each row of a page, by the line that shows it.
	rows map[string][]event.Action

	sheets map[kind]*sheet
	// aside is the side answer that is streaming.
	aside *prose
	// used holds the files that are this process's to remove.
	used map[kind]bool

	state     event.State
	tasks     map[string]*task
	questions []*question
}

func newChat(f *Front, session string) *chat {
	return &chat{
		f: f, session: session, rows: map[string][]event.Action{}, used: map[kind]bool{}, tasks: map[string]*task{},
		sheets: map[kind]*sheet{btwFile: {}, outputFile: {}},
	}
}

// shown reports whether the chat file is open.
func (c *chat) shown() bool { return c.pad != nil && c.pad.isOpen() }

// agent is the session, or nil once it has ended.
func (c *chat) agent() *workspace.Agent { return c.f.Client.Workspace.Agent(c.session) }

// attach gives a chat file that the editor opened its session.
func (f *Front) attach(p *pad, session string) error {
	agent, missing := f.Client.Workspace.Resume(session)
	err := missing
	if event.CodeOf(missing) == event.CodeNotFound {
		// The file has outlived a session that never got a message, and so was never stored.
		var folder *workspace.Folder
		if folder, err = f.Client.Workspace.Folder(""); err == nil {
			agent, err = folder.Fresh()
		}
	}
	if err != nil {
		return err
	}
	f.with(agent.ID(), func(c *chat) {
		c.pad, c.used[chatFile] = p, true
		if err = c.redraw(agent); err != nil {
			c.pad = nil
			return
		}
		if p.chat = c; missing != nil {
			c.say(noticeMark, "This is a new session, since "+missing.Error()+".")
		}
		go p.tend(p.step)
	})
	return err
}

// redraw replaces the transcript with the journal's, and leaves the composer alone.
func (c *chat) redraw(agent *workspace.Agent) error {
	opened, err := agent.Open(c.f.Client.Feed)
	if err != nil {
		return err
	}
	c.pad.restart()
	c.since, c.transcript = opened.Seq, newTranscript(c.pad.write)
	if opened.Older != "" {
		c.say(noticeMark, "This is the newest part of the session; /export writes all of it.")
	}
	for _, it := range opened.Items {
		c.transcript.item(it)
	}
	if len(c.questions) > 0 {
		c.writeQuestion()
	}
	// An editor that saved the file has kept the draft too.
	if !strings.Contains(c.pad.draft(), strings.TrimSpace(opened.Draft)) {
		c.pad.fill(opened.Draft)
	}
	for _, text := range c.fills {
		c.pad.fill(text)
	}
	c.fills = nil
	c.track(opened.State)
	return nil
}

// keepDraft stores what was typed in a chat file, which is nil for any other, and not sent.
func (c *chat) keepDraft(p *pad) {
	if p == nil || p.unsent() == "" {
		return
	}
	agent := c.agent()
	var err error
	if agent == nil {
		// The file stays open after /new, and so can be typed in.
		if agent, err = c.f.Client.Workspace.Resume(c.session); err == nil {
			defer func() { _ = agent.End() }()
		}
	}
	if err == nil {
		err = agent.SetDraft(p.unsent())
	}
	if err != nil {
		c.f.complain("This text was not sent, and could not be kept (" + err.Error() + "):\n" + p.unsent())
	}
}

func (c *chat) event(e event.Event) {
	switch {
	case e.Ask != nil:
		c.ask(*e.Ask)
	case e.Withdrawn != "":
		c.withdraw(e.Withdrawn)
	case e.Btw != nil:
		c.sideAnswer(*e.Btw)
	case e.Seq <= c.since:
	case e.Returned != nil:
		c.takeBack(e.Returned.Text)
	case e.State != nil:
		c.track(*e.State)
		if agent := c.agent(); e.State.Stale && c.shown() && agent != nil {
			_ = c.redraw(agent) // fails only if the session has just ended
		}
	case e.Item != nil:
		c.item(*e.Item)
	case e.Delta != nil && c.shown():
		c.transcript.delta(e.Delta.Item, e.Delta.Text)
	}
}

// item writes an item in the chat file. While that is closed, what needs reading comes as a message.
func (c *chat) item(it event.Item) {
	c.report(it)
	switch {
	case c.shown():
		c.transcript.item(it)
	case it.Status == event.Running || it.Parent != "" || strings.TrimSpace(it.Text) == "":
	case it.Kind == event.KindNotice && it.Status == event.Failed:
		c.f.complain(it.Text)
	case it.Kind == event.KindNotice || it.Kind == event.KindAssistant || it.Kind == event.KindShell:
		c.f.tell(it.Text)
	}
}

// takeBack moves text that a cancel left in the session's draft to the composer.
func (c *chat) takeBack(text string) {
	if !c.shown() {
		return
	}
	c.pad.fill(text)
	if agent := c.agent(); agent != nil {
		_ = agent.SetDraft("") // at worst the text comes back twice
	}
}

// compose puts text in the composer, and brings that to the front.
func (c *chat) compose(text string) {
	switch {
	case !c.f.can.edit:
		c.f.tell(text)
		return
	case c.shown():
		c.pad.fill(text)
	default:
		c.fills = append(c.fills, text)
	}
	c.reveal(chatFile, true)
}

// say adds a remark of the front end's own, which no journal holds.
func (c *chat) say(mark, text string) { c.transcript.block(remark(mark, text)) }
