//go:build emacs

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// Run these with Emacs 30 on PATH: go test -tags emacs ./internal/e2e -run Emacs
func startEmacs(t *testing.T, w *World) (u user, choose func(prompt, title string)) {
	w.Write("greet.conf", greeting)
	installSnippets(t, w, "elisp", ".emacs.d/init.el")
	// Compiling eglot in the background would only add warnings to the screen.
	must(t, os.WriteFile(filepath.Join(w.Home, ".emacs.d", "early-init.el"), []byte("(setq native-comp-jit-compilation nil)"), 0o600))
	term := startTerminal(t, w, "emacs", "-nw", "--no-splash", "greet.conf")
	term.see("helo")
	run := func(command string) { term.press("M-x"); term.write(command + "\r") }
	// The prompt starts out with the first choice typed in.
	choose = func(prompt, title string) {
		term.see(prompt)
		term.press("C-a", "C-k")
		term.write(title + "\r")
	}
	return user{
		terminal: term, source: "greet.conf",
		typeInSource: func(line string) { term.write(line + "\r") },
		openChat:     func() { run("radian-chat"); term.see(composerHeading); term.press("C-x", "1") },
		sendByAction: func() { term.press("C-c", "C-a"); term.see("Send: "); term.press("Enter") },
		send:         func() { term.press("C-c", "C-c") },
		allow:        func() { choose("option: Deny", "Allow once"); choose("option: Run without", "Run without saving") },
		complete:     func() { term.press("C-M-i"); term.see("/memory") },
		leaveAside:   func() { term.press("C-x", "1"); term.seeNo("By the way") },
		wipe:         func() { term.press("C-x", "h", "C-w") },
		showSource:   func() { term.press("C-x", "b"); term.write("greet.conf\r") },
	}, choose
}

func TestEmacsWithNoPlugin(t *testing.T) {
	u, _ := startEmacs(t, NewWorld(t))
	u.workThrough()
}

func TestEmacsConfirmsAnApprovedEditWithNoFurtherKey(t *testing.T) {
	w := NewWorld(t)
	w.Configure(`edits = "ask"`)
	u, choose := startEmacs(t, w)
	w.Model.Add(
		callReply("read", Object{"path": u.source}),
		callReply("edit", Object{"path": u.source, "old_string": "helo", "new_string": "hello"}),
		scripted.Reply{Say: "That is all."},
	)
	u.openChat()
	u.say("fix the typo")
	choose("option: Deny", "Allow once")
	u.see(`That is all\.`)
	if got := ParseRequest(w.Model.Requests()[2]).String(); !strings.Contains(got, "tool: Edited greet.conf") {
		t.Error(got)
	}
}

// A second radian-lsp stands in for the user's server. Its mode is the one that most others derive from.
func TestEmacsKeepsTheUsersOwnServer(t *testing.T) {
	w := NewWorld(t)
	w.Write("notes.txt", "my notes\n")
	u, _ := startEmacs(t, w)
	eval := func(form string) { u.press("M-:"); u.write(form + "\r") }
	u.press("C-x", "C-f")
	u.write("notes.txt\r")
	u.see("my notes")
	eval(`(progn (setq theirs (eglot '(text-mode) (eglot--current-project) 'eglot-lsp-server '("radian-lsp") '("text"))) "Theirs runs")`)
	u.see(`^"Theirs runs"`)

	w.Model.Add(scripted.Reply{Say: "Hello there."})
	u.openChat()
	u.say("hello")
	u.see(`Hello there\.`)
	eval(`(mapcar (lambda (b) (with-current-buffer b (and (eglot-managed-p) (if (eq theirs (eglot-current-server)) 'theirs 'ours)))) (list "notes.txt" (buffer-name)))`)
	u.see(`^\(theirs ours\)`)
}
