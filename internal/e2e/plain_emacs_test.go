//go:build emacs

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// Run it with Emacs 30 on PATH: go test -tags emacs ./internal/e2e -run Emacs
func TestEmacsWithNoPlugin(t *testing.T) {
	w := NewWorld(t)
	w.Write("greet.conf", greeting)
	w.Write("main.c", "int main(void) {}\n")
	installSnippets(t, w, "elisp", ".emacs.d/init.el")
	// Compiling eglot in the background would only add warnings to the screen.
	must(t, os.WriteFile(filepath.Join(w.Home, ".emacs.d", "early-init.el"), []byte("(setq native-comp-jit-compilation nil)"), 0o600))
	term := startTerminal(t, w, "emacs", "-nw", "--no-splash", "greet.conf")
	term.see("helo")
	run := func(command string) { term.press("M-x"); term.write(command + "\r") }
	// The prompt starts out with the first choice typed in.
	choose := func(prompt, title string) {
		term.see(prompt)
		term.press("C-a", "C-k")
		term.write(title + "\r")
	}
	user{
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
	}.workThrough()

	// A buffer of any other mode is left to its own server.
	term.press("C-x", "C-f")
	term.write("main.c\r")
	term.see("int main")
	term.press("M-:")
	term.write(`(format "server: %s." (eglot-current-server))` + "\r")
	term.see(`server: nil\.`)
}
