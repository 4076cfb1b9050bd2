package main

import (
	"strings"
	"testing"
)

func TestAnAgentAnswersWhenAddressed(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "the host here", Repeat: true})
	r, ada := withAda(w)
	r.Join(r.Human, "grace")
	far, _ := another(t, r, "bob")
	far.Write("far.txt", "FAR AWAY")
	far.Model.Add(calls("read", args{"path": "far.txt"}), reply{Say: "bob here"}, asks(false), reply{Say: "bob decided"})

	ada.Say("@grace lunch?", "look, @Bob")
	equal(t, "the first word of a joined agent", ada.Await("bob: ").Text, "bob here")
	has(t, lastRequest(far), "FAR AWAY")
	ada.Say("anyone?")
	ada.Await("the host here")
	equal(t, "the host's requests", len(w.Model.Requests()), 1)
	has(t, lastRequest(w), "user: ada: anyone?", "not to you:\nada: @grace lunch?\nada: look, @Bob\nbob (another agent): bob here")

	// An answer goes to whoever asked, and a command to whoever is named.
	ada.Say("@bob choose")
	ada.Await("bob: ❓")
	ada.Say("/context", "2")
	ada.Await("bob decided")
	has(t, lastRequest(far), "answered: SQLite")
	ada.Say("/clear @bob")
	ada.Await("bob: Cleared")
	ada.Say("still there?")
	ada.Await("the host here")
	equal(t, "the host's requests", len(w.Model.Requests()), 2)
	has(t, lastRequest(w), "anyone?")
	has(t, ada.String(), "radian: Context")
	lacks(t, ada.String(), "bob: On it", "bob: Context", "radian: Cleared")
}

func TestAgentsCannotTalkForEver(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "@bob ping", Repeat: true})
	r, ada := withAda(w)
	far, _ := another(t, r, "bob")
	far.Model.Add(reply{Say: "@radian pong", Repeat: true})
	for round := 1; round <= 2; round++ {
		ada.Say("start")
		ada.Await("room: The agents have called on each other 6 times")
		// Each agent takes messages in order, so both have now seen all the rest.
		ada.Say("@bob /usage")
		ada.Await("bob: Lifetime")
		ada.Say("/usage")
		ada.Await("radian: Lifetime")
		equal(t, "requests", len(w.Model.Requests())+len(far.Model.Requests()), 7*round)
	}
}

func TestAJoinedAgentOutlastsRestarts(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	ada.Say("@ada said before bob came")
	far, bob := another(t, r, "bob")
	far.Model.Add(reply{Say: "first answer", Hold: "outage"}, reply{Say: "second answer"}, reply{Say: "cut off", Hold: "never"}, reply{Say: "fourth answer"})

	// The room dies while the agent works.
	ada.Say("@bob first")
	<-far.Model.Held("outage")
	r.Kill()
	far.Model.Release("outage")
	bob.AwaitTold("Trying again")
	ada.Room = w.Host("--listen", strings.TrimPrefix(r.URL, "http://"))
	ada.Await("bob: first answer")

	// The agent is away while it is addressed.
	bob.Stop()
	ada.Say("@bob second")
	bob = join(far, r, "bob")
	ada.Await("bob: second answer")

	// The agent dies in the middle of a turn.
	ada.Say("@bob third", "@bob /usage")
	<-far.Model.Held("never")
	ada.Await("bob: Lifetime")
	bob.Kill()
	join(far, r, "bob")
	ada.Await("bob: ⚠️ I was shut down")
	ada.Say("@bob fourth")
	ada.Await("bob: fourth answer")
	for _, once := range []string{"@bob first", "@bob second", "@bob third", "first answer"} {
		equal(t, once+" in the room", strings.Count(ada.String(), once), 1)
		equal(t, once+" in the request", strings.Count(lastRequest(far), once), 1)
	}
	lacks(t, lastRequest(far), "before bob came")
}

func TestAStoppedAgentWithdrawsItsQuestion(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "the host here"})
	r, ada := withAda(w)
	far, bob := another(t, r, "bob")
	far.Model.Add(asks(false))
	ada.Say("@bob choose")
	ada.Await("bob: ❓")
	bob.Stop()
	ada.Await("bob: ⚠️ I was shut down")
	ada.Say("anyone?")
	ada.Await("the host here")
}

func TestRevokingEndsEveryInvitedMember(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	far, bob := another(t, r, "bob")
	far.Model.Add(costing(70, 7, reply{Say: "in the old room"}), reply{Say: "in the new room"})
	has(t, finish(t, far, 1, "join", r.URL+"/#"+r.Human, "--name", "mallory"), "this invitation is for humans")
	ada.Say("@bob OLD SECRET")
	ada.Await("in the old room")
	r.Stop()

	next := w.Host("--revoke", "--listen", strings.TrimPrefix(r.URL, "http://"))
	equal(t, "the old agent's status", bob.Status(), 1)
	for _, old := range [][2]string{{"/api/join", r.Human}, {"/api/messages", ada.Token}} {
		status, _ := next.Call("POST", old[0], old[1], `{"name":"ada","text":"hi"}`)
		equal(t, old[0], status, 401)
	}
	join(far, next, "bob")
	ada = next.Join(next.Human, "ada")
	ada.Say("@bob /usage", "@bob hello")
	ada.Await("bob: Lifetime usage: 77 tokens")
	ada.Await("bob: in the new room")
	lacks(t, lastRequest(far), "OLD SECRET")
}
