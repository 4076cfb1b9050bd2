package e2e

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func acpCall(name string, args Object) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: name, Args: args}}}
}

func acpEdit(path, before, after string) []scripted.Reply {
	return []scripted.Reply{acpCall("read", Object{"path": path}), acpCall("edit", Object{"path": path, "old_string": before, "new_string": after}), {Say: "done"}}
}

func acpHas(t *testing.T, value any, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if got := fmt.Sprint(value); !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func acpLastRequest(w *World) ChatRequest {
	requests := w.Model.Requests()
	return ParseRequest(requests[len(requests)-1])
}

// acpPicks answers each permission request with the next option, and keeps the requests.
func acpPicks(options ...string) (serve func(string, Object) (any, error), asked chan Object) {
	asked, next := make(chan Object, len(options)), make(chan string, len(options))
	for _, option := range options {
		next <- option
	}
	return func(_ string, params Object) (any, error) {
		asked <- params
		switch option := <-next; option {
		case "cancelled":
			return Object{"outcome": Object{"outcome": option}}, nil
		case "error":
			return nil, errors.New("no such method")
		default:
			return Object{"outcome": Object{"outcome": "selected", "optionId": option}}, nil
		}
	}, asked
}

func acpStart(t *testing.T, config string, picks ...string) (*World, *ACPClient, chan Object) {
	t.Parallel()
	w := NewWorld(t)
	w.Configure(config)
	serve, asked := acpPicks(picks...)
	c := w.StartACP(Object{}, serve)
	c.NewSession()
	return w, c, asked
}

func acpPeer(t *testing.T, path string) string {
	path, _ = filepath.Abs("../../testdata/peers/" + path)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not installed; run make deps", filepath.Base(path))
	}
	return path
}

func TestACPReferenceClient(t *testing.T) {
	script := filepath.Join(acpPeer(t, "acp/node_modules/@agentclientprotocol"), "../../client.js")
	t.Parallel()
	w := NewWorld(t)
	w.Configure(`edits = "ask"`)
	path := w.Write("a.txt", "helo\n")
	w.Model.Add(
		scripted.Reply{Think: "It has a typo.", Calls: []scripted.Call{{Name: "plan", Args: Object{"items": []Object{{"text": "Fix it", "status": "active"}}}}}},
		acpCall("ask", Object{"question": "Colours?", "multiple": true, "options": []Object{{"label": "red"}, {"label": "blue"}}}),
	)
	w.Model.Add(acpEdit("a.txt", "helo", "hello")[:2]...)
	w.Model.Add(scripted.Reply{Say: "Fixed it."}, scripted.Reply{Say: "Working", Hold: "for ever"}, scripted.Reply{Say: "Back."})
	client := exec.Command("node", script, Binary(t, "radian-lsp"))
	client.Dir, client.Env = w.Project, w.Env
	if out, err := client.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	if text, _ := os.ReadFile(path); string(text) != "hello\n" {
		t.Errorf("the file holds %q", text)
	}
	acpHas(t, acpLastRequest(w), "The user answered: red; blue; and green")
}

func TestACPOnlyAllowApproves(t *testing.T) {
	w, c, asked := acpStart(t, "", "deny", "error", "made-up", "cancelled", "allow")
	for _, want := range []string{"end_turn", "end_turn", "end_turn", "cancelled", "end_turn"} {
		if _, err := os.Stat(filepath.Join(w.Project, "made")); err == nil {
			t.Fatal("the command ran without approval")
		}
		w.Model.Add(acpCall("shell", Object{"command": "touch made"}), scripted.Reply{Say: "ok", Repeat: true})
		acpHas(t, c.Begin("make it")(), want)
		acpHas(t, <-asked, "touch made", "kind:execute", "status:pending", "kind:reject_once name:Deny", "kind:allow_always")
	}
	if _, err := os.Stat(filepath.Join(w.Project, "made")); err != nil {
		t.Error(err)
	}
}

