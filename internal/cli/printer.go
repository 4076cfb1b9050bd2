package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// jsonPrinter writes each event as the notification that an editor would get.
type jsonPrinter struct{}

func (p jsonPrinter) event(e event.Event) {
	method, params := e.Notification()
	p.line(map[string]any{"method": method, "params": params})
}

func (p jsonPrinter) result(result event.Result, _ bool) { p.line(map[string]any{"result": result}) }

func (p jsonPrinter) failure(err error) {
	if err != nil && !errors.Is(err, errReported) {
		p.line(map[string]any{"error": map[string]any{"code": event.CodeOf(err), "message": err.Error()}})
	}
}

func (jsonPrinter) line(value any) {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	fmt.Println(string(text))
}

// A textPrinter writes the answer to standard output and the progress to standard
// error. A terminal sees the answer stream. A program gets each turn's last
// message when the turn ends, since what was printed cannot be taken back when a
// request is retried.
type textPrinter struct {
	live bool
	// streaming holds how much of each running item has been printed.
	streaming map[string]*strings.Builder
	// answer is the newest message or side answer that standard output has yet to get.
	answer string
	// midLine is true if the last thing streamed did not end its line.
	midLine bool
	turn    string
}

func newTextPrinter() *textPrinter {
	return &textPrinter{live: isTerminal(os.Stdout), streaming: map[string]*strings.Builder{}}
}

func (p *textPrinter) result(result event.Result, opening bool) {
	if opening && result.Text != "" {
		p.progress(result.Text)
	} else {
		printText(result.Text)
	}
}

func (*textPrinter) failure(error) {}

func (p *textPrinter) event(e event.Event) {
	switch {
	case e.Item != nil && e.Item.Parent == "":
		p.item(*e.Item)
	case e.Item != nil && e.Item.Kind == event.KindTool && e.Item.Status == event.Running:
		p.progress("  → " + e.Item.Title)
	case e.Delta != nil && p.streaming[e.Delta.Item] != nil:
		p.streaming[e.Delta.Item].WriteString(e.Delta.Text)
		p.stream(e.Delta.Text)
	case e.Btw != nil:
		p.btw(*e.Btw)
	case e.Returned != nil:
		p.progress("Not sent, and kept as the session's draft:\n" + e.Returned.Text)
	case e.State != nil && e.State.Turn != p.turn:
		p.turn = e.State.Turn
		p.flush()
	}
}

func (p *textPrinter) item(it event.Item) {
	switch {
	case it.Kind == event.KindShell || it.Kind == event.KindAssistant:
		p.output(it)
	case it.Kind == event.KindTool && it.Status == event.Running:
		// The message before a call was a remark, and not the answer.
		p.progress(strings.TrimSpace(p.answer + "\n→ " + it.Title))
		p.answer = ""
	case it.Kind == event.KindTool && it.Status == event.Failed:
		cause, _, _ := strings.Cut(it.Text, "\n")
		p.progress(fmt.Sprintf("  ✗ %.400s", cause))
	case it.Kind == event.KindCompaction && it.Status == event.Done:
		p.progress(it.Title)
	case it.Kind == event.KindNotice || it.Kind == event.KindPlan || it.Kind == event.KindCompaction:
		p.progress(strings.TrimSpace(it.Title + "\n" + it.Text))
	}
}

func (p *textPrinter) output(it event.Item) {
	shown := p.streaming[it.ID]
	switch {
	case it.Status == event.Running && p.live:
		p.streaming[it.ID] = &strings.Builder{}
	case it.Status == event.Running:
	case shown != nil:
		if rest, grew := strings.CutPrefix(it.Text, shown.String()); grew {
			p.stream(rest)
		}
		delete(p.streaming, it.ID)
		p.endLine()
	case it.Kind == event.KindShell:
		printText(it.Text)
	case it.Status == event.Done:
		p.flush()
		p.answer = it.Text
	}
}

func (p *textPrinter) btw(piece event.Btw) {
	switch {
	case piece.Status == event.Failed:
		p.progress(piece.Text)
	case p.live:
		p.stream(piece.Text)
	case piece.Question != "":
		p.answer = piece.Text
	default:
		p.answer += piece.Text
	}
	if piece.Status == event.Done {
		p.flush()
	}
}

func (p *textPrinter) stream(text string) {
	if text != "" {
		fmt.Print(event.Inert(text))
		p.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (p *textPrinter) endLine() {
	if p.midLine {
		p.stream("\n")
	}
}

func (p *textPrinter) flush() {
	p.endLine()
	printText(p.answer)
	p.answer = ""
}

func (p *textPrinter) progress(text string) {
	p.endLine()
	fmt.Fprintln(os.Stderr, event.Inert(text))
}
