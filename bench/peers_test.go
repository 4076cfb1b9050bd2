package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A client talks to an agent that it has started and initialized.
type client interface {
	// greet opens a session and sends its first message. It returns at the
	// answer's first token, with the function that waits for the rest.
	greet(text string) (finish func())
	// ask runs a turn, and returns the answer.
	ask(text string) string
	process() e2e.Process
	Stop()
}

type lspClient struct{ *e2e.Editor }

func (c lspClient) greet(text string) func() {
	c.Must(text)
	c.Await("a token", func(_ *e2e.Screen, p *e2e.Panel) bool { return lastAnswer(p) != "" })
	return func() { c.AwaitTurn() }
}

func (c lspClient) ask(text string) (answer string) {
	c.Turn(text)
	c.Await("the panel", func(_ *e2e.Screen, p *e2e.Panel) bool { answer = lastAnswer(p); return true })
	return answer
}

func (c lspClient) process() e2e.Process { return e2e.Process(c.Process.Process.Pid) }

func lastAnswer(p *e2e.Panel) string {
	if last := len(p.Items) - 1; last >= 0 && p.Items[last].Kind == event.KindAssistant {
		return p.Items[last].Text
	}
	return ""
}

type acpClient struct{ *e2e.ACPClient }

func (c acpClient) greet(text string) func() {
	c.NewSession()
	wait := c.Begin(text)
	c.AwaitSaid()
	return func() { wait() }
}

func (c acpClient) ask(text string) string { return c.Prompt(text) }

func (c acpClient) process() e2e.Process { return e2e.Process(c.Process.Process.Pid) }

func eachClient(b *testing.B, run func(b *testing.B, start func(*e2e.World) client)) {
	b.Run("LSP", func(b *testing.B) {
		run(b, func(w *e2e.World) client { return lspClient{w.Start(e2e.EditorOptions{})} })
	})
	b.Run("ACP", func(b *testing.B) {
		run(b, func(w *e2e.World) client { return acpClient{w.StartACP(e2e.Object{}, nil)} })
	})
}

// BenchmarkPeerRows gives our side of the comparison with other agents, by its
// method: the median of five conversations, after one that warms the home.
func BenchmarkPeerRows(b *testing.B) {
	eachClient(b, func(b *testing.B, start func(*e2e.World) client) {
		w, samples := answering(b), map[string][]float64{}
		w.Write(".git/HEAD", "ref: refs/heads/main\n")
		peerRows(w, start)
		for range 5 {
			for row, figure := range peerRows(w, start) {
				samples[row] = append(samples[row], figure)
			}
		}
		b.ReportMetric(0, "ns/op")
		for row, figures := range samples {
			slices.Sort(figures)
			b.ReportMetric(figures[len(figures)/2], row)
		}
	})
}

// peerRows holds one conversation, in a process of its own.
func peerRows(w *e2e.World, start func(*e2e.World) client) map[string]float64 {
	spawned := time.Now()
	c := start(w)
	initialize := time.Since(spawned)
	finish := c.greet("hello")
	firstToken := time.Since(spawned)
	finish()
	time.Sleep(2 * time.Second)
	idle := c.process().Kilobytes("Pss")
	turn, round, relay := warmTurn(w, c), readRound(w, c), relayCPU(w, c, 20_000)
	// PSS would divide the pages of the binary among the processes that stay.
	c.Stop()
	return map[string]float64{
		"initialize-ms": milliseconds(initialize), "first-token-ms": milliseconds(firstToken), "idle-PSS-MiB": float64(idle) / 1024,
		"warm-turn-ms": milliseconds(turn), "read-round-ms": milliseconds(round), "relay-cpu-ms": milliseconds(relay),
	}
}

// expect runs a turn whose answer must arrive exactly.
func expect(w *e2e.World, c client, prompt, answer string) {
	if got := c.ask(prompt); got != answer {
		w.T.Fatalf("%q was answered with %d bytes, not %d: %.200q", prompt, len(got), len(answer), got)
	}
}

func warmTurn(w *e2e.World, c client) time.Duration {
	return median(20, func() { expect(w, c, "hello", greeting) })
}

// readRound releases each reply only to a request that carries the file before.
func readRound(w *e2e.World, c client) time.Duration {
	const rounds, prompt, answer = 30, "read them", "All read."
	carried := prompt
	for i := range rounds {
		name := fmt.Sprint("file", i, ".txt")
		w.Model.Add(scripted.Reply{When: carried, Calls: []scripted.Call{{Name: "read", Args: e2e.Object{"path": name}}}})
		carried = name + " ends here."
		w.Write(name, strings.Repeat("This line holds some plain words that are to be read.\n", 39)+carried+"\n")
	}
	w.Model.Add(scripted.Reply{When: carried, Say: answer})
	return median(1, func() { expect(w, c, prompt, answer) }) / rounds
}

func relayCPU(w *e2e.World, c client, deltas int) time.Duration {
	chunks := make([]string, deltas)
	for i := range chunks {
		chunks[i] = fmt.Sprintf("%05d ", i%100_000)
	}
	w.Model.Add(scripted.Reply{Chunks: chunks})
	before := c.process().CPU()
	expect(w, c, "write at length", strings.Join(chunks, ""))
	return c.process().CPU() - before
}

// BenchmarkPastThePeerRows takes two of the rows further. The long session stays
// within the window, so each request carries all of it.
func BenchmarkPastThePeerRows(b *testing.B) {
	eachClient(b, func(b *testing.B, start func(*e2e.World) client) {
		w := answering(b)
		c := start(w)
		c.greet("hello")()
		for range 100 {
			warmTurn(w, c)
		}
		report(b, "turn-after-2000", warmTurn(w, c))
		report(b, "relay-200000-cpu", relayCPU(w, c, 200_000))
	})
}
