package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func codeOf(err error) event.Code {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return ""
}

// L04: however the editor goes, the server exits, ends its children and frees its locks.
func TestServerLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("flock"); err != nil {
		t.Skip("needs flock(1), which shows whether a child lives")
	}
	for name, leave := range map[string]func(e *Editor, editor *os.Process){
		"shutdown":    func(e *Editor, _ *os.Process) { e.Stop() },
		"exit":        func(e *Editor, _ *os.Process) { e.Notify("exit", nil) },
		"EOF":         func(e *Editor, _ *os.Process) { e.Hangup() },
		"SIGTERM":     func(e *Editor, _ *os.Process) { _ = e.Process.Process.Signal(syscall.SIGTERM) },
		"dead editor": func(_ *Editor, editor *os.Process) { _ = editor.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := NewWorld(t)
			editor := exec.Command("sleep", "600")
			must(t, editor.Start())
			go editor.Wait()            //nolint:errcheck // it is killed
			defer editor.Process.Kill() //nolint:errcheck // it may be dead
			w.Model.Add(scripted.Reply{Calls: []scripted.Call{{Name: "shell", Args: Object{"command": "flock child.lock sh -c 'echo up; sleep 600'"}}}})
			e := w.Start(EditorOptions{Args: []string{"--auto"}, Initialize: Object{"processId": editor.Process.Pid}})
			e.Must("run it")
			e.Await("the command", func(_ *Screen, p *Panel) bool { return strings.Contains(p.Transcript(), "] up") })
			e.Must("/queue unsent")

			leave(e, editor.Process)
			if err := e.Wait(); (err != nil) != (name == "exit") {
				t.Errorf("exit status: %v\n%s", err, e.Log())
			}
			child := flock.New(filepath.Join(w.Project, "child.lock"))
			defer child.Close()
			Eventually(t, "the child's end", func() bool { free, _ := child.TryLock(); return free })
			opened, err := w.Start(EditorOptions{}).Open(e.Session)
			if err != nil || opened.Draft != "unsent" || opened.State.Outcome != event.Cancelled {
				t.Errorf("reopened as %+v, %v", opened, err)
			}
		})
	}
}

func TestInputsAreAdmittedInOrder(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Hold: "turn", Say: "ok"}, scripted.Reply{Say: "ok"})
	e := w.Start(EditorOptions{})
	e.Must("start")
	<-w.Model.Held("turn")
	// A confirmation that nobody answers holds up nothing.
	e.Begin("input", Object{"text": "/sessions delete " + e.Session})
	var want strings.Builder
	var last func() (event.Result, error)
	for i := range 200 {
		last = e.Begin("input", Object{"text": strconv.Itoa(i)})
		fmt.Fprintf(&want, "user: %d\n", i)
	}
	_, err := last()
	must(t, err)
	w.Model.Release("turn")
	e.AwaitTurn()
	e.AwaitTurn()
	if got := ParseRequest(w.Model.Requests()[1]).String(); !strings.HasSuffix(got, want.String()) {
		t.Errorf("the model got\n%s", got)
	}
}

func TestCancelRequestWithdrawsAConfirmation(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok"})
	e := w.Start(EditorOptions{})
	e.Turn("hello")
	wait := e.Send("workspace/executeCommand", Object{"command": "radian.sessions", "arguments": []string{"delete", e.Session}},
		jsonrpc2.PickID(jsonrpc2.ID{Str: "mine", IsString: true}))
	e.Await("the question", func(s *Screen, _ *Panel) bool { return len(s.Asks) == 1 })
	e.Notify("$/cancelRequest", Object{"id": "mine"})
	if refusal, _ := errors.AsType[*Refusal](wait(nil)); refusal == nil || refusal.Number != -32800 {
		t.Errorf("got %v", refusal)
	}
	e.Await("its withdrawal", func(s *Screen, p *Panel) bool { return len(s.Asks) == 0 && p.State.Status == event.Idle })
}

func TestEditorIsAskedForItsSettingsBeforeTheFirstTurn(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok"})
	e := w.Start(EditorOptions{
		Capabilities: Object{"workspace": Object{"configuration": true}},
		Handle: func(method string, _ jsontext.Value) (any, bool) {
			return []Object{{"model": "scripted/pulled"}}, method == "workspace/configuration"
		},
	})
	if state := e.Turn("hello"); state.Model != "scripted/pulled" {
		t.Errorf("the model is %s", state.Model)
	}
}

func TestAnEditorThatWithholdsTrustIsObeyed(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write(".radian/config.toml", `model = "scripted/from-folder"`)
	w.Model.Add(scripted.Reply{Say: "ok"})
	e := w.Start(EditorOptions{Initialize: Object{"initializationOptions": Object{"restricted": true}}})
	if state := e.Turn("hello"); state.Model != "scripted/model" {
		t.Errorf("the model is %s", state.Model)
	}
}

func TestInitializeTouchesNoStore(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	must(t, os.RemoveAll(w.State()))
	w.Start(EditorOptions{}).Stop()
	if _, err := os.Stat(w.State()); err == nil {
		t.Error("RADIAN_HOME was made")
	}
}