func TestACPQuestionsWithoutForms(t *testing.T) {
	w, c, asked := acpStart(t, "", "2", "radian/type")
	colours := []Object{{"label": "red"}, {"label": "blue", "description": "calm"}}
	w.Model.Add(
		acpCall("ask", Object{"question": "One?", "options": colours}), acpCall("ask", Object{"question": "Other?", "options": colours}),
		acpCall("ask", Object{"question": "Many?", "options": colours, "multiple": true}), acpCall("ask", Object{"question": "Name?"}),
		scripted.Reply{Say: "Thanks."},
	)
	acpHas(t, c.Prompt("ask me"), "Other?", "next message")
	acpHas(t, <-asked, "blue: calm")
	acpHas(t, c.Prompt("green"), "Many?\n\n1. red\n2. blue — calm")
	acpHas(t, c.Prompt("1,2"), "Name?")
	acpHas(t, c.Prompt("/auto off"), "Auto is off")
	acpHas(t, c.Prompt("Ada", Object{"type": "resource", "resource": Object{"uri": "note:1", "text": "Lovelace"}}), "Thanks.")
	acpHas(t, acpLastRequest(w), "answered: blue\n", "answered: green\n", "answered: red; blue\n", "answered: Ada", "Lovelace")

	w.Model.Add(acpCall("ask", Object{"question": "Again?"}), scripted.Reply{Say: "A new turn."})
	c.Prompt("ask again")
	c.Cancel()
	acpHas(t, c.Prompt("never mind"), "A new turn.")
	acpHas(t, acpLastRequest(w), "user: never mind")
}

func TestACPTrustLoadsSkills(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Run("trust", "forget")
	w.Write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy up\n---\nSweep the floor.\n")
	serve, asked := acpPicks("session")
	c := w.StartACP(Object{}, serve)
	c.NewSession()
	Eventually(t, "the commands", func() bool { return len(c.Updates("available_commands_update")) > 0 })
	if offered := fmt.Sprint(c.Updates("available_commands_update")); strings.Contains(offered, "tidy") || !strings.Contains(offered, "hint:on|off] name:auto") {
		t.Errorf("before the folder is trusted, the commands are %s", offered)
	}
	w.Model.Add(scripted.Reply{Say: "hi", Repeat: true})
	c.Prompt("hello")
	acpHas(t, <-asked, "Trust "+w.Project, "kind:reject_once name:No")
	acpHas(t, c.Updates("tool_call_update"), "status:completed")
	acpHas(t, c.Updates("available_commands_update"), "name:skill:tidy")
	c.Prompt("/skill:tidy")
	acpHas(t, acpLastRequest(w), "Sweep the floor.")
}

func TestACPCommands(t *testing.T) {
	w, c, asked := acpStart(t, "", "no", "yes")
	w.Model.Add(scripted.Reply{Say: "first"}, scripted.Reply{Say: "aside"}, scripted.Reply{Say: "second"})
	c.Prompt("one")
	acpHas(t, c.Prompt("/btw why?"), "aside")
	acpHas(t, c.Prompt("/help"), "```\n", "/compact")
	acpHas(t, c.Begin("/nonsense")(), "-32602", "unknown command /nonsense")
	c.Prompt("!echo typed", Object{"type": "resource_link", "name": "open", "uri": URI(w.Write("open.txt", ""))})
	acpHas(t, c.Updates("tool_call_update"), "```\ntyped\n```", "status:completed")

	acpHas(t, c.Prompt("/new"), "Started session")
	if said := c.Prompt("two"); said != "second" || strings.Contains(acpLastRequest(w).String(), "first") {
		t.Errorf("after /new the agent said %q to:\n%s", said, acpLastRequest(w))
	}
	acpHas(t, c.Updates("session_info_update"), "title:two")
	acpHas(t, c.Prompt("/sessions delete "+c.Session), "nothing was changed")
	acpHas(t, <-asked, "for good?")
	acpHas(t, c.Prompt("/sessions delete "+c.Session), "Deleted")
}

