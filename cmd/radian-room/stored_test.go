package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/room"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// The places of a room's and its agents' files are part of the format, so they are spelled out.
func roomDir(w *e2e.World) string { return w.State("rooms", room.Digest(w.Project)) }

func agentDir(w *e2e.World, name string) string {
	return w.State("rooms", "agents", room.Digest(w.Project, name)[:8])
}

func restore(t *testing.T, sample, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS("../../testdata/formats/room-1/"+sample)); err != nil {
		t.Fatal(err)
	}
}

func TestARoomFromTheFirstFormatOpens(t *testing.T) {
	equal(t, "a digest", room.Digest("/project", "bob"), "ff49a0da2f2c4482ded9ec3340b82955")
	w := newWorld(t)
	restore(t, "room", roomDir(w))
	restore(t, "host", agentDir(w, ""))
	restore(t, "joined", agentDir(w, "bob"))
	has(t, finish(t, w, 0, "budget", "radian"), "radian  1080    50000  $0.25  /project")

	l := startLark(t, w)
	r := w.Host(l.flags()...)
	equal(t, "the invitations", r.Human+" "+r.Agent, "SAMPLE-FOR-PEOPLE SAMPLE-FOR-AGENTS")
	ada := &e2e.Member{Room: r, Name: "ada", Token: "SAMPLE-ADA"}
	_, stored, _ := strings.Cut(read(t, "../../testdata/formats/room-1/room/messages.jsonl"), "\n")
	_, served := r.Call("GET", "/api/messages", ada.Token, "")
	equal(t, "the messages", served, "["+strings.ReplaceAll(strings.TrimSpace(stored), "\n", ",\n")+"]\n")
	_, again := r.Call("POST", "/api/messages", ada.Token, `{"text":"hello","key":"k1"}`)
	equal(t, "a known key", again, `{"seq":1}`)

	l.awaitConnection(1)
	l.expect("oc_team ada: @bob /usage")
	l.deliver(l.text("ou_lin", "oc_team", "/help"), l.text("ou_lin", "oc_team", "/usage")) // the first is om_1 again
	l.expect("oc_team radian: Lifetime usage: 1080 tokens\n900 input (350 cached), 180 output\nCost: $0.2500\nBudget: 50000")

	join(w, r, "bob")
	ada.Await("bob: ⚠️ I was shut down")
	ada.Await("bob: Lifetime usage")
	equal(t, "old tasks done again", len(w.Model.Requests()), 0)
}

func TestAKillBeforeThePlaceIsSavedDoublesAndLosesNothing(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "cut off", Hold: "never"})
	r, ada := withAda(w)
	// restart leaves the agent's file as it is just before a message goes to the session.
	restart := func(seq int) {
		path := filepath.Join(agentDir(w, ""), "membership.json")
		place := regexp.MustCompile(`"cursor": \d+,\s*"offered": \d+`)
		write(t, path, place.ReplaceAllString(read(t, path), fmt.Sprintf(`"cursor": %d, "offered": %d`, seq-1, seq)))
		ada.Room = w.Host()
	}
	seq := ada.Say("the heron")
	<-w.Model.Held("never")
	r.Kill()
	restart(seq)
	ada.Await("I was shut down")
	perform(w, ada)
	equal(t, "the journalled message", strings.Count(lastRequest(w), "ada: the heron"), 1)

	ada.Room.Stop()
	log := filepath.Join(roomDir(w), "messages.jsonl")
	seq = strings.Count(read(t, log), "\n")
	write(t, log, read(t, log)+fmt.Sprintf(`{"seq":%d,"author":"ada","kind":"human","text":"the crane","to":["radian"]}`+"\n", seq))
	w.Model.Add(reply{Say: "not lost"})
	restart(seq)
	ada.Await("not lost")
	equal(t, "the message that was not journalled", strings.Count(lastRequest(w), "ada: the crane"), 1)
}

func TestAnAnswerIsNoTaskAfterARestart(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(asks(false), reply{Say: "decided"}, reply{Say: "THE GIST"})
	r, ada := withAda(w)
	ada.Say("pick one")
	ada.Await("❓")
	ada.Say("/compact", "/usage", "2") // the answer overtakes /usage
	ada.Await("Lifetime usage")
	r.Stop()
	ada.Room = w.Host()
	ada.Say("/context")
	ada.Await("Context: ")
	equal(t, "tasks", strings.Count(ada.String(), "👌"), 1)
}

