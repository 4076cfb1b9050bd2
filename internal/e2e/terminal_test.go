package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A terminal runs a real editor in a tmux server of its own.
type terminal struct {
	t      *testing.T
	w      *World
	socket string
}

func startTerminal(t *testing.T, w *World, command ...string) *terminal {
	for _, program := range []string{"tmux", command[0]} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed; .ci/install says how", program)
		}
	}
	// A socket's path is limited to about 100 bytes, which a test's own directory may pass.
	dir, err := os.MkdirTemp("", "radian-tmux")
	must(t, err)
	term := &terminal{t, w, filepath.Join(dir, "s")}
	term.tmux(append([]string{"-u", "-f", os.DevNull, "new-session", "-d", "-x", "170", "-y", "50", "-c", w.Project}, command...)...)
	pid := strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_pid}"))
	t.Cleanup(func() {
		term.tmux("kill-server")
		Eventually(t, "the editor's end", func() bool {
			state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
			return len(state) == 0 || state[0] == 'Z'
		})
		_ = os.RemoveAll(dir)
	})
	return term
}

func (term *terminal) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-S", term.socket}, args...)...)
	cmd.Env = append([]string{"LANG=C.UTF-8", "COLORTERM=truecolor"}, term.w.Env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return string(out)
}

// press presses keys by their tmux names.
func (term *terminal) press(keys ...string) { term.tmux(append([]string{"send-keys"}, keys...)...) }

// write types text.
func (term *terminal) write(text string) { term.tmux("send-keys", "-l", "--", text) }

func (term *terminal) screen() string { return term.tmux("capture-pane", "-p") }

// until waits for a condition on the screen.
func (term *terminal) until(what string, holds func(screen string) bool) {
	term.t.Helper()
	for deadline := time.Now().Add(Patience); !holds(term.screen()); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("gave up waiting for %s:\n%s", what, term.screen())
		}
	}
}

// see waits until the screen matches, and returns the match's last group.
func (term *terminal) see(pattern string) (group string) {
	term.t.Helper()
	compiled := regexp.MustCompile("(?m)" + pattern)
	term.until(pattern, func(screen string) bool {
		match := compiled.FindStringSubmatch(screen)
		if match != nil {
			group = match[len(match)-1]
		}
		return match != nil
	})
	return group
}

// seeNo waits until the screen does not match.
func (term *terminal) seeNo(pattern string) {
	term.t.Helper()
	compiled := regexp.MustCompile("(?m)" + pattern)
	term.until("no "+pattern, func(screen string) bool { return !compiled.MatchString(screen) })
}
