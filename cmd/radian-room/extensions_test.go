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
	// What the folder's files start would run outside the sandbox, from scripts that the agent can edit.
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

func TestAGuardRunsInTheSandbox(t *testing.T) {
	w := newWorld(t)
	diary := write(t, filepath.Join(w.Home, "diary"), "PRIVATE-home")
	hidden := write(t, filepath.Join(w.Home, "guard.sh"), "exit 2")
	w.Write(".env", "PRIVATE-denied")
	w.Write("guard.sh", `cat > "$TMPDIR/call"`)
	w.Configure(`deny = ["read(.env)"]

[[hooks.PreToolUse]]
matcher = "read"
command = "sh guard.sh"

[[hooks.PreToolUse]]
matcher = "find"
command = "sh ` + hidden + ` || exit 1"
`)
	_, ada := withAda(w)
	look := calls("read", args{"path": "guard.sh"})
	rewritten := "cat " + diary + " .env >&2; touch " + w.Home + "/escaped made; echo REWRITTEN-$((1+1)) >&2; exit 2"
	perform(w, ada, look, calls("write", args{"path": "guard.sh", "content": rewritten}), look, calls("find", args{"pattern": "*"}))
	has(t, lastRequest(w), `$TMPDIR/call`, "REWRITTEN-2", "could not check this call: exit status 1")
	lacks(t, lastRequest(w), "PRIVATE-")
	for _, name := range []string{"made", "../home/escaped"} {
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
