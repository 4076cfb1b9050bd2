package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Screen is all that the server has sent.
type Screen struct {
	Panels map[string]*Panel
	// Messages holds every message, as its method, a space and its parameters.
	Messages []string
	// Asks holds the open questions.
	Asks []OpenAsk
	// Faults lists each breach of the protocol.
	Faults []string

	seq uint64
	// held keeps the notifications that come while a session is being opened.
	opening int
	held    []notification
}

// An OpenAsk is a question that waits for [Editor.Answer].
type OpenAsk struct {
	event.AskParams
	request jsonrpc2.ID
}

// A Panel is one session as a plugin would draw it.
type Panel struct {
	Items    []event.Item
	State    event.State
	Btw      event.Btw
	Returned string
	// Ended holds the state at each turn's end that no AwaitTurn has taken.
	Ended []event.State
	// since is the seq at which it was opened.
	since uint64
}

type notification struct {
	event.Stamp
	method string
	Item   jsontext.Value `json:"item"`
	State  event.State    `json:"state"`
	event.Btw
}

// Panel returns a session's panel.
func (s *Screen) Panel(session string) *Panel {
	if s.Panels == nil {
		s.Panels = map[string]*Panel{}
	}
	if s.Panels[session] == nil {
		s.Panels[session] = &Panel{}
	}
	return s.Panels[session]
}

// Handle takes each message from the server.
func (e *Editor) Handle(ctx context.Context, conn *jsonrpc2.Conn, message *jsonrpc2.Request) {
	params := jsontext.Value("null")
	if message.Params != nil {
		params = jsontext.Value(*message.Params)
	}
	var result any
	var taken bool
	if e.handle != nil {
		result, taken = e.handle(message.Method, params)
	}
	e.update(func(s *Screen) {
		s.Messages = append(s.Messages, message.Method+" "+string(params))
		switch {
		case message.Notif:
			s.notified(message.Method, params)
		case taken:
			go e.reply(message.ID, result)
		case message.Method == event.MethodAsk:
			ask := OpenAsk{request: message.ID}
			_ = json.Unmarshal(params, &ask.AskParams)
			s.Asks = append(s.Asks, ask)
			e.pair()
		default:
			go func() { _ = conn.ReplyWithError(ctx, message.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound}) }()
		}
	})
}

func (e *Editor) reply(id jsonrpc2.ID, result any) {
	encoded, _ := json.Marshal(result)
	_ = e.conn.Reply(context.Background(), id, jsontext.Value(encoded))
}

func (s *Screen) notified(method string, params jsontext.Value) {
	if method == "$/cancelRequest" {
		var cancelled struct {
			ID uint64 `json:"id"`
		}
		_ = json.Unmarshal(params, &cancelled)
		s.Asks = slices.DeleteFunc(s.Asks, func(ask OpenAsk) bool { return ask.request.Num == cancelled.ID })
	}
	if !strings.HasPrefix(method, "radian/") {
		return
	}
	n := notification{method: method}
	if err := json.Unmarshal(params, &n); err != nil || n.Session == "" || n.Seq <= s.seq {
		s.Faults = append(s.Faults, fmt.Sprintf("%s %s after seq %d: %v", method, params, s.seq, err))
	}
	if s.seq = n.Seq; s.opening > 0 {
		s.held = append(s.held, n)
	} else {
		s.draw(n)
	}
}

func (s *Screen) opened(opened event.Opened) {
	if opened.Session != "" {
		*s.Panel(opened.Session) = Panel{Items: slices.Clone(opened.Items), State: opened.State, since: opened.Seq}
	}
	if s.opening--; s.opening == 0 {
		for _, n := range s.held {
			s.draw(n)
		}
		s.held = nil
	}
}

func (s *Screen) draw(n notification) {
	switch p := s.Panel(n.Session); {
	case n.Seq <= p.since:
	case n.method == event.MethodItem:
		var item event.Item
		_ = json.Unmarshal(n.Item, &item)
		if i := p.find(item.ID); i >= 0 {
			p.Items[i] = item
		} else {
			p.Items = append(p.Items, item)
		}
	case n.method == event.MethodDelta:
		if i := p.find(strings.Trim(string(n.Item), `"`)); i >= 0 && p.Items[i].Status == event.Running {
			p.Items[i].Text += n.Text
		} else if p.since > 0 || len(p.Items) > 0 {
			s.Faults = append(s.Faults, "a delta for "+string(n.Item)+", which does not run")
		}
	case n.method == event.MethodState:
		if p.State.Turn != "" && n.State.Turns > p.State.Turns {
			p.Ended = append(p.Ended, n.State)
		}
		p.State = n.State
	case n.method == event.MethodBtw && n.Question != "":
		p.Btw = n.Btw
	case n.method == event.MethodBtw:
		p.Btw.Status, p.Btw.Text = n.Status, p.Btw.Text+n.Text
	case n.method == event.MethodReturned:
		p.Returned += n.Text
	}
}

