package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

// A rig is a runner, and the session that it runs in.
type rig struct {
	Runner
	t       *testing.T
	notices []string
	halted  bool
}

type idleSession struct{ tool.Session }

func (idleSession) Mode() tool.Mode { return tool.Mode{} }

func newRig(t *testing.T, claudeSettings string, own settings.Hooks) *rig {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.Mkdir(filepath.Join(dir, ".claude"), 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, ".claude/settings.json"), []byte(claudeSettings), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t: t}
	r.Runner = Runner{
		Entries: Load(dir, own), Dir: dir, Session: "s1",
		Environ:    func() []string { return []string{"PATH=" + os.Getenv("PATH")} },
		Notice:     func(text string) { r.notices = append(r.notices, text) },
		Background: NewBackground(func(string) {}, func(string) {}),
		Halt:       func() { r.halted = true },
		Watch:      func(context.Context, *tool.Call, []string) func() string { return func() string { return "" } },
	}
	return r
}

// on is a settings file with one group of commands.
func on(event Event, matcher string, commands ...string) string {
	var hooks []any
	for _, command := range commands {
		hooks = append(hooks, input{"type": "command", "command": command})
	}
	text, _ := json.Marshal(input{"permissions": input{}, "hooks": input{string(event): []any{input{"matcher": matcher, "hooks": hooks}}}})
	return string(text)
}

// call words what becomes of a call of a tool that returns its input.
func (r *rig) call(name, arguments string) string {
	echo := tool.Tool{Name: name, Prepare: func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		return &tool.Action{Run: func(context.Context) (tool.Result, error) { return tool.Result{Text: "ran " + string(call.Input)}, nil }}, nil
	}}
	action, err := r.Wrap(echo).Prepare(r.t.Context(), &tool.Call{Name: name, Input: []byte(arguments), Session: idleSession{}})
	if err != nil {
		return "refused: " + err.Error()
	}
	if action.Effect.Doubt != "" {
		return "asks: " + action.Effect.Doubt
	}
	result, _ := action.Run(r.t.Context())
	return result.Text
}

func holds(t *testing.T, got any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %.2000v, want it to hold %q", fmt.Sprint(got), want)
		}
	}
}

func TestGuards(t *testing.T) {
	decide := func(fields string) string {
		return on(PreToolUse, "Bash", `echo '{"hookSpecificOutput":{`+fields+`}}'`)
	}
	program := func(command string) string {
		return `{"hooks": {"PreToolUse": [{"hooks": [{"command": ` + command + `}]}]}}`
	}
	for name, c := range map[string]struct{ file, outcome, detail string }{
		"passes":         {on(PreToolUse, "Bash", "echo fine"), "ran {}", ""},
		"blocks":         {on(PreToolUse, "Bash", "echo no way >&2; exit 2", "touch second"), "refused:", "no way"},
		"exit 1":         {on(PreToolUse, "Bash", "exit 1"), "ran {}", ""},
		"other tool":     {on(PreToolUse, "Edit|Write", "exit 2"), "ran {}", ""},
		"denies":         {decide(`"permissionDecision":"deny","permissionDecisionReason":"policy"`), "refused:", "policy"},
		"asks":           {decide(`"permissionDecision":"ask"`), "asks:", ""},
		"misspelt":       {decide(`"permissionDecision":"denied"`), "asks:", `"denied"`},
		"rewrites":       {decide(`"permissionDecision":"allow","updatedInput":{"command":"ls"}`), `ran {"command":"ls"}`, ""},
		"missing":        {on(PreToolUse, "Bash", "./no-such-guard.sh"), "asks:", "exit status 127"},
		"killed":         {on(PreToolUse, "Bash", "kill -9 $$"), "asks:", "exit status 137"},
		"bad output":     {on(PreToolUse, "Bash", `echo '{"decision":'`), "asks:", "cannot be read"},
		"bad matcher":    {on(PreToolUse, "Edit(", "true"), "asks:", "its matcher does not compile"},
		"bad file":       {`{"hooks": {"PreToolUse": [],}}`, "asks:", "not valid JSON at line 1"},
		"no guard in it": {`{"hooks": {"Stop": [],}}`, "ran {}", ""},
		"bad list":       {`{"hooks": {"PreToolUse": {}}}`, "asks:", "its list is wrong"},
		"other type":     {`{"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt"}]}]}}`, "asks:", `"prompt"`},
		"slow":           {`{"hooks": {"PreToolUse": [{"hooks": [{"command": "sleep 600", "timeout": 0.1}]}]}}`, "asks:", "timed out after 100ms"},
		"no shell":       {program(`"sh", "args": ["-c", "echo \"$0\" >&2; exit 2", "${CLAUDE_PROJECT_DIR}/a $b"]`), "refused:", "/001/a $b"},
		"no program":     {program(`"no such guard", "args": []`), "asks:", "not found"},
		"as saved":       {"\uFEFF\r\n" + `{"Hooks": {"pretooluse": [{"Matcher": "bash", "command": "exit 2"}]}}` + "\r\n", "refused:", ""},
		"unknown event":  {on("Notification", "", "exit 2"), "ran {}", ""},
		"empty file":     {"\n", "ran {}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.file, settings.Hooks{})
			if got := r.call("shell", "{}"); !strings.HasPrefix(got, c.outcome) || !strings.Contains(got, c.detail) {
				t.Errorf("got %q, want %q and %q", got, c.outcome, c.detail)
			}
			if _, err := os.Stat(filepath.Join(r.Dir, "second")); err == nil {
				t.Error("a hook ran after the call was blocked")
			}
		})
	}
}

