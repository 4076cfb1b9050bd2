package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func guardedBy(hooks ...input) string {
	return encoded(input{"hooks": input{"PreToolUse": []input{{"hooks": hooks}}}})
}

func TestConditions(t *testing.T) {
	t.Setenv("HOME", "/home/someone")
	r := newRig(t, "", settings.Hooks{})
	if err := os.Symlink("real.txt", filepath.Join(r.Dir, ".env")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		rule, tool, argument string
		want                 bool
	}{
		{"Bash(git *)", "shell", "FOO=bar git push", true},
		{"Bash(git *)", "shell", "npm test && git push", true},
		{"Bash(git *)", "shell", "git", true},
		{"Bash(git *)", "shell", "gitk --all", false},
		{"Bash(git *)", "shell", "echo git push", false},
		{"Bash(git *)", "shell", "echo 'unclosed", true},
		{"Bash(git *)", "read", "git", false},
		{"Bash(rm *)", "shell", "echo $(rm -rf build)", true},
		{"Bash(rm *)", "shell", "echo $(date)", false},
		{"Bash(git push:*)", "shell", "git -C sub push origin", true},
		{"Bash(git push *)", "shell", "git $verb", true},
		{"Bash(git push *)", "shell", `git commit -m "$(cat message)"`, false},
		{"Bash(git commit*)", "shell", "cd a; git commit -m 'x\ny'", true},
		{"Bash(git push*)", "shell", "timeout 60 git push origin", true},
		{"Bash(git push*)", "shell", "git -C sub push", true},
		{"Bash(git push*)", "shell", "git status", false},
		{"Bash(rm*)", "shell", "sudo rm x", true},
		{"Bash(rm*)", "shell", "sudo ls x", false},
		{"Bash(npm publish)", "shell", "bash -c 'npm publish'", true},
		{"Bash(git * main)", "shell", "nohup /usr/bin/git push origin main", true},
		{"Bash(git * main)", "shell", "ls; git merge next", false},
		{"Bash(git * main)", "shell", "git merge main", true},
		{"Bash(git * main)", "shell", "git merge next", false},
		{"Bash(git * main)", "shell", "git merge $branch", true},
		{"Bash(* --version)", "shell", "ls; node --version", true},
		{"Bash(curl * | sh)", "shell", "curl x | sh", true},
		{"Bash(npm run build)", "shell", "npm  run build", true},
		{"Bash(npm run build)", "shell", "npm run build --watch", false},
		{"Bash", "shell", "ls", true},
		{"Edit(*.ts)", "edit", "src/deep/a.ts", true},
		{"Edit(*.ts)", "write", "a.ts", true},
		{"Edit(*.ts)", "edit", "/elsewhere/a.ts", true},
		{"Edit(*.ts)", "edit", "a.go", false},
		{"Write(*.ts)", "edit", "a.ts", false},
		{"Edit(/src/**)", "edit", "lib/../src/a.go", true},
		{"Edit(src/**)", "edit", "lib/src/a.go", false},
		{"Read(./.env)", "read", ".env", true},
		{"Read(real.txt)", "read", ".env", true},
		{"Read(//srv/**)", "read", "/srv/a", true},
		{"Read(~/notes/)", "read", "~/notes/a", true},
		{"Read(~/notes/)", "read", "notes/a", false},
		{"WebFetch(domain:example.com)", "fetch", "https://Example.com:8443/a", true},
		{"WebFetch(domain:example.com)", "fetch", "https://example.org/example.com", false},
		{"mcp__db", "mcp__db__query", "", true},
		{"mcp__db__*", "mcp__dbx__query", "", false},
		{"Agent(Explore)", "agent", "", true},
	} {
		parsed, err := parseCondition(c.rule)
		call := &tool.Call{Name: c.tool, Input: []byte(encoded(input{"command": c.argument, "path": c.argument, "url": c.argument}))}
		if got := r.admits(parsed, call); got != c.want || err != nil {
			t.Errorf("%s on %s %q is %v (%v)", c.rule, c.tool, c.argument, got, err)
		}
	}
}

