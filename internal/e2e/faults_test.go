package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

var kills = flag.Int("kills", 25, "how many times TestKills kills the server")

// A victim works until it is killed, and keeps what the server acknowledged.
type victim struct {
	*World
	random  *rand.Rand
	session string
	count   int
	said    []string
	drafts  string
	// edited is the version of the last edit that was reported as done.
	edited int
	// records says of each text whether it must be in memory. One whose change
	// was not acknowledged is left out.
	records map[string]bool
	ids     map[string]string
	// during counts the kills by what was going on.
	during map[string]int
}

const editedLines = 5000

// kill -9 at random moments in turns, edits, compactions, memory writes and
// purges: nothing acknowledged is lost, no file is half written, and all reopens.
func TestKills(t *testing.T) {
	t.Parallel()
	const each = 25 // kills to a world, so that a long run does not grow slower
	during := map[string]int{}
	for seed := range uint64((*kills + each - 1) / each) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			v := &victim{World: NewWorld(t), random: rand.New(rand.NewPCG(seed, 2)), records: map[string]bool{}, ids: map[string]string{}, during: during}
			v.Write("edited.txt", strings.Repeat("v0\n", editedLines))
			v.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
			for range each {
				v.workUntilKilled(v.reopen(t))
			}
			e := v.reopen(t)
			e.Must("/export md all.md")
			all, _ := os.ReadFile(filepath.Join(v.Project, "all.md"))
			for _, message := range v.said {
				if !strings.Contains(string(all)+v.drafts, message) {
					t.Errorf("%q was lost", message)
				}
			}
			if faults := v.Model.Faults(); len(faults) > 0 {
				t.Errorf("a provider would refuse: %q", faults)
			}
		})
	}
	t.Log("kills during", during)
}

func (v *victim) reopen(t *testing.T) *Editor {
	e := v.Start(EditorOptions{})
	opened, err := e.Open(v.session)
	must(t, err)
	if v.drafts += opened.Draft; v.session == "" {
		e.Turn("the start")
		v.session = e.Session
	}
	e.Must("/diff session")
	list := e.Must("/memory list --json").Text
	for text, kept := range v.records {
		if strings.Contains(list, text) != kept {
			t.Fatalf("%q should be kept: %v", text, kept)
		}
	}
	text, _ := os.ReadFile(filepath.Join(v.Project, "edited.txt"))
	var version int
	_, _ = fmt.Sscanf(string(text), "v%d", &version)
	if string(text) != strings.Repeat(fmt.Sprintf("v%d\n", version), editedLines) {
		t.Fatalf("the edited file is half written: %d bytes", len(text))
	} else if version < v.edited {
		t.Fatalf("edit %d was lost; the file has %d", v.edited, version)
	}
	return e
}

// workUntilKilled does a few steps, and kills the server within about the time
// that the last took before. A slow machine thus spreads its kills as a fast one does.
func (v *victim) workUntilKilled(e *Editor) {
	steps := []struct {
		name string
		do   func(*Editor)
	}{{"turn", v.turn}, {"edit", v.edit}, {"compaction", v.compact}, {"memory write", v.add}, {"purge", v.purge}}
	step := steps[v.random.IntN(len(steps))]
	start := time.Now()
	step.do(e)
	delay := time.Duration(v.random.Int64N(int64(time.Since(start)) + 1))
	time.AfterFunc(delay, func() { _ = e.Process.Process.Kill() })
	for !e.Gone() {
		step.do(e)
	}
	v.during[step.name]++
	_ = e.Wait()
}

func (v *victim) turn(e *Editor) {
	v.count++
	message := fmt.Sprintf("message %d.", v.count)
	if _, err := e.Input(message); err == nil {
		v.said = append(v.said, message)
	}
	e.Settle()
}

func (v *victim) edit(e *Editor) {
	version, shown := v.count+1, len(e.Panel().Items)
	v.Model.Add(scripted.Reply{When: fmt.Sprintf("message %d.", version), Calls: []scripted.Call{
		{Name: "read", Args: Object{"path": "edited.txt", "limit": 1}},
		{Name: "write", Args: Object{"path": "edited.txt", "content": strings.Repeat(fmt.Sprintf("v%d\n", version), editedLines)}},
	}})
	v.turn(e)
	for _, it := range e.Panel().Items[shown:] {
		if it.Tool != nil && it.Tool.Name == "write" && it.Status == event.Done && strings.Contains(string(it.Tool.Input), fmt.Sprintf(`"v%d\n`, version)) {
			v.edited = version
		}
	}
}

func (v *victim) compact(e *Editor) {
	v.turn(e)
	_, _ = e.Input("/compact")
	e.Settle()
}

func (v *victim) add(e *Editor) {
	v.count++
	text := fmt.Sprintf("record%dx", v.count)
	if result, err := e.Input("/memory add " + text); err == nil {
		v.records[text], v.ids[text] = true, regexp.MustCompile(`m_\w+`).FindString(result.Text)
	}
}

func (v *victim) purge(e *Editor) {
	v.add(e)
	text := fmt.Sprintf("record%dx", v.count)
	delete(v.records, text)
	if _, err := e.Input("/memory forget --yes " + v.ids[text]); err == nil {
		v.records[text] = false
	}
	_, _ = e.Input("/memory purge --yes")
}

func TestAGarbledStreamIsNeverAnAnswer(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Configure("[providers.scripted]\nprotocol = \"chat\"\nbaseUrl = \"$MODEL_URL\"\nretries = 0\nidleTimeout = 2\n")
	e := w.Start(EditorOptions{})
	const start = `data: {"choices":[{"delta":{"content":"Half"}}]}` + "\n\n"
	for name, reply := range map[string]scripted.Reply{
		"cut":        {SSE: start},
		"torn":       {SSE: start + `data: {"choices":[{"del`},
		"not JSON":   {SSE: start + "data: <html>\n\n" + `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"},
		"binary":     {SSE: "\x00\xff\xfe\x1f\x8b"},
		"a web page": {Status: 200, Body: "<html>Sign in</html>"},
		"stalled":    {Say: "Half", Stall: true},
	} {
		w.Model.Add(reply)
		if state := e.Turn(name); state.Outcome != event.Failed {
			t.Errorf("%s: the turn ended with %s", name, state.Outcome)
		}
	}
	w.Model.Add(scripted.Reply{Say: "ok"})
	if e.Turn("again").Outcome != event.Done || strings.Contains(strings.Join(w.Model.Requests(), ""), "Half") {
		t.Errorf("afterwards:\n%s", e.Panel().Transcript())
	}
}