func TestACPCompactAndResume(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Write("long.txt", strings.Repeat("a line of a long file\n", 900))
	w.Model.Add(acpCall("read", Object{"path": "long.txt"}), scripted.Reply{Say: "read"}, scripted.Reply{Say: "more"})
	c.Prompt("read it")
	c.Prompt("go on")

	w.Model.Add(scripted.Reply{Say: "slow", Hold: "for ever"}, scripted.Reply{Say: "The summary."})
	wait := c.Begin("/compact")
	Eventually(t, "the request for a summary", func() bool { return len(w.Model.Requests()) == 4 })
	c.Cancel()
	acpHas(t, wait(), "cancelled")
	c.Prompt("/compact keep the names")
	acpHas(t, c.Updates("tool_call"), "kind:think")
	acpHas(t, c.Updates("tool_call_update"), "The summary.", "status:completed")

	w.Model.Add(scripted.Reply{Say: "elsewhere"}, scripted.Reply{Say: "back"})
	c.Prompt("/new")
	c.Prompt("another matter")
	acpHas(t, c.Prompt("/resume "+c.Session), "Resumed")
	acpHas(t, c.Updates("session_info_update"), "title:read it")
	c.Prompt("/resume " + c.Session)
	if said, sent := c.Prompt("where were we?"), acpLastRequest(w).String(); said != "back" || !strings.Contains(sent, "The summary.") || strings.Contains(sent, "another matter") {
		t.Errorf("the agent said %q to:\n%s", said, sent)
	}
}

func TestACPPlanReview(t *testing.T) {
	w, c, asked := acpStart(t, "", "revise", "approve")
	write, made := acpCall("write", Object{"path": "made", "content": "x"}), filepath.Join(w.Project, "made")
	w.Model.Add(scripted.Reply{Say: "My plan."}, write, scripted.Reply{Say: "My new plan."}, write, scripted.Reply{Say: "Done."})
	c.Prompt("/plan on")
	acpHas(t, c.Prompt("think it over"), "My plan.")
	acpHas(t, <-asked, "Carry out this plan?", "kind:reject_once name:Revise", "kind:allow_once name:Approve")
	acpHas(t, c.Prompt("use tabs"), "My new plan.", "Done.")
	acpHas(t, c.Updates("tool_call_update"), "status:failed")
	if _, err := os.Stat(made); err != nil {
		t.Error(err)
	}
}

func TestACPFailures(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Model.Add(scripted.Reply{Status: 401, Body: `{"error":{"message":"wrong key"}}`}, scripted.Reply{Say: "fine"})
	acpHas(t, c.Begin("hello")(), "-32603", "wrong key")
	acpHas(t, c.Begin("hear", Object{"type": "audio", "mimeType": "audio/wav", "data": "AAAA"})(), "only text and images")
	acpHas(t, c.Begin("read", Object{"type": "resource_link", "name": "x", "uri": URI(w.Project + "/gone")})(), "-32002", "no such file")
	for cwd, want := range map[string]string{"project": "absolute", w.Project + "/gone": "not a folder", w.Project: "no session"} {
		_, err := c.Send("session/load", Object{"cwd": cwd, "sessionId": "unknown", "mcpServers": []any{}})()
		acpHas(t, err, want)
	}
	acpHas(t, c.Prompt("again"), "fine")
	c.Session = "unknown"
	acpHas(t, c.Begin("hello")(), "is not open")
}

func TestACPAttachments(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Model.Add(scripted.Reply{Say: "ok"})
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	c.Prompt("compare ",
		Object{"type": "resource_link", "name": "a", "uri": URI(w.Write("a b.txt", "one\ntwo\nthree\n")) + "#L2:2"},
		Object{"type": "text", "text": " with "},
		Object{"type": "resource", "resource": Object{"uri": URI(w.Project + "/new.txt"), "text": "unsaved words"}},
		Object{"type": "image", "mimeType": "image/png", "data": picture.Bytes()},
	)
	acpHas(t, acpLastRequest(w), "compare `a b.txt` with `new.txt`", `"a b.txt:2-2"`, "two", "unsaved words")
	if sent := w.Model.Requests()[0]; strings.Contains(acpLastRequest(w).String(), "three") || !strings.Contains(sent, "image/png;base64,iVBORw0KGgo") {
		t.Errorf("the model should get one line and the image:\n%s", acpLastRequest(w))
	}
}

