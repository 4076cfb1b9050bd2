package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

// perform has the model make the calls, and returns all that it was then sent.
func perform(w *e2e.World, m *e2e.Member, replies ...reply) string {
	w.Model.Add(append(replies, reply{Say: "performed"})...)
	m.Say("do it")
	m.Await("performed")
	requests := w.Model.Requests()
	return requests[len(requests)-1]
}

func shell(command string) reply { return calls("shell", args{"command": command}) }

func exists(w *e2e.World, name string) bool {
	_, err := os.Stat(filepath.Join(w.Project, name))
	return err == nil
}

func TestApprovalsComeFromFlagsAndRules(t *testing.T) {
	w := newWorld(t)
	w.Configure("allow = [\"shell(mkdir *)\"]\ndeny = [\"shell(touch denied)\"]")
	r, ada := withAda(w)
	has(t, perform(w, ada, shell("touch asked"), shell("mkdir allowed")), "needs a person's approval")
	equal(t, "what needs approval ran", exists(w, "asked"), false)
	equal(t, "what a rule allows ran", exists(w, "allowed"), true)

	r.Stop()
	ada.Room = w.Host("--auto")
	perform(w, ada, shell("touch asked"), shell("touch denied"), calls("shell", args{"command": "touch outside", "needs": "host"}))
	equal(t, "what --auto allows ran", exists(w, "asked"), true)
	equal(t, "what a rule denies ran", exists(w, "denied"), false)
	equal(t, "what needs the host ran", exists(w, "outside"), false)
	lacks(t, ada.String(), "❓")
}

func TestTheRoomCannotEndPlanMode(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w, "--plan", "--auto")
	perform(w, ada)
	w.Model.Add(reply{Say: "two what?"})
	ada.Say("2")
	ada.Await("two what?")
	ada.Say("/clear")
	has(t, perform(w, ada, calls("write", args{"path": "made", "content": "x"})), "plan mode is read-only")
	lacks(t, ada.String(), "❓")

	r.Stop()
	ada.Room = w.Host()
	perform(w, ada, calls("write", args{"path": "made", "content": "x"}))
	equal(t, "a start without --plan ends it", exists(w, "made"), true)
}

func TestToolsSeeOnlyTheFolder(t *testing.T) {
	w := newWorld(t)
	w.Configure(`access = "full"`)
	w.Env = append(w.Env, "MY_DIARY=PRIVATE-variable")
	w.Write("shared.txt", "SHARED-file")
	private := []string{write(t, filepath.Join(w.Home, "diary"), "PRIVATE-home"), write(t, filepath.Join(w.Root, "other", "plans"), "PRIVATE-neighbour")}
	if err := os.Symlink(private[0], filepath.Join(w.Project, "link")); err != nil {
		t.Fatal(err)
	}
	r, ada := withAda(w, "--auto")
	charter, _ := filepath.Glob(w.State("rooms", "*", "room.json"))
	tries := []reply{shell("cat shared.txt; test -r /etc/passwd && echo SYSTEM-$((1+1))"), shell("env")}
	for _, path := range append(private, "link", charter[0], fmt.Sprintf("/proc/%d/environ", r.Process.Pid)) {
		tries = append(tries, calls("read", args{"path": path}), calls("grep", args{"pattern": ".", "path": path}), shell("cat "+path))
	}
	tries = append(tries, calls("grep", args{"pattern": "PRIVATE.", "path": w.Root}))
	sent := perform(w, ada, tries...)
	has(t, sent, "SHARED-file", "SYSTEM-2", "PATH=")
	for _, secret := range []string{"PRIVATE-", "MY_DIARY", "RADIAN_HOME=", r.Agent} {
		if at := strings.Index(sent, secret); at >= 0 {
			t.Errorf("the model got %s", sent[max(0, at-300):min(len(sent), at+100)])
		}
	}
}

func TestTheHostsOwnGuidanceAndMemoryStayOut(t *testing.T) {
	w := newWorld(t)
	skill := func(name string) string {
		return "---\nname: " + strings.ToLower(name) + "\ndescription: " + name + "\n---\nBody.\n"
	}
	write(t, w.State("AGENTS.md"), "PRIVATE-instructions")
	write(t, w.State("skills", "private-skill", "SKILL.md"), skill("PRIVATE-skill"))
	write(t, w.State("agents", "private-agent.md"), skill("PRIVATE-agent"))
	w.Write("AGENTS.md", "SHARED-instructions")
	w.Run("memory", "add", "--global", "the heron is PRIVATE-memory")
	w.Run("memory", "add", "the heron is SHARED-memory")
	w.Env = append(w.Env, "RADIAN_MEMORY_HEADLESS=1")
	w.Model.Add(reply{Say: "alone"})
	w.Run("-p", "hello")
	has(t, w.Model.Requests()[0], "PRIVATE-instructions", "PRIVATE-skill", "PRIVATE-agent", "PRIVATE-memory", `"name":"remember"`)

	_, ada := withAda(w, "--auto")
	has(t, perform(w, ada), "SHARED-instructions", "SHARED-memory")
	lacks(t, w.Model.Requests()[1], `"name":"remember"`)
	sent := perform(w, ada, calls("memory_search", args{"query": "heron"}), calls("remember", args{"text": "PLANTED by the room"}))
	ada.Say("/context all")
	ada.Await("Context")
	lacks(t, sent+ada.String(), "PRIVATE-")
	lacks(t, w.Run("memory", "list"), "PLANTED")
}
