package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

var seeds = flag.Int("seeds", 4, "how many seeds each random walk of a session runs")

// A walk drives one session at random, and knows what must never be lost.
type walk struct {
	*World
	e      *Editor
	random *rand.Rand
	// said holds the acknowledged messages, and drafts all that came back.
	said   []string
	drafts string
}

// Random prompts, steers, cancels, compactions, forks, restarts and kills: each
// request is one that a provider accepts, no acknowledged message is lost, and a
// resumed session equals the live one.
func TestRandomWalk(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			w := &walk{World: NewWorld(t), random: rand.New(rand.NewPCG(seed, 1))}
			w.Write("a.txt", "alpha\n")
			w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
			w.e = w.Start(EditorOptions{})
			w.say("")
			for range 60 {
				w.step()
			}
			w.restart()
			w.e.Must("/export md all.md")
			all, _ := os.ReadFile(filepath.Join(w.Project, "all.md"))
			kept := string(all) + w.drafts
			for _, message := range w.said {
				if !strings.Contains(kept, message) {
					t.Errorf("%q was lost", message)
				}
			}
			if faults := w.Model.Faults(); len(faults) > 0 {
				t.Errorf("a provider would refuse: %q", faults)
			}
		})
	}
}

func (w *walk) step() {
	switch n := w.random.IntN(23); {
	case n == 20:
		w.Write("AGENTS.md", strings.Repeat("A rule. ", len(w.said)))
	case n == 21:
		_, _ = w.e.Input("/goal reach it") // may find a loop
	case n == 22:
		_, _ = w.e.Input("/loop --times 2 go round") // or a goal
	case n < 8:
		w.say("")
	case n < 10:
		w.say("/queue ")
	case n < 13:
		w.e.Must("/cancel")
	case n < 14:
		_, _ = w.e.Input("/compact") // may find nothing to do
	case n < 15:
		_, _ = w.e.Input("/btw what now?") // may find another running
	case n < 16:
		w.settle()
	case n < 17:
		w.fork()
	case n < 18:
		w.restart()
	default:
		w.e.Kill()
		w.reopen(w.e.Session)
	}
}

func (w *walk) say(prefix string) {
	read := scripted.Call{Name: "read", Args: Object{"path": "a.txt"}}
	replies := []scripted.Reply{
		{Say: "plain"},
		{Think: "hmm", Calls: []scripted.Call{read, read}},
		{Say: "held", Hold: "never", Calls: []scripted.Call{read}},
		{Think: "held", Hold: "never"},
		{Calls: []scripted.Call{{Name: "ask", Args: Object{"question": "well?"}}, read}},
		{Calls: []scripted.Call{{Name: "plan", Args: Object{"items": []Object{{"text": fmt.Sprint(len(w.said)), "status": "active"}}}}}},
		{Calls: []scripted.Call{{Name: "agent", Args: Object{"task": "look"}}, {Name: "read", Raw: "{"}}},
		{Status: 400, Body: "no"},
		{},
	}
	w.Model.Add(replies[w.random.IntN(len(replies))])
	message := fmt.Sprintf("message %d.", len(w.said))
	w.e.Must(prefix + message)
	w.said = append(w.said, message)
}

// settle cancels whatever runs, and returns the session as it then stands.
func (w *walk) settle() (opened event.Opened) {
	Eventually(w.T, "an idle session", func() bool {
		for _, what := range []string{"compact", "turn", "btw"} {
			w.e.Must("/cancel " + what)
		}
		opened = w.open(w.e.Session)
		return opened.State.Settled()
	})
	return opened
}

func (w *walk) open(id string) event.Opened {
	opened, err := w.e.Open(id)
	must(w.T, err)
	w.drafts += opened.Draft
	return opened
}

func (w *walk) reopen(id string) event.Opened {
	w.e = w.Start(EditorOptions{})
	return w.open(id)
}

func (w *walk) fork() {
	parent := w.settle()
	child := w.open(w.e.Must("/resume " + w.e.Session + " --fork").Session)
	w.same("fork", parent.Items, child.Items)
}

func (w *walk) restart() {
	live, context := w.settle(), w.e.Must("/context").Text
	w.e.Stop()
	resumed := w.reopen(live.Session)
	for _, o := range []*event.Opened{&live, &resumed} {
		// These belong to the server's run, and not to the session.
		o.Seq, o.Draft, o.State.Current, o.State.Changes = 0, "", false, 0
	}
	w.same("resumed session", live, resumed)
	w.same("resumed context", context, w.e.Must("/context").Text)
}

func (w *walk) same(what string, want, got any) {
	if asJSON(want) != asJSON(got) {
		w.T.Fatalf("the %s is\n%s\nand not\n%s", what, asJSON(got), asJSON(want))
	}
}
