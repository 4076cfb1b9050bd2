package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/docs"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// installSnippets writes the code blocks of one language in docs/any-editor.md to files in the home.
func installSnippets(t *testing.T, w *World, language string, paths ...string) {
	page, err := docs.Pages.ReadFile("any-editor.md")
	must(t, err)
	blocks := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(page, -1)
	if len(blocks) != len(paths) {
		t.Fatalf("the page has %d blocks of %s, not %d", len(blocks), language, len(paths))
	}
	for i, path := range paths {
		must(t, store.Write(filepath.Join(w.Home, path), blocks[i][1]))
	}
}

// A user is one editor's keys. Each step starts and ends where text can be typed.
type user struct {
	*terminal
	// source is the file that is open at the start.
	source string
	// typeInSource adds a first line to it, and leaves that unsaved.
	typeInSource func(line string)
	openChat     func()
	// sendByAction picks the code action, and send presses the snippet's key.
	sendByAction, send func()
	// allow answers the open approval in the editor's own way.
	allow    func()
	complete func()
	// leaveAside goes back to the chat from a side answer.
	leaveAside func()
	showSource func()
	// wipe deletes all of the chat file's text.
	wipe func()
}

const composerHeading = `then send with a code action\)`

func (u user) say(line string) {
	u.t.Helper()
	u.write(line)
	u.see(regexp.QuoteMeta(line))
	u.send()
}

// follow is see for new lines. Helix scrolls to the cursor only when a key is pressed.
func (u user) follow(pattern string) {
	u.t.Helper()
	compiled := regexp.MustCompile(pattern)
	u.until(pattern, func(screen string) bool {
		if strings.Contains(screen, " INS ") {
			u.press("End")
		}
		return compiled.MatchString(screen)
	})
}

// workThrough takes an editor through a prompt, an edit to an unsaved buffer, an
// approval, /btw and /memory add, and types while each answer streams.
func (u user) workThrough() {
	t, w := u.t, u.w
	u.typeInSource("# unsaved words")
	u.openChat()
	u.see(composerHeading)

	// The answer is long enough to stream for as long as the typing takes.
	const rounds = 12
	for round := range rounds {
		w.Model.Add(scripted.Reply{
			Say: fmt.Sprintf("Line %da.\nLine %[1]db.\n", round), Hold: fmt.Sprint("round", round),
			Calls: []scripted.Call{{Name: "plan", Args: Object{"items": []Object{}}}},
		})
	}
	w.Model.Add(
		callReply("read", Object{"path": u.source}),
		callReply("edit", Object{"path": u.source, "old_string": "helo", "new_string": "hello"}),
		scripted.Reply{Say: "The typo is fixed."},
	)
	u.write("fix the typo")
	u.see("fix the typo")
	u.sendByAction()
	u.see("> fix the typo")
	typed := ""
	for round := range rounds {
		for _, key := range fmt.Sprintf("é%d中 ", round) {
			u.write(string(key))
			typed += string(key)
		}
		<-w.Model.Held(fmt.Sprint("round", round))
		w.Model.Release(fmt.Sprint("round", round))
	}
	u.write("done")
	u.follow(`Line 11a\.[^\n]*\n.*Line 11b\.(?s:.*)\+.*hello(?s:.*)The typo is fixed\.(?s:.*)` + composerHeading)
	if requests := w.Model.Requests(); !strings.Contains(requests[len(requests)-1], "unsaved words") {
		t.Errorf("the model did not read the unsaved buffer")
	}

	// What was typed meanwhile is sent whole, and leads to an approval.
	w.Write("stamp.sh", "echo stamped-$((6*7))\n")
	w.Model.Add(scripted.Reply{When: typed + "done", Calls: []scripted.Call{{Name: "shell", Args: Object{"command": "sh stamp.sh"}}}})
	w.Model.Add(scripted.Reply{Say: "It ran.\n", Hold: "ran"})
	u.send()
	u.follow(`Run this command\?`)
	u.allow()
	u.follow(`stamped-42(?s:.*)It ran\.`)

	// The turn is still running.
	w.Model.Add(scripted.Reply{When: "what is a mutex", Say: "A lock for one holder."})
	u.say("/btw what is a mutex")
	u.see(`By the way(?s:.*)A lock for one holder\.`)
	u.leaveAside()
	u.write("/memo")
	u.see("/memo")
	u.complete()
	u.say(" add Deploys need the VPN")
	u.follow(`ℹ.* m_`)
	u.write("still typing")
	w.Model.Release("ran")
	u.see(composerHeading + `.*\n.*still typing`)

	if listed := w.Run("memory", "list"); !strings.Contains(listed, "Deploys need the VPN") {
		t.Errorf("the record was not stored:\n%s", listed)
	}
	chats, _ := filepath.Glob(w.State("chats", "*"))
	for _, path := range chats {
		if text, _ := os.ReadFile(path); regexp.MustCompile("VPN|typo|mutex").Match(text) {
			t.Errorf("%s holds the conversation:\n%s", path, text)
		}
	}

	u.wipe()
	u.write("once")
	u.see(`# Radian.*\n.*\n.*` + composerHeading + `.*\n.*once`)
	w.Model.Add(scripted.Reply{When: "It ran.", Say: "Nothing was lost."})
	u.say(" more")
	u.see(`> once more(?s:.*)Nothing was lost\.`)

	u.showSource()
	u.see(`unsaved words.*\n.*greeting = "hello"`)
	if text, _ := os.ReadFile(filepath.Join(w.Project, u.source)); string(text) != greeting {
		t.Errorf("the unsaved buffer reached the disk:\n%s", text)
	}
}