func TestACPClientFiles(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	var buffers sync.Map
	c := w.StartACP(Object{"fs": Object{"readTextFile": true, "writeTextFile": true}}, func(method string, params Object) (any, error) {
		if method == "fs/write_text_file" {
			buffers.Store(params["path"], params["content"])
			return Object{}, nil
		}
		text, _ := buffers.Load(params["path"])
		return Object{"content": text}, nil
	})
	c.NewSession()
	for name, file := range map[string]struct{ disk, buffer, diskAfter, bufferAfter string }{
		"unsaved": {"old\n", "old\ntyped\n", "old\n", "new\ntyped\n"},
		"marked":  {"\uFEFFold\r\n", "\uFEFFold\r\n", "\uFEFFold\r\n", "\uFEFFnew\r\n"},
		"latin":   {"old\ncaf\xe9\n", "old\ncaf\uFFFD\n", "new\ncaf\xe9\n", "old\ncaf\uFFFD\n"},
	} {
		path := w.Write(name, file.disk)
		buffers.Store(path, file.buffer)
		w.Model.Add(acpEdit(name, "old", "new")...)
		c.Prompt("edit it")
		disk, _ := os.ReadFile(path)
		if buffer, _ := buffers.Load(path); buffer != file.bufferAfter || string(disk) != file.diskAfter {
			t.Errorf("%s: the buffer holds %q and the disk %q", name, buffer, disk)
		}
	}
	acpHas(t, acpLastRequest(w), "typed")
}

// The client saves what it writes, and notices the formatter's work only a moment later.
func TestACPFormatterBehindTheClient(t *testing.T) {
	t.Parallel()
	w := NewWorld(t)
	w.Configure("[[hooks.PostToolUse]]\nmatcher = 'Edit'\ncommand = \"tr -s ' ' < a.txt > next && mv next a.txt\"")
	path := w.Write("a.txt", "old\n")
	var lagging atomic.Value
	lagging.Store("")
	c := w.StartACP(Object{"fs": Object{"readTextFile": true, "writeTextFile": true}}, func(_ string, params Object) (any, error) {
		if text, writing := params["content"].(string); writing {
			lagging.Store(text)
			return Object{}, os.WriteFile(path, []byte(text), 0o644)
		}
		disk, err := os.ReadFile(path)
		return Object{"content": cmp.Or(lagging.Load().(string), string(disk))}, err
	})
	c.NewSession()
	w.Model.Add(acpEdit("a.txt", "old", "one   two")...)
	c.Prompt("edit it")
	acpHas(t, acpLastRequest(w), "A hook then changed a.txt")
	lagging.Store("")
	w.Model.Add(acpEdit("a.txt", "one two", "three")[1:]...)
	c.Prompt("again")
	if text, _ := os.ReadFile(path); string(text) != "three\n" {
		t.Errorf("the file holds %q after:\n%s", text, acpLastRequest(w))
	}
}

func TestACPProjectsStayApart(t *testing.T) {
	w, c, _ := acpStart(t, "", "deny")
	other := filepath.Join(w.Home, "other")
	must(t, os.Mkdir(other, 0o755))
	w.Run("trust", "on", "--workspace", other)
	c.Must("session/new", Object{"cwd": other, "mcpServers": []any{}})
	w.Model.Add(acpCall("write", Object{"path": other + "/a", "content": "x"}), scripted.Reply{Say: "done"})
	c.Prompt("write there")
	if _, err := os.Stat(other + "/a"); err == nil {
		t.Error("a session wrote in another session's project")
	}
}

