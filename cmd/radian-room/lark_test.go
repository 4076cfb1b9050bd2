package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func (l *larkService) flags() []string { return []string{"--lark", l.URL, "--lark-user", "ou_lin=Lin"} }

// bound opens a room, and binds the chat oc_team to it.
func bound(t *testing.T) (*e2e.World, *larkService, *e2e.Member) {
	w := newWorld(t)
	l := startLark(t, w)
	_, ada := withAda(w, l.flags()...)
	ada.Say("@ada said before the chat was bound")
	l.awaitConnection(1)
	l.deliver(l.text("ou_lin", "oc_team", "/bind"))
	l.expect("oc_team This chat is bound to the room. Agents: radian")
	return w, l, ada
}

func TestLarkRelaysBothWays(t *testing.T) {
	w, l, ada := bound(t)
	say := func(text string) { l.deliver(l.text("ou_lin", "oc_team", text)) }
	w.Model.Add(asks(true), reply{Say: `<at user_id="all">done</at>`})
	say("set up storage for @_user_2")
	equal(t, "the kind", ada.Await("Lin: set up storage for @Wen").Kind, "human")
	l.expect("oc_team On it 👌", "oc_team ❓ Which database")
	say("1，3")
	l.expect(`oc_team <at user_id="all">done</at>`)
	has(t, lastRequest(w), "answered: Postgres; Redis")

	say("/clear")
	l.expect("oc_team Cleared")
	say("用量")
	l.expect("oc_team Lifetime usage")
	ada.Say("@Lin hello from the browser")
	l.expect("oc_team ada: @Lin hello from the browser")

	// A joined agent acknowledges what comes from the chat, and is named there.
	far, _ := another(t, ada.Room, "bob")
	far.Model.Add(reply{Say: "read it"})
	l.deliver(l.message("ou_lin", "oc_team", "post", args{"title": "", "content": [][]args{
		{{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " @bob read "}, {"tag": "a", "text": "this", "href": "https://example.com"}},
		{{"tag": "code_block", "text": "x := 1"}},
	}}))
	ada.Await("Lin: @bob read this (https://example.com)\nx := 1")
	l.expect("oc_team bob: On it 👌", "oc_team bob: read it")
	equal(t, "lines on standard output", strings.Count(ada.Room.Out.String(), "\n"), 1)
	lacks(t, ada.Room.Errors.String(), larkSecret)
}

func TestLarkHasItsOwnCommandsAndUsers(t *testing.T) {
	_, l, ada := bound(t)
	l.deliver(l.text("ou_stranger", "oc_team", "STRANGER"), l.text("ou_stranger", "oc_other", "/bind"))
	ada.Room.AwaitTold("--lark-user ou_stranger=NAME")
	for _, c := range [][3]string{
		{"oc_team", "/help", "oc_team /bind — "},
		{"oc_team", "/commands", "oc_team /clear — "},
		{"oc_other", "ELSEWHERE", "oc_other This chat is not bound"},
		{"oc_other", "/unbind", "oc_other This chat is not bound"},
		{"oc_team", "/status", "oc_team This chat is bound"},
		{"oc_team", strings.Repeat("x", 70_000), "oc_team That was not relayed"},
		{"oc_team", "/unbind", "oc_team This chat is not bound"},
	} {
		l.deliver(l.text("ou_lin", c[0], c[1]))
		l.expect(c[2])
	}
	ada.Say("@ada said while nothing was bound")
	l.deliver(l.text("ou_lin", "oc_other", "/bind"), l.message("ou_lin", "oc_other", "image", args{"image_key": "img_1"}))
	l.expect("oc_other This chat is bound", "oc_other Only text")
	l.deliver(l.text("ou_lin", "oc_team", "/bind"))
	l.expect("oc_other Lin has bound another chat", "oc_team This chat is bound")
	lacks(t, ada.String(), "STRANGER", "ELSEWHERE", "/status")
}

func TestLarkRedeliveryAndReconnection(t *testing.T) {
	w, l, ada := bound(t)
	var events [][]byte
	var want string
	for i := range 8 {
		events, want = append(events, l.text("ou_lin", "oc_team", fmt.Sprint("@ada ", i))), want+fmt.Sprintln("Lin: @ada", i)
	}
	status := l.text("ou_lin", "oc_team", "/status")
	l.deliver(append(events, events[0], status, status)...)
	l.expect("oc_team This chat is bound")

	l.with(func() { l.socket.Close() })
	l.awaitConnection(2)
	l.deliver(events...)

	// What the chat missed while the bridge was off comes once it is back.
	ada.Room.Kill()
	ada.Room = w.Host()
	ada.Say("@Lin you missed this")
	ada.Room.Stop()
	ada.Room = w.Host(l.flags()...)
	l.awaitConnection(3)
	l.expect("oc_team ada: @Lin you missed this")
	l.deliver(events[7], status, l.text("ou_lin", "oc_team", "/context"))
	l.expect("oc_team Context")
	has(t, ada.String(), "was bound\n"+want+"ada: @Lin you missed this\nLin: /context\n")
}

func TestLarkLimits(t *testing.T) {
	_, l, ada := bound(t)
	l.with(func() { l.faults = []string{"limit", "lost", "", "refuse"} })
	// Each of these bytes takes six in a request.
	long := "@Lin " + strings.Repeat("<", 24_000) + "END"
	ada.Say("@Lin one", "@Lin refused", long, "@Lin last")
	l.expect("oc_team ada: @Lin one")
	var joined string
	for !strings.HasSuffix(joined, "END") {
		joined += strings.TrimPrefix(l.next(), "oc_team ")
	}
	equal(t, "the parts make the whole", joined == "ada: "+long, true)
	l.expect("oc_team ada: @Lin last")
	ada.Room.AwaitTold("code 230002")
}

func TestLarkRefusesTheApp(t *testing.T) {
	w := newWorld(t)
	l := startLark(t, w)
	w.Env = append(w.Env, "LARK_APP_SECRET=wrong")
	has(t, finish(t, w, 1, append([]string{"host"}, l.flags()...)...), "app_secret is invalid", "check LARK_APP_ID")
}