const greeting = "greeting = \"helo\"\n"

func startHelix(t *testing.T, w *World, source string) user {
	installSnippets(t, w, "toml", ".config/helix/languages.toml", ".config/helix/config.toml")
	term := startTerminal(t, w, "hx", source)
	term.see("NOR")
	normal := func() { term.press("Escape"); term.see("NOR"); term.seeNo("INS") }
	insert := func() { term.write("ge"); term.press("A"); term.see("INS") }
	// The menu opens on its first entry.
	pick := func(title string, down int) {
		normal()
		term.until("the code action "+title, func(screen string) bool {
			if !strings.Contains(screen, title) {
				term.press("Space", "a")
				return false
			}
			return true
		})
		for range down {
			term.press("Down")
		}
		term.press("Enter")
	}
	return user{
		terminal: term, source: source,
		typeInSource: func(line string) { term.write("O" + line); term.see(line); term.press("Down") },
		openChat:     func() { pick("Radian: open the chat", 0); term.see(composerHeading); insert() },
		sendByAction: func() { pick("Send: ", 0); term.see("> fix"); insert() },
		send:         func() { term.press("C-s") },
		allow: func() {
			pick("Stop the turn", 1) // the second entry allows
			term.until("the second question", func(screen string) bool { term.press("l"); return strings.Contains(screen, "I have saved") })
			insert()
			term.write("1")
			term.press("C-s")
		},
		complete:   func() { term.press("C-x"); term.see("/memory"); term.press("Tab", "Enter") },
		leaveAside: func() { term.write(":q\r"); term.seeNo("By the way"); insert() },
		wipe:       func() { normal(); term.write("%d"); term.seeNo(composerHeading); insert() },
		showSource: func() { normal(); term.write(":o " + source + "\r") },
	}
}

func TestHelixWithNoPlugin(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write("greet.py", greeting)
	u := startHelix(t, w, "greet.py")
	u.workThrough()
	u.write(`:lsp-workspace-command radian.memory "add" "Builds need Go"` + "\r")
	u.see("Added m_")
}

func startBareNeovim(t *testing.T, w *World, program, source string) (user, func(keys, title string)) {
	installSnippets(t, w, "lua", ".config/nvim/init.lua")
	term := startTerminal(t, w, program, "--cmd", "autocmd LspAttach * set statusline=connected", source)
	term.see("connected")
	choose := func(title string) { term.write(term.see(`^(\d+): `+title) + "\r") }
	pick := func(keys, title string) { term.press(`C-\`, "C-n"); term.write(keys); choose(title) }
	return user{
		terminal: term, source: source,
		typeInSource: func(line string) { term.write("O" + line); term.see(line) },
		openChat:     func() { pick("gra", "Radian: open the chat"); term.see(composerHeading); term.write("i") },
		sendByAction: func() { pick("gra", "Send: "); term.see("> fix"); term.write("i") },
		send:         func() { term.press("C-s") },
		allow:        func() { choose("Allow once"); choose("Run without saving") },
		complete:     func() { term.press("C-x", "C-o"); term.see("/memory") },
		leaveAside:   func() { term.press(`C-\`, "C-n"); term.write(":only\ri"); term.seeNo("By the way") },
		wipe:         func() { term.press(`C-\`, "C-n"); term.write("ggdGi") },
		showSource:   func() { term.press(`C-\`, "C-n"); term.write(":b " + source + "\r") },
	}, pick
}

func TestNeovimWithNoPlugin(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"nvim", "nvim-0.11"} {
		t.Run(program, func(t *testing.T) {
			w := NewWorld(t)
			w.Write("greet.py", greeting)
			u, _ := startBareNeovim(t, w, program, "greet.py")
			u.workThrough()
		})
	}
}

func TestNeovimFixesAnotherServersDiagnosticAndRevertsTheHunk(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Write("greet.py", greeting)
	u, pick := startBareNeovim(t, w, "nvim", "greet.py")
	w.Model.Add(
		scripted.Reply{When: "unknown word helo", Calls: []scripted.Call{{Name: "read", Args: Object{"path": "greet.py"}}}},
		callReply("edit", Object{"path": "greet.py", "old_string": "helo", "new_string": "hello"}),
		scripted.Reply{Say: "Fixed."},
	)
	u.write(`:lua vim.diagnostic.set(vim.api.nvim_create_namespace("x"), 0, {{lnum = 0, col = 12, message = "unknown word helo"}})` + "\r")
	pick("grf", "Radian: fix unknown word helo")
	u.see(`^Fixed\.(?s:.*)^\S* *greeting = "hello"`)
	pick("gra", "Radian: revert this hunk")
	u.see(`^\S* *greeting = "helo"`)
}