func TestTheLocalFileTurnsOffTheSharedHooks(t *testing.T) {
	r := newRig(t, on(Stop, "", "shared"), settings.Hooks{})
	if err := os.WriteFile(filepath.Join(r.Dir, ClaudeFiles[1]), []byte(`{"disableAllHooks": true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if left := Load(r.Dir, settings.Hooks{Stop: []settings.HookGroup{{Hook: settings.Hook{Command: "mine"}}}}); len(left) != 1 || left[0].Command != "mine" {
		t.Errorf("left are %v", left)
	}
}

func TestAHookSeesTheNamesThatItsAuthorKnows(t *testing.T) {
	const show = "cat >&2; exit 2"
	for matcher, want := range map[string]string{"": "Edit", "*": "Edit", "Write|Edit": "Edit", "edit": "edit", "^Multi.*": "MultiEdit", "apply_patch": "apply_patch"} {
		r := newRig(t, on(PreToolUse, matcher, show), settings.Hooks{})
		holds(t, r.call("edit", `{"path":"a/../b.go"}`), `"tool_name":"`+want+`"`, `"file_path":"`+r.Dir+`/b.go"`, `"hook_event_name":"PreToolUse"`, `"session_id":"s1"`)
	}
	r := newRig(t, "", settings.Hooks{PreToolUse: []settings.HookGroup{{Hook: settings.Hook{Command: show}}}})
	holds(t, r.call("edit", "{}"), `"tool_name":"edit"`)
}

func TestEachHookGetsTheInputThatTheLastLeft(t *testing.T) {
	r := newRig(t, on(PreToolUse, "Write", `echo '{"hookSpecificOutput":{"updatedInput":{"file_path":"moved","path":"a"}}}'`, `grep -q '"path":"moved"' || exit 2`), settings.Hooks{})
	holds(t, r.call("write", `{"path":"a"}`), `ran {"path":"moved"}`)
}

func TestAfterACall(t *testing.T) {
	r := newRig(t, on(PostToolUse, "mcp__db__.*", `grep -q '"output":"ran' && echo lint failed >&2; exit 2`, "./gone", `echo '{"continue":false,"stopReason":"enough"}'`), settings.Hooks{})
	holds(t, r.call("mcp__db__query", "{}"), "ran {}\nA PostToolUse hook objects", "lint failed")
	holds(t, r.notices, "Ignored the PostToolUse hook `./gone`", "enough")
	if !r.halted {
		t.Error("the turn went on")
	}
}

func TestOutputIsBounded(t *testing.T) {
	r := newRig(t, on(SessionStart, "startup", "yes é | head -c 20000000"), settings.Hooks{})
	if text := r.SessionStart(t.Context(), "startup"); len(text) > maxText+100 || !strings.HasSuffix(text, "[cut at the limit of 16 KiB]") {
		t.Errorf("got %d bytes", len(text))
	}
	if text := r.SessionStart(t.Context(), "resume"); text != "" {
		t.Error("the matcher was ignored")
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"decision":"block","reason":"x","hookSpecificOutput":{"updatedInput":{"path":1}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		r := Runner{Notice: func(string) {}}
		if decided, err := r.interpret(Entry{}, []byte(text)); err == nil && decided.halt && decided.block == "" {
			t.Error("a halt that blocks nothing")
		}
	})
}
