package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func TestEveryCommandShowsSomethingWithNoPlugin(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "Done.", Repeat: true})
	for _, entry := range command.Table() {
		b := startBare(w, nil)
		wait := b.Send("workspace/executeCommand", Object{"command": "radian." + entry.Name})
		b.Await("the result of /"+entry.Name, func(s *Screen, _ *Panel) bool {
			return slices.ContainsFunc(s.Messages, func(m string) bool {
				return strings.HasPrefix(m, "window/showMessage") || strings.HasPrefix(m, "workspace/applyEdit")
			})
		})
		b.Hangup()
		if err := wait(nil); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Errorf("/%s: %v", entry.Name, err)
		}
		must(t, b.Wait())
	}
}

// The editor reports its changes at random moments, and the user types and sends
// all through a stream. Each word must reach the model once, and each line the file.
func TestTypingAndSendingDuringAStreamLosesNothing(t *testing.T) {
	t.Parallel()
	const rounds = 40
	random := rand.New(rand.NewPCG(1, 2))
	w := NewWorld(t)
	var said, typed []string
	for round := range rounds {
		said = append(said, fmt.Sprintf("answer-%d.", round))
		w.Model.Add(scripted.Reply{Say: said[round], Hold: said[round], Calls: []scripted.Call{{Name: "plan", Raw: `{"items":[]}`}}})
	}
	w.Model.Add(scripted.Reply{Say: "The end.", Repeat: true})
	b := startBare(w, nil)
	must(t, b.execute("radian.chat", nil))
	for round := range rounds {
		typed = append(typed, fmt.Sprintf("word-%d-中.", round))
		for _, key := range typed[round] + []string{" ", "\n"}[random.IntN(2)] {
			b.typeIn(string(key))
			b.at("", func(string, *bareBuffer) {
				if b.lagging = random.IntN(4) > 0; !b.lagging {
					b.flush()
				}
			})
			time.Sleep(time.Duration(random.IntN(8)) * time.Millisecond)
		}
		if round == 0 || round == rounds-1 || random.IntN(4) == 0 {
			must(t, b.execute("radian.send", nil))
		}
		w.Model.Release(said[round])
	}
	b.at("", func(string, *bareBuffer) { b.lagging = false; b.flush() })
	var text string
	Eventually(t, "the end", func() bool {
		text = b.text("chat")
		return strings.Contains(text, typed[rounds-1]) && strings.HasSuffix(strings.TrimSpace(text), "The end.\n\n## You (type below, then send with a code action)")
	})
	requests := w.Model.Requests()
	for _, check := range []struct {
		text  string
		words []string
	}{{text, said}, {text, typed}, {ParseRequest(requests[len(requests)-1]).String(), typed}} {
		found := slices.DeleteFunc(strings.Fields(check.text), func(word string) bool { return !strings.Contains(word, check.words[0][:5]) })
		if !slices.Equal(found, check.words) {
			t.Errorf("got %q, want %q", found, check.words)
		}
	}
}