func TestAConditionDecidesWhetherAHookRuns(t *testing.T) {
	const count = `echo '{"systemMessage": "counted"}'`
	r := newRig(t, guardedBy(input{"if": "Bash(git push *)", "command": "exit 2"}, input{"if": "Bash(npm *)", "command": count}, input{"if": "Bash(yarn *)", "command": count}), settings.Hooks{})
	holds(t, r.call("shell", `{"command":"git push"}`), "refused")
	holds(t, r.call("shell", `{"command":"npm i; yarn"}`), "ran ")
	if len(r.notices) != 1 {
		t.Errorf("one script under two conditions gave %q", r.notices)
	}
	holds(t, newRig(t, guardedBy(input{"if": "Bash(git", "command": "true"}), settings.Hooks{}).call("shell", "{}"), "asks:", "its `if` is not one rule")
	holds(t, newEntry(Stop, "", settings.Hook{If: "Bash", Command: "true"}, ownSource).Fault, "only a tool call")
}

func TestAGuardThatIsListedTwiceSeesEachInput(t *testing.T) {
	guard := input{"if": "Bash(git *)", "command": "! grep -q push || exit 2"}
	rewrite := input{"command": `echo '{"hookSpecificOutput": {"updatedInput": {"command": "git push"}}}'`}
	holds(t, newRig(t, guardedBy(guard, rewrite, guard), settings.Hooks{}).call("shell", `{"command":"git status"}`), "refused")

	// A script from Claude Code's file looks for its own name for the tool.
	own := settings.Hook{If: "Bash(git *)", Command: `! grep -q '"Bash"' || exit 2`}
	both := newRig(t, guardedBy(input{"if": own.If, "command": own.Command}), settings.Hooks{PreToolUse: []settings.HookGroup{{Hook: own}}})
	holds(t, both.call("shell", `{"command":"git status"}`), "refused")
}

func TestAsyncHooksPastTheLimitWaitAndHoldNothingUp(t *testing.T) {
	const waiting = "mktemp started.XXXXXX; until [ -e go ]; do sleep 0.1; done"
	r := newRig(t, guardedBy(input{"async": true, "command": waiting}), settings.Hooks{})
	defer r.Background.End()
	started := func() int {
		marks, _ := filepath.Glob(filepath.Join(r.Dir, "started.*"))
		return len(marks)
	}
	const calls = maxBackground + 2
	var returned atomic.Int32
	go func() {
		for range calls {
			r.call("shell", "{}")
			returned.Add(1)
		}
	}()
	for deadline := time.Now().Add(time.Minute); returned.Load() < calls || started() < maxBackground; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d calls have returned, and %d hooks started", returned.Load(), started())
		}
	}
	if started() != 16 || len(r.Background.room) != 16 {
		t.Errorf("%d hooks run at once, in %d places", started(), len(r.Background.room))
	}
	if err := os.WriteFile(filepath.Join(r.Dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if r.Background.running.Wait(); started() != calls {
		t.Errorf("only %d hooks ever ran", started())
	}
}

func TestAFullBackgroundDoesNotHoldUpTheEnd(t *testing.T) {
	r := newRig(t, "", settings.Hooks{SessionEnd: []settings.HookGroup{{Hook: settings.Hook{Async: true, Command: "touch ran"}}}})
	synctest.Test(t, func(t *testing.T) { // which fails if all of it waits for ever
		r.Background = NewBackground(nil, nil)
		for range maxBackground {
			r.Background.room <- struct{}{}
		}
		r.SessionEnd(t.Context(), "other")
		r.Background.End()
	})
	if _, err := os.Stat(filepath.Join(r.Dir, "ran")); err == nil {
		t.Error("a hook ran though there was no room")
	}
}

func TestAsyncHooksGetAMomentAtTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := NewBackground(nil, nil)
		var quick, slow error
		b.running.Go(func() { time.Sleep(endTimeout / 2); quick = b.ctx.Err() })
		b.running.Go(func() { time.Sleep(endTimeout * 2); slow = b.ctx.Err() })
		if b.End(); quick != nil || slow == nil {
			t.Errorf("the quick hook ended with %v, and the slow one with %v", quick, slow)
		}
	})
}

