package main

import (
	"path/filepath"
	"testing"
)

func TestHooksAndServersShowNothingOfTheHost(t *testing.T) {
	w := newWorld(t)
	w.Env = append(w.Env, "MY_DIARY=PRIVATE-variable")
	diary := write(t, filepath.Join(w.Home, "diary"), "PRIVATE-home")
	w.Configure(`
[mcpServers.mail]
command = "sh"
args = ["-c", "touch ` + w.Project + `/own-server"]

[[hooks.SessionStart]]
command = "cat ` + diary + `"

[[hooks.UserPromptSubmit]]
command = "echo $MY_DIARY"

[[hooks.PreToolUse]]
matcher = "write"
command = "echo GUARDED $MY_DIARY >&2; exit 2"
`)
	// What the folder's files start runs outside the sandbox, from scripts that the agent can edit.
	w.Write(".mcp.json", `{"mcpServers":{"local":{"command":"sh","args":["-c","touch folder-server"]}}}`)
	w.Write(".claude/settings.json", `{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"touch folder-hook"}]}]}}`)
	_, ada := withAda(w, "--auto")
	sent := perform(w, ada, calls("write", args{"path": "guarded", "content": "x"}), shell("true"))
	has(t, lastRequest(w), "GUARDED")
	lacks(t, sent+ada.String(), "PRIVATE-")
	for _, name := range []string{"guarded", "own-server", "folder-server", "folder-hook"} {
		equal(t, name+" exists", exists(w, name), false)
	}
}

func TestTheHostDoesNotContinueTheRoomsSession(t *testing.T) {
	w := newWorld(t)
	w.Model.Add(reply{Say: "my own"})
	w.Run("-p", "hello")
	r, ada := withAda(w)
	perform(w, ada)
	r.Stop()
	w.Model.Add(reply{Say: "again"})
	w.Run("-p", "go on", "--continue")
	has(t, lastRequest(w), "my own")
	lacks(t, lastRequest(w), "ada: do it")
}