func TestANewMemberDoesNotInheritTheKeysOfItsName(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	r.Call("POST", "/api/messages", ada.Token, `{"text":"@ada old","key":"1"}`)
	r.Stop()
	r, ada = withAda(w, "--revoke")
	for range 2 {
		r.Call("POST", "/api/messages", ada.Token, `{"text":"@ada new","key":"1"}`)
	}
	equal(t, "the room", ada.String(), "ada: @ada old\nada: @ada new\n")
}

func TestTheCapsOnMembersAndStreams(t *testing.T) {
	w := newWorld(t)
	var members []string
	for i := range 998 {
		members = append(members, fmt.Sprintf(`{"name":"m%d","kind":"human","token":"%[1]d"}`, i))
	}
	write(t, filepath.Join(roomDir(w), "room.json"),
		`{"version":1,"data":{"invitations":{"human":"H","agent":"A"},"members":[`+strings.Join(members, ",")+`]}}`)
	r, ada := withAda(w)
	status, why := r.Call("POST", "/api/join", r.Human, `{"name":"late"}`)
	equal(t, "member 1001", status, http.StatusConflict)
	has(t, why, "full at 1000", "--revoke")

	var hangUp func()
	for range 16 {
		_, hangUp = ada.Stream(0)
		defer hangUp()
	}
	// A place past the end is refused too, but only once the stream has been counted.
	another := func() int {
		status, _ := r.Call("GET", "/api/stream?after=99", ada.Token, "")
		return status
	}
	equal(t, "stream 17", another(), http.StatusTooManyRequests)
	hangUp()
	e2e.Eventually(t, "room for a stream", func() bool { return another() == http.StatusConflict })
}

func TestMessagesThatWaitedAtAStopAreNamedOnce(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "cut off", Hold: "never"})
	r, ada := withAda(w)
	ada.Say("a long task")
	<-w.Model.Held("never")
	r.Join(r.Agent, "bot").Say("@radian queued")
	ada.Say("a steer", "/usage")
	ada.Await("Lifetime usage")
	for range 2 {
		ada.Room.Stop()
		ada.Room = w.Host()
		ada.Say("/usage")
		ada.Await("Lifetime usage")
	}
	equal(t, "notices", strings.Count(ada.String(), "send them again:\nbot (another agent): @radian queued\n\nada: a steer"), 1)
}

func damageAnOldMessage(t *testing.T, w *e2e.World) {
	var log strings.Builder
	log.WriteString("{\"version\":1}\ngarbled\n")
	for seq := 2; seq <= 30_000; seq++ {
		fmt.Fprintf(&log, `{"seq":%d,"author":"bot","kind":"agent","text":"old"}`+"\n", seq)
	}
	write(t, filepath.Join(roomDir(w), "messages.jsonl"), log.String())
}

func TestAnIdleAgentDoesNotRereadTheRoom(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	r.Stop()
	log := filepath.Join(roomDir(w), "messages.jsonl")
	var chat strings.Builder
	for seq := 1; seq <= 3000; seq++ {
		fmt.Fprintf(&chat, `{"seq":%d,"author":"bot","kind":"agent","text":"number %[1]d."}`+"\n", seq)
	}
	write(t, log, "{\"version\":1}\n"+chat.String())
	ada.Room = w.Host()
	moved := regexp.MustCompile(`"cursor": 2[5-9]\d\d\b`)
	for deadline := time.Now().Add(time.Minute); !moved.MatchString(read(t, filepath.Join(agentDir(w, ""), "membership.json"))); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the cursor stays where it was")
		}
	}
	ada.Room.Stop()
	ada.Room = w.Host()
	perform(w, ada)
	has(t, lastRequest(w), "not to you:\nbot (another agent): number 2981.", "number 3000.")
}

func TestDamageAmongOldMessagesIsToldToTheHost(t *testing.T) {
	w := newWorld(t)
	damageAnOldMessage(t, w)
	r, ada := withAda(w)
	equal(t, "the next seq", ada.Say("@ada hello"), 30_001)
	_, page := r.Call("GET", "/api/messages?after=15000&limit=1", ada.Token, "")
	has(t, page, `"seq":15001,`)
	next, hangUp := ada.Stream(0)
	defer hangUp()
	if m, err := next(); err == nil {
		t.Errorf("the stream began with %+v", m)
	}
	r.AwaitTold("damaged at line 2 ")
}

func TestAnUnboundBridgeReadsNoOldMessage(t *testing.T) {
	w := newWorld(t)
	damageAnOldMessage(t, w)
	l := startLark(t, w)
	w.Host(l.flags()...)
	l.awaitConnection(1)
	l.deliver(l.text("ou_lin", "oc_team", "/bind"))
	l.expect("oc_team This chat is bound")
	l.deliver(l.text("ou_lin", "oc_team", "/usage"))
	l.expect("oc_team Lifetime usage")
}
