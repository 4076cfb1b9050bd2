package plain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

const (
	// mostLines bounds the output of a typed command, and tailLines that of the model's.
	mostLines = 1000
	tailLines = 10
	// mostDiffLines bounds the diff of a call that asks nothing.
	mostDiffLines = 60
)

// A transcript writes items as Markdown. It only ever adds lines, since nothing
// that the user has read or stands on may move.
type transcript struct {
	write func(lines string)
	// last names what wrote the last lines. Its next ones need no blank line before them.
	last    string
	speaker string
	// running holds the items that have started.
	running map[string]*stream
	// diffs holds the calls whose whole diff has been written.
	diffs map[string]bool
}

// A stream is the text of a running item.
type stream struct {
	kind event.Kind
	prose
	received strings.Builder
	lines    int
	// open is the fence of the code block in which its written lines end.
	open string
}

const toolList = "tools"

func newTranscript(write func(string)) *transcript {
	return &transcript{write: write, running: map[string]*stream{}, diffs: map[string]bool{}}
}

// put writes lines. Where they interrupt a code block, that is closed, and opened again when it goes on.
func (t *transcript) put(writer, lines string) {
	if t.last != writer || writer == "" {
		lines = t.fenceOf(t.last) + "\n" + t.fenceOf(writer) + lines
	}
	t.last = writer
	t.write(lines)
}

// fenceOf is the line that closes a writer's open code block, or opens it again.
func (t *transcript) fenceOf(writer string) string {
	if s := t.running[writer]; s != nil && s.open != "" {
		return s.open + "\n"
	}
	return ""
}

func (t *transcript) block(text string) { t.put("", text+"\n") }

func (t *transcript) speak(speaker string) {
	if t.speaker != speaker {
		t.speaker = speaker
		t.block("## " + speaker)
	}
}

func (t *transcript) item(it event.Item) {
	s := t.running[it.ID]
	starts := s == nil
	if starts {
		s = &stream{kind: it.Kind}
		t.running[it.ID] = s
	}
	switch {
	case it.Kind == event.KindTool:
		t.call(it, starts)
	case it.Parent != "" || it.Kind == event.KindReasoning:
		s.kind = event.KindReasoning
	case it.Kind == event.KindAssistant || it.Kind == event.KindShell:
		t.output(it, s, starts)
	case it.Status == event.Running:
	case it.Kind == event.KindUser:
		t.speak("You")
		t.block(quote(it.Text))
	case it.Kind == event.KindPlan:
		t.speak("Radian")
		t.block(checklist(it))
	case it.Status == event.Done:
		t.block(remark(noticeMark, cmp.Or(it.Title, it.Text)))
	default:
		t.block(remark(failedMark, strings.TrimSpace(it.Title+"\n"+it.Text)))
	}
	if it.Status != event.Running {
		delete(t.running, it.ID)
		delete(t.diffs, it.ID)
	}
}

func (t *transcript) delta(id, text string) {
	s := t.running[id]
	if s == nil || s.kind != event.KindAssistant && s.kind != event.KindShell {
		return
	}
	s.received.WriteString(text)
	t.flow(id, s, s.add(text))
}

func (t *transcript) flow(id string, s *stream, lines string) {
	if s.kind == event.KindShell {
		lines = s.indented(lines)
	} else if s.lines == 0 {
		lines = strings.TrimLeft(lines, "\n")
	}
	if lines == "" {
		return
	}
	if s.kind == event.KindAssistant {
		t.speak("Radian")
		lines = disowned(lines)
		s.lines++
	}
	t.put(id, lines)
	s.open = s.fence
}

// indented makes output a code block that nothing in it can end, with no need to know the rest.
func (s *stream) indented(lines string) string {
	var block strings.Builder
	for line := range strings.Lines(lines) {
		if s.lines++; s.lines <= mostLines {
			block.WriteString("    " + line)
		}
	}
	return block.String()
}

// output writes what the model says, or what a typed command prints.
func (t *transcript) output(it event.Item, s *stream, starts bool) {
	if s.verbatim = it.Kind == event.KindShell; starts && s.verbatim {
		t.speak("You")
		t.block(span(map[bool]string{false: "!", true: "!!"}[it.Excluded] + it.Title))
	}
	// The whole text of a command that printed much is not what it streamed.
	rest, continues := strings.CutPrefix(it.Text, s.received.String())
	if continues {
		t.delta(it.ID, rest)
	}
	if it.Status == event.Running {
		return
	}
	t.flow(it.ID, s, s.end())
	switch {
	case s.verbatim && s.lines > mostLines:
		t.block(fmt.Sprintf("%s That is the first %d lines. It ends:\n\n%s", noticeMark, mostLines, command.Fence("text", tail(it.Text))))
	case s.verbatim && !continues && it.Status != event.Done:
		t.block(remark(failedMark, lastLine(it.Text)))
	case !s.verbatim && it.Status != event.Done:
		t.block(remark(failedMark, "The answer was cut short."))
	}
}

// call writes a tool call when it starts, and again only if there is more to say when it ends.
func (t *transcript) call(it event.Item, starts bool) {
	name, bullet := it.Tool.Name, "- "
	if it.Parent != "" {
		bullet = "- ↳ "
	}
	if starts && name != "plan" {
		t.speak("Radian")
		t.put(toolList, bullet+span(it.Title)+"\n")
		if it.Tool.Diff != "" {
			diff := head(it.Tool.Diff, mostDiffLines)
			t.diffs[it.ID] = diff == it.Tool.Diff
			t.block(command.Fence("diff", diff))
		}
	}
	switch {
	case it.Status == event.Running:
	case it.Status != event.Done && (name != "shell" || !strings.Contains(it.Text, "\n")):
		t.put(toolList, bullet+failedMark+" "+span(it.Title)+": "+brief(it.Text)+"\n")
	case name == "shell" && it.Parent == "":
		t.block(command.Fence("text", tail(it.Text)))
	}
}

var stepFormats = map[event.StepStatus]string{event.StepDone: "- [x] %s", event.StepActive: "- [ ] %s ← now", event.StepPending: "- [ ] %s"}

func checklist(plan event.Item) string {
	lines := []string{"**" + plan.Title + "**", ""}
	for _, step := range plan.Plan {
		lines = append(lines, fmt.Sprintf(stepFormats[step.Status], oneLine(step.Text, "")))
	}
	return strings.Join(lines, "\n")
}

func head(text string, most int) string {
	lines := strings.SplitAfterN(text, "\n", most+1)
	if len(lines) <= most || lines[most] == "" {
		return text
	}
	return strings.Join(lines[:most], "") + fmt.Sprintf("… %d more lines", strings.Count(lines[most], "\n"))
}

func tail(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) <= tailLines {
		return text
	}
	return "…\n" + strings.Join(lines[len(lines)-tailLines:], "\n")
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