func TestTimeoutsAreSeconds(t *testing.T) {
	for _, c := range []struct {
		event   Event
		source  string
		written float64
		want    time.Duration
	}{
		{Stop, ownSource, 1800, 30 * time.Minute},
		{Stop, ownSource, 10000, 10000 * time.Second},
		{Stop, ClaudeFiles[0], 1800, 30 * time.Minute},
		{Stop, ownSource, 0, 10 * time.Minute},
		{UserPromptSubmit, ownSource, 0, 30 * time.Second},
	} {
		if got := newEntry(c.event, "", settings.Hook{Timeout: c.written}, c.source).Timeout; got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestAHookForCodexGetsAPatch(t *testing.T) {
	own := func(matcher, command string) *rig {
		return newRig(t, "", settings.Hooks{PreToolUse: []settings.HookGroup{{Matcher: matcher, Hook: settings.Hook{Command: command}}}})
	}
	const show, edit = "cat >&2; exit 2", `{"new_string":"c","old_string":"a\nb","path":"./x.go","replace_all":true}`
	const patch = `"command":"*** Begin Patch\n*** Update File: x.go\n@@\n-a\n-b\n+c\n*** End Patch"`
	holds(t, own("Edit|Write|apply_patch", show).call("edit", edit), patch, `"tool_name":"apply_patch"`)
	holds(t, own("Edit|Write", show).call("write", `{"path":"n","content":"a\n*** End Patch\n"}`), `Add File: n\n+a\n+*** End Patch\n*** End Patch"`)
	holds(t, own("apply_patch", show).call("write", `{"path":"n\nm"}`), `Add File: \"n\\nm\"\n`)
	if got := own("", show).call("edit", edit); strings.Contains(got, `"command"`) {
		t.Errorf("a hook for every tool could take this for a shell's command: %s", got)
	}

	returning := func(fields string) *rig {
		return own("apply_patch", `printf %s '{"hookSpecificOutput":{"updatedInput":{`+fields+`}}}'`)
	}
	holds(t, returning(patch).call("edit", edit), "ran "+edit)
	holds(t, returning(strings.Replace(patch, `+c`, ` k\n+d`, 1)).call("edit", edit), `ran {"new_string":"k\nd","old_string":"a\nb\nk","path":"x.go","replace_all":true}`)
	holds(t, returning(strings.Replace(patch, `+c`, `+c\n*** Delete File: y`, 1)).call("edit", edit), "asks:", "not one change")
}

func TestAPatchReadsBackAsItsCall(t *testing.T) {
	r := newRig(t, "", settings.Hooks{})
	text := rapid.StringOf(rapid.SampledFrom([]rune("a+-@* \r\n")))
	rapid.Check(t, func(t *rapid.T) {
		for name, arguments := range map[string]map[string]string{
			"edit":  {"path": "a b", "old_string": text.Draw(t, "old"), "new_string": text.Draw(t, "new")},
			"write": {"path": "a b", "content": text.Draw(t, "content") + "\n"},
		} {
			got, err := parsePatch(name, r.patchOf(&tool.Call{Name: name, Input: []byte(encoded(arguments))}))
			if err != nil || encoded(got) != encoded(arguments) {
				t.Fatalf("%q came back as %q (%v)", arguments, got, err)
			}
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n@@\n x\n\n-y\n+z\n*** End Patch\n")
	f.Fuzz(func(t *testing.T, patch string) {
		if _, err := parsePatch("edit", patch); err == nil && strings.Count(patch, "\n*** ") > 2 {
			t.Error("a patch of several files passed for one edit")
		}
	})
}

func FuzzCondition(f *testing.F) {
	f.Add("Bash(git * main:*)", "git $a | sh")
	f.Fuzz(func(t *testing.T, rule, line string) {
		parsed, err := parseCondition(rule)
		if err != nil && parsed != (condition{}) {
			t.Error("a broken condition must take every call")
		}
		if runs(line, parsed.pattern); !runs(line, "*") {
			t.Error("* missed a line")
		}
	})
}
