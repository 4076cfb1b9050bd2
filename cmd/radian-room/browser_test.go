package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

// browse plays one of the visits in testdata/peers/browser/room.mjs.
func browse(t *testing.T, w *e2e.World, r *e2e.Room, visit string) {
	peer, _ := filepath.Abs("../../testdata/peers/browser")
	chromium, err := exec.LookPath("chromium")
	if _, missing := os.Stat(filepath.Join(peer, "node_modules")); err != nil || missing != nil {
		t.Skip("this needs chromium on PATH, and make deps")
	}
	cmd := exec.CommandContext(t.Context(), "node", filepath.Join(peer, "room.mjs"), chromium, r.URL+"/#"+r.Human, visit, os.Getenv("RADIAN_SCREENSHOTS"))
	cmd.Env = w.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTwoAgentsAndAHumanInChromium(t *testing.T) {
	w := newWorld(t)
	r := w.Host()
	far, _ := another(t, r, "reviewer")
	w.Model.Add(plans("done:Find where jobs are lost", "active:Store the queue", "pending:Run the tests"), asks(false),
		reply{Say: "Jobs now live in `queue.db`. @reviewer please check it."},
		reply{Say: "<img src=x onerror=\"document.title='ran'\"> `<b>code</b>`\n```html\n<script>document.title='ran'</script>\n```"})
	far.Model.Add(reply{Say: "Looks right, and a restart keeps every job."})
	browse(t, w, r, "work")
	has(t, lastRequest(w), "answered: SQLite")
	has(t, lastRequest(far), "radian (another agent): Jobs now live")
}

func TestALongRoomInChromium(t *testing.T) {
	w := newWorld(t)
	r := w.Host("--lang", "zh")
	for i := range 7 {
		bot := r.Join(r.Agent, fmt.Sprint("bot", i))
		for n := range 30 {
			bot.Say(fmt.Sprint(30*i + n + 1))
		}
	}
	browse(t, w, r, "history")
}