func TestACPLoadsInAnotherProcess(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Write("a.txt", "old\n")
	w.Model.Add(append(acpEdit("a.txt", "old", "new"), scripted.Reply{Say: "again"})...)
	c.Prompt("edit it")
	next, where := w.StartACP(Object{}, nil), Object{"sessionId": c.Session, "cwd": w.Project, "mcpServers": []any{}}
	_, err := next.Send("session/load", where)()
	acpHas(t, err, fmt.Sprint(c.Process.Process.Pid))
	must(t, c.Stdin.Close())
	c.Wait()

	next.Must("session/load", where)
	acpHas(t, next.Updates("user_message_chunk"), "edit it")
	acpHas(t, next.Updates("tool_call"), "newText:new\n oldText:old\n", "status:completed")
	next.Must("session/resume", where)
	if next.Session = c.Session; next.Said() != "done" || next.Prompt("more") != "again" {
		t.Errorf("the agent said %q", next.Said())
	}
	acpHas(t, acpLastRequest(w), "user: edit it")
}

func TestACPClientServers(t *testing.T) {
	script := acpPeer(t, "mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	w, c, _ := acpStart(t, "", "allow")
	c.NewSession(Object{"name": "all", "command": "node", "args": []string{script}, "env": []Object{{"name": "GIVEN", "value": "by the ${client}"}}})
	c.Prompt("/clear")
	Eventually(t, "the server is ready", func() bool { return strings.Contains(c.Prompt("/mcp"), "ready") })
	w.Model.Add(acpCall("mcp__all__get-env", Object{}), scripted.Reply{Say: "done"})
	c.Prompt("use it")
	acpHas(t, acpLastRequest(w), "by the ${client}")
}

func TestACPClientServersOnTheWeb(t *testing.T) {
	_, c, _ := acpStart(t, "")
	var headers sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers.Store(r.Method+" "+r.URL.Path, r.Header.Get("X-Given"))
		http.NotFound(w, r)
	}))
	defer server.Close()
	for kind, method := range map[string]string{"http": "POST", "sse": "GET"} {
		c.NewSession(Object{"type": kind, "name": "web", "url": server.URL + "/" + kind, "headers": []Object{{"name": "X-Given", "value": "yes"}}})
		Eventually(t, "its header", func() bool { given, _ := headers.Load(method + " /" + kind); return given == "yes" })
	}
}

func TestACPShowsOnlyTheCallsOfASubagent(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Write("a.txt", "text\n")
	w.Model.Add(acpCall("agent", Object{"task": "look"}), acpCall("read", Object{"path": "a.txt"}), scripted.Reply{Say: "its report"}, scripted.Reply{Say: "done"})
	if said := c.Prompt("delegate"); said != "done" {
		t.Errorf("the agent said %q", said)
	}
	acpHas(t, c.Updates("tool_call"), "kind:think", "kind:read")
	acpHas(t, c.Updates("tool_call_update"), "its report")
}

func TestACPCancelRightBehindAPrompt(t *testing.T) {
	w, c, _ := acpStart(t, "")
	w.Model.Add(scripted.Reply{Say: "slow", Hold: "for ever", Repeat: true})
	for _, line := range []string{"hello", "!sleep 600", "/goal finish", "hello", "/btw why?"} {
		wait := c.Begin(line)
		c.Cancel()
		acpHas(t, wait(), "cancelled")
	}
}

func TestACPLeavesNoChild(t *testing.T) {
	for name, end := range map[string]func(*ACPClient) error{
		"cancel": func(c *ACPClient) error { c.Cancel(); return nil },
		"close":  func(c *ACPClient) error { c.Must("session/close", Object{"sessionId": c.Session}); return nil },
		"hangup": func(c *ACPClient) error { defer c.Wait(); return c.Stdin.Close() },
		"signal": func(c *ACPClient) error { defer c.Wait(); return c.Process.Process.Signal(os.Interrupt) },
	} {
		t.Run(name, func(t *testing.T) {
			w, c, _ := acpStart(t, "")
			// The lock is held for as long as the command lives.
			c.Begin("!flock held sh -c 'echo started; sleep 600'")
			Eventually(t, "its output", func() bool { return strings.Contains(fmt.Sprint(c.Updates("tool_call_update")), "started") })
			free := func() bool { return exec.Command("flock", "-n", filepath.Join(w.Project, "held"), "true").Run() == nil }
			if free() {
				t.Fatal("the command holds no lock")
			}
			must(t, end(c))
			Eventually(t, "the command to end", free)
		})
	}
}