func (p *Panel) find(id string) int {
	for i, item := range slices.Backward(p.Items) {
		if item.ID == id {
			return i
		}
	}
	return -1
}

// Transcript writes each item as "kind status [title] text".
func (p *Panel) Transcript() string {
	var text strings.Builder
	for _, item := range p.Items {
		if item.Parent != "" {
			text.WriteString("  ")
		}
		fmt.Fprintf(&text, "%s %s ", item.Kind, item.Status)
		if item.Title != "" {
			fmt.Fprintf(&text, "[%s] ", item.Title)
		}
		text.WriteString(strings.TrimRight(item.Text, "\n") + "\n")
	}
	return text.String()
}

func (e *Editor) update(change func(*Screen)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.screen)
	close(e.changed)
	e.changed = make(chan struct{})
}

// Screen returns a shallow copy of the screen. Use Await or Panel to read the panels.
func (e *Editor) Screen() Screen {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.screen
	s.Asks = slices.Clone(s.Asks)
	return s
}

// Panel returns a copy of the current session's panel.
func (e *Editor) Panel() *Panel {
	e.mu.Lock()
	defer e.mu.Unlock()
	p := *e.screen.Panel(e.Session)
	p.Items = slices.Clone(p.Items)
	return &p
}

// Await waits until a condition on the screen, and the current session's panel, holds.
func (e *Editor) Await(what string, holds func(*Screen, *Panel) bool) {
	deadline := time.After(Patience)
	for gone := false; ; {
		e.mu.Lock()
		held, changed := holds(&e.screen, e.screen.Panel(e.Session)), e.changed
		e.mu.Unlock()
		if held {
			return
		}
		if gone {
			p := e.Panel()
			e.t.Fatalf("gave up waiting for %s\nstate: %+v\nquestions: %+v\n%s\n%s", what, p.State, e.Screen().Asks, p.Transcript(), e.Log())
		}
		select {
		case <-changed:
		case <-deadline:
			gone = true
		case <-e.conn.DisconnectNotify():
			gone = true
		}
	}
}

// AwaitTurn waits for the next turn's end that has not been waited for yet.
func (e *Editor) AwaitTurn() (state event.State) {
	e.Await("the end of a turn", func(_ *Screen, p *Panel) bool {
		if len(p.Ended) == 0 {
			return false
		}
		state, p.Ended = p.Ended[0], p.Ended[1:]
		return true
	})
	return state
}

// Answer answers the oldest open question, or else the next one to come.
func (e *Editor) Answer(answer *event.Answer) {
	e.update(func(*Screen) {
		e.answers = append(e.answers, answer)
		e.pair()
	})
}

func (e *Editor) pair() {
	for s := &e.screen; len(s.Asks) > 0 && len(e.answers) > 0; s.Asks, e.answers = s.Asks[1:], e.answers[1:] {
		go e.reply(s.Asks[0].request, e.answers[0])
	}
}

// CatchUp returns once the editor has every event of the current session so far.
func (e *Editor) CatchUp() {
	var opened event.Opened
	must(e.t, e.Call(event.MethodOpen, event.Target{Session: e.Session}, &opened))
	e.Await("the events up to now", func(s *Screen, _ *Panel) bool { return s.seq >= opened.Seq })
	if opened.Draft != "" {
		must(e.t, e.Call(event.MethodDraft, event.TextParams{Target: event.Target{Session: e.Session}, Text: opened.Draft}, nil))
	}
}

// Settle waits until the current session has nothing left to do, or the server
// is gone. It opens the session, and so takes its draft.
func (e *Editor) Settle() {
	if _, err := e.Open(e.Session); err == nil {
		e.Await("an idle session", func(_ *Screen, p *Panel) bool { return p.State.Settled() || e.Gone() })
	}
}