func TestAnEditorThatStopsReadingStallsNoTurn(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(
		scripted.Reply{Chunks: strings.SplitAfter(strings.Repeat("a fairly long piece of an answer\n", 5000), "\n"), Calls: []scripted.Call{{Name: "find", Args: Object{"pattern": "*"}}}},
		scripted.Reply{Say: "The last word."},
	)
	r := startRaw(t, w)
	r.exchange(frame(rawInitialize))
	r.write(frame(`{"jsonrpc":"2.0","id":2,"method":"workspace/executeCommand","params":{"command":"radian.input","arguments":["go"]}}`))
	Eventually(t, "the turn's end", func() bool { return strings.Contains(w.Run("sessions", "last word"), "--resume") })
}

func TestOpenInMidStreamHasNoGapOrRepeat(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	var chunks []string
	for i := range 5000 {
		chunks = append(chunks, fmt.Sprint(i, " "))
	}
	w.Model.Add(scripted.Reply{Chunks: chunks, Hold: "end"})
	e := w.Start(EditorOptions{})
	e.Must("count")
	whole := strings.Join(chunks, "")
	for text := ""; text != whole; {
		_, err := e.Open(e.Session)
		must(t, err)
		e.CatchUp()
		if items := e.Panel().Items; len(items) == 2 {
			if text = items[1].Text; !strings.HasPrefix(whole, text) {
				t.Fatalf("the panel has …%s", text[max(0, len(text)-200):])
			}
		}
	}
}

func TestHistoryPagesThroughCompactions(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	e := w.Start(EditorOptions{})
	for i := range 130 {
		if e.Turn(fmt.Sprint("message ", i)); i == 5 || i == 120 {
			e.Must("/compact")
			e.Await("the compaction", func(_ *Screen, p *Panel) bool {
				return p.State.Settled() && p.Items[len(p.Items)-1].Kind == event.KindCompaction
			})
		}
	}
	want := e.Panel().Transcript()
	e.Stop()

	again := w.Start(EditorOptions{})
	opened, err := again.Open(e.Session)
	must(t, err)
	got, pages := &Panel{Items: opened.Items}, 1
	for cursor := opened.Older; cursor != ""; pages++ {
		var page event.History
		must(t, again.Call(event.MethodHistory, event.HistoryParams{Target: event.Target{Session: e.Session}, Cursor: cursor}, &page))
		got.Items, cursor = append(page.Items, got.Items...), page.Older
	}
	if got.Transcript() != want || pages < 3 {
		t.Errorf("%d pages hold\n%s", pages, got.Transcript())
	}
}

// S07
func TestPrintLeavesStandardInputAlone(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Model.Add(scripted.Reply{Say: "ok"})
	cmd := w.Command("-p", "hello")
	open, _ := cmd.StdinPipe()
	defer open.Close()
	if out, err := cmd.Output(); err != nil || string(out) != "ok\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	e := NewWorld(t).Start(EditorOptions{})
	if _, err := e.Input(strings.Repeat("x", 5_000_000)); codeOf(err) != event.CodeTooLarge || !strings.Contains(err.Error(), "window") {
		t.Errorf("a message larger than the window got %v", err)
	}
	if _, err := e.Input("/goal " + strings.Repeat("é", 4001)); codeOf(err) != event.CodeUsage {
		t.Errorf("a long goal got %v", err)
	}
}

// Each command is run in mid-turn. It is refused if the table says so, and
// otherwise answers while the turn is held, leaves the turn alone, and makes no
// request of the model before the turn ends.
func TestEveryCommandObeysItsRuleInMidTurn(t *testing.T) {
	t.Parallel()
	arguments := map[string]string{
		"auto": "on", "plan": "off", "queue": "later", "goal": "win", "loop": "--times 1 again", "context-window": "64k",
		"model": "scripted/other", "thinking": "low", "theme": "dark", "resume": "s_none", "cancel": "shell", "logout": "none", "memory": "add a fact",
	}
	for _, entry := range command.Table() {
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			w := NewWorld(t)
			w.Model.Add(scripted.Reply{Hold: "turn", Calls: []scripted.Call{{Name: "find", Args: Object{"pattern": "*"}}}}, scripted.Reply{Say: "ok", Repeat: true})
			e := w.Start(EditorOptions{})
			e.Must("start")
			<-w.Model.Held("turn")
			first := e.Session
			e.Answer(nil)
			_, err := e.Begin(entry.Name, Object{"args": arguments[entry.Name]})()
			if refused := codeOf(err) == event.CodeBusy; refused != (entry.When == command.Idle) {
				t.Fatalf("its rule is %q, and it got %v", entry.When, err)
			}
			if n := len(w.Model.Requests()); n != 1 {
				t.Fatalf("the model has had %d requests", n)
			}
			if entry.Name == "clear" {
				return // ending the turn is its job
			}
			w.Model.Release("turn")
			if state := e.AwaitTurn(); state.Outcome != event.Done || e.Session != first {
				t.Fatalf("the turn ended with %s", state.Outcome)
			}
			requests := w.Model.Requests()
			before, after := ParseRequest(requests[0]), ParseRequest(requests[1])
			must(t, after.Extends(before))
			if entry.When != command.NextRequest && (len(after.Messages) != len(before.Messages)+2 || !strings.Contains(requests[1], `"model":"model"`)) {
				t.Errorf("it reached the running turn:\n%s", after)
			}
		})
	}
}
