package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A capped is a server under a cap, with a conversation and a record that it must not lose.
type capped struct {
	*World
	t *testing.T
	e *Editor
	// size is the cap in bytes.
	size int64
	// sparse holds the files that are larger than it.
	sparse []string
	// waits is the time-out that the case has to sit out.
	waits time.Duration
}

const (
	earlierMessage = "an earlier message"
	earlierRecord  = "an earlier record"
	sparseSize     = 8 << 30
	cappedSettings = "allow = [\"fetch\", \"mcp__s\"]\n"
)

func startCapped(t *testing.T, w *World, mebibytes int) *capped {
	w.Configure(cappedSettings)
	w.Model.Add(scripted.Reply{Say: "ok", Repeat: true})
	c := &capped{World: w, t: t, size: int64(mebibytes) * mib, e: w.Start(EditorOptions{})}
	c.e.Turn(earlierMessage)
	c.e.Must("/memory add " + earlierRecord)
	c.e.Must("/auto on")
	return c
}

// checkNothingIsLost takes the input away. The same process must then go on
// with the session, and another must find it on disk.
func (c *capped) checkNothingIsLost(session string) {
	for _, path := range c.sparse {
		if info, err := os.Stat(path); err != nil || info.Size() != sparseSize {
			c.t.Errorf("%s was changed: %v", path, err)
		}
		must(c.t, os.Remove(path))
	}
	c.Configure(cappedSettings)
	c.e.Session = session
	c.e.Settle()
	if state := c.e.Turn("a later message"); state.Outcome != event.Done {
		c.t.Fatalf("afterwards:\n%.3000s", c.e.Panel().Transcript())
	}
	// The kernel lets through the one allocation that crosses the cap, and refuses only the next.
	if peak := c.e.Kilobytes("VmHWM"); int64(peak)<<10 > c.size {
		c.t.Errorf("the server had %d MiB at its peak", peak>>10)
	}
	c.e.Kill()
	c.Run("--resume", session, "-p", "/export md all.md")
	all, err := os.ReadFile(filepath.Join(c.Project, "all.md"))
	must(c.t, err)
	if !bytes.Contains(all, []byte(earlierMessage)) || !bytes.Contains(all, []byte("a later message")) || !strings.Contains(c.Run("memory", "list"), earlierRecord) {
		c.t.Errorf("something was lost:\n%.3000s", all)
	}
}

// huge makes a sparse file that starts with some text. A name is in the project unless it is absolute.
func (c *capped) huge(name, start string) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.Project, name)
	}
	must(c.t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(c.t, os.WriteFile(name, []byte(start), 0o600))
	must(c.t, os.Truncate(name, sparseSize))
	c.sparse = append(c.sparse, name)
}

// An endless repeats its text for ever.
type endless struct {
	block []byte
	at    int
}

func forever(start, text string) io.Reader {
	return io.MultiReader(strings.NewReader(start), &endless{block: bytes.Repeat([]byte(text), 1+(256<<10)/len(text))})
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.block[e.at:])
	e.at = (e.at + n) % len(e.block)
	return n, nil
}

// serve returns the address of a server that lasts as long as the test.
func (c *capped) serve(handler http.HandlerFunc) string {
	site := httptest.NewServer(handler)
	c.t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site.URL
}

// flood is a server whose answers never end.
func (c *capped) flood(contentType, start, text string) string {
	return c.serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.Copy(w, forever(start, text))
	})
}

// refusal sends a line, and returns why it was refused.
func (c *capped) refusal(line string) string {
	_, err := c.e.Input(line)
	if err == nil {
		c.t.Fatalf("%.100q was taken", line)
	}
	return err.Error()
}

// failure runs the command line, which must end as at an error and not as at a crash.
func (c *capped) failure(stdin io.Reader, args ...string) string {
	cmd := c.Command(args...)
	var out strings.Builder
	cmd.Stdin, cmd.Stderr = stdin, &out
	must(c.t, cmd.Start())
	stuck := time.AfterFunc(c.waits+Patience, func() { _ = cmd.Process.Kill() })
	if err := cmd.Wait(); !stuck.Stop() || err == nil || strings.Contains(out.String(), "\ngoroutine ") {
		c.t.Fatalf("%q ended with %v:\n%.1500s", args, err, &out)
	}
	return out.String()
}

// shown runs a turn, and returns the transcript.
func (c *capped) shown(replies ...scripted.Reply) string {
	c.Model.Add(replies...)
	taken := c.e.Begin("input", Object{"text": "go on"})
	c.sitOut(func() bool { return len(c.e.Panel().Ended) > 0 })
	_, err := taken()
	must(c.t, err)
	c.e.AwaitTurn()
	return c.e.Panel().Transcript()
}

// sitOut returns once a condition holds or the case's time-out is due, from when the usual patience will do.
func (c *capped) sitOut(holds func() bool) {
	for due := time.Now().Add(c.waits); time.Now().Before(due) && !holds(); {
		time.Sleep(100 * time.Millisecond)
	}
}

// sent is the last request to the model.
func (c *capped) sent() string {
	requests := c.Model.Requests()
	return requests[len(requests)-1]
}

// results has the model make some calls in one step, and returns what it gets back.
func (c *capped) results(calls ...scripted.Call) string {
	c.shown(scripted.Reply{Calls: calls})
	_, results, _ := strings.Cut(ParseRequest(c.sent()).String(), "\ntool: ")
	return results
}

func (c *capped) result(tool string, args Object) string {
	return c.results(scripted.Call{Name: tool, Args: args})
}

// atMost passes on a text that was cut to a limit, and to a little more for the words that say so.
func (c *capped) atMost(limit int, text string) string {
	if len(text) > limit+limit/8 || len(text) < limit/2 {
		c.t.Errorf("the limit is %d, and the text has %d bytes: %.300q", limit, len(text), text)
	}
	return text
}

func counted(text, pattern string) string {
	return fmt.Sprintf("found %d times\n%s", len(regexp.MustCompile(pattern).FindAllStringIndex(text, -1)), text)
}
