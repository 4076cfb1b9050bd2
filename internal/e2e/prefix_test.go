package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// H07: over 50 turns with memory writes, instruction edits, a mode switch, side
// questions and a restart, each request between compactions extends the one before.
func TestRequestsOnlyGrow(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write("AGENTS.md", "Rule zero.")
	w.Write("sub/AGENTS.md", "The nested rule.")
	w.Write("sub/a.txt", "alpha")
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	e := w.Start(EditorOptions{})
	for turn := range 50 {
		switch turn % 10 {
		case 1:
			e.Must(fmt.Sprint("/memory add the typed fact ", turn))
		case 2:
			w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "remember", Args: Object{"text": fmt.Sprint("the agent's fact ", turn)}}}})
		case 3:
			w.Write("AGENTS.md", fmt.Sprint("Rule ", turn, strings.Repeat(".", turn)))
		case 4:
			e.Must("/btw a side question")
			e.CatchUp()
			e.Await("the side answer", func(_ *Screen, p *Panel) bool { return p.Btw.Status == event.Done })
		case 5:
			w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "read", Args: Object{"path": "sub/a.txt"}}, {Name: "memory_search", Args: Object{"query": "fact"}}}})
		case 6:
			e.Must("/plan on")
			e.Answer(nil)
		case 7:
			e.Must("/plan off")
		case 8:
			id := e.Session
			e.Stop()
			e = w.Start(EditorOptions{})
			e.Must("/resume " + id)
		}
		if turn == 29 {
			e.Must("/compact")
		}
		e.Turn(fmt.Sprint("turn ", turn))
	}

	var previous *ChatRequest
	var compared int
	for i, body := range w.Model.Requests() {
		request := ParseRequest(body)
		if strings.Contains(body, "<conversation>") {
			previous = nil
			continue
		}
		if previous != nil {
			if err := request.Extends(*previous); err != nil {
				t.Fatalf("request %d: %v", i+1, err)
			}
			compared++
		}
		if !strings.Contains(body, "a side question") {
			previous = &request
		}
	}
	last := previous.String()
	for _, news := range []string{"the typed fact 41", "the agent's fact 42", "Rule 43", "The nested rule", "Plan mode is on"} {
		if !strings.Contains(last, news) || compared < 60 {
			t.Errorf("after %d comparisons, the last request lacks %q", compared, news)
		}
	}
}

func TestSystemTextAndToolsFitIn8KB(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok"})
	w.Start(EditorOptions{}).Turn("hello")
	request := ParseRequest(w.Model.Requests()[0])
	var tools []any
	must(t, json.Unmarshal(request.Tools, &tools))
	if size := len(request.Tools) + len(request.Messages[0]); size >= 8000 || len(tools) < 14 {
		t.Errorf("%d tools and the system text take %d bytes", len(tools), size)
	}
}

// The provider here counts half as many tokens again as the rule of thumb does.
func TestContextEstimateIsWithinATenthOfTheNextReport(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write("code.go", strings.Repeat("func f(x int) int { return x * 2 } // doubles\n", 300))
	count := func(body string) int { return len(body) * 3 / 8 }
	e := w.Start(EditorOptions{})
	for turn := range 6 {
		// A side question sends the same prefix, which tells the test what to report.
		w.Model.Add(scripted.Reply{Say: "ok"})
		e.Must("/btw x")
		e.CatchUp()
		e.Await("the side answer", func(_ *Screen, p *Panel) bool { return p.Btw.Status == event.Done })
		requests := w.Model.Requests()
		estimate := e.Must("/context").Data.Context.Total

		w.Model.Add(scripted.Reply{Say: strings.Repeat("A long answer, in plain words. ", 200), Usage: &scripted.Usage{Input: count(requests[len(requests)-1]), Output: 1}})
		e.Turn("go on")
		requests = w.Model.Requests()
		if actual := count(requests[len(requests)-1]); turn > 0 && (estimate < actual*9/10 || estimate > actual*11/10) {
			t.Errorf("turn %d: estimated %d tokens, and the provider counted %d", turn, estimate, actual)
		}
		e.Must("!head -n " + fmt.Sprint(60*turn) + " code.go")
		e.CatchUp()
		e.Await("the command", func(_ *Screen, p *Panel) bool { return p.State.Settled() })
	}
}
