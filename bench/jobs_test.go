package bench

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A job is a line to time, with what it needs to do its real work.
type job struct {
	line string
	// want matches what only a line that has done its work shows.
	want    string
	prepare func(*trial)
	// alone is want for the command line, if the line acts on what runs in its own process: there, nothing.
	alone string
}

// name is the line's first plain words, which -bench knows as memory_edit.
func (j job) name() string {
	words := slices.DeleteFunc(strings.Fields(strings.TrimLeft(j.line, "/!")), func(word string) bool {
		return strings.ContainsAny(word, "$/@") || strings.HasPrefix(word, "--")
	})
	return strings.Join(words[:min(3, len(words))], " ")
}

// answered is in each answer that no job has scripted.
const answered = "Some_words_of_an_answer"

var (
	goalMet     = replying(call("goal", e2e.Object{"status": "done"}))
	withGoal    = steps(replying(call("goal", e2e.Object{"status": "wait"})), after("/goal tidy up"))
	withJob     = steps(replying(call("shell", e2e.Object{"command": "sleep 600", "background": true})), after("/auto on", "start it"))
	withRecord  = naming("ID", "m_", "/memory add a passing fact")
	withProject = naming("PROJECT", "p_", "/memory project")
	withFailure = steps(replying(scripted.Reply{Status: 400, Body: "no"}), after("this fails"))
	withFork    = func(t *trial) { t.values["FORK"] = strings.Trim(strings.Fields(t.editor.Must("/fork").Text)[2], ".") }
	withLoop    = func(t *trial) { t.editor.Turn("/loop --every 10m again") }
	withHook    = writing(".claude/settings.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "command": "true"}]}}`)
)

var jobs = []job{
	{line: "a message", want: answered},
	{line: "an attached @edited.txt", want: answered},
	{line: "!expr 6000 + 174", want: "6174"},

	{line: "/new", want: "Started session"},
	{line: "/clear", want: "Cleared"},
	{line: "/sessions", want: "--resume "},
	{line: "/sessions list", want: "--resume "},
	{line: "/sessions words", want: "--resume "},
	{line: "/sessions zebra", want: "No sessions found"},
	{line: "/sessions delete --yes $FORK", want: "Deleted session", prepare: withFork},
	{line: "/resume $FORK", want: "Resumed", prepare: withFork},
	{line: "/fork", want: "Forked into"},
	{line: "/export md scratch/out.md --force", want: "out.md"},
	{line: "/export json scratch/out.json --force", want: "out.json"},
	{line: "/cancel", want: "assistant cancelled", prepare: withHeldTurn, alone: "Nothing to cancel"},

	{line: "/model", want: "scripted/"},
	{line: "/model scripted/model", want: "scripted/model"},
	{line: "/thinking off", want: "off"},
	{line: "/usage", want: "(?i)tokens|input"},
	{line: "/login custom corp chat $MODEL_URL", want: "Logged in to corp", prepare: withoutLogin},
	{line: "/logout --yes corp", want: "Logged out of corp", prepare: withLogin},

	{line: "/btw why", want: answered},
	{line: "/context", want: "Next request"},
	{line: "/context all", want: "Context files: [1-9]"},
	{line: "/context-window 200k", want: "200000 tokens"},
	{line: "/compact", want: "(?i)compaction done|compacted", prepare: after("one more message")},
	{line: "/init improve", want: answered},
	{line: "/skills", want: "skill9"},
	{line: "/skill:skill1", want: answered},

	{line: "/queue more", want: answered},
	{line: "/retry", want: answered, prepare: withFailure},
	{line: "/goal tidy up", want: answered, prepare: goalMet},
	{line: "/goal", want: "The goal is (waiting|paused)", prepare: withGoal},
	{line: "/goal pause", want: "The goal is paused", prepare: withGoal},
	{line: "/goal resume", want: answered, prepare: steps(withGoal, after("/goal pause"), goalMet)},
	{line: "/goal budget 10 turns", want: "/10 turns", prepare: withGoal},
	{line: "/goal drop", want: "dropped", prepare: withGoal},
	{line: "/loop --times 1 again", want: answered},
	{line: "/loop off", want: "The loop is off", prepare: withLoop},
	{line: "/plan on", want: "Plan mode is on"},
	{line: "/review", want: answered, prepare: withEdit},

	{line: "/diff", want: `\+version`, prepare: withEdit},
	{line: "/diff session", want: `-version 0`, prepare: withEdit},
	{line: "/diff pending", want: `\+version`, prepare: withEdit},
	{line: "/keep all", want: "Kept 1 hunk", prepare: withEdit},
	{line: "/revert all", want: "Reverted 1 hunk", prepare: withEdit},
	{line: "/undo", want: "Restored " + editedFile, prepare: withEdit},
	{line: "/rewind", want: "Some words of a message"},
	{line: "/rewind $MESSAGE both", want: "Rewound into .*\nRestored " + editedFile, prepare: withEdit},

	{line: "/memory", want: "AGENTS.md"},
	{line: "/memory list", want: "m_"},
	{line: "/memory search passing", want: "a passing fact", prepare: withRecord},
	{line: "/memory show $ID", want: "a passing fact", prepare: withRecord},
	{line: "/memory add a new fact", want: "Added m_"},
	{line: "/memory edit --revision 1 $ID another", want: "Edited m_", prepare: withRecord},
	{line: "/memory archive --revision 1 $ID", want: "Archived m_", prepare: withRecord},
	{line: "/memory restore --revision 2 $ID", want: "Restored m_", prepare: steps(withRecord, after("/memory archive --revision 1 $ID"))},
	{line: "/memory confirm --revision 1 $ID", want: "Confirmed m_", prepare: steps(withDocument, after("/memory import $FILE"), naming("ID", "m_", "/memory search $WORD"))},
	{line: "/memory forget --yes $ID", want: "Forgot m_", prepare: withRecord},
	{line: "/memory purge --yes", want: "Purged [1-9]", prepare: steps(withRecord, after("/memory forget --yes $ID"))},
	{line: "/memory export", want: "## fact <!-- m_"},
	{line: "/memory import $FILE", want: " 1 added", prepare: withDocument},
	{line: "/memory manage", want: `\.md\b.*import`},
	{line: "/memory project", want: "Project: p_"},
	{line: "/memory project new", want: "Registered project", prepare: inNewFolder},
	{line: "/memory relink $PROJECT", want: "now uses project", prepare: steps(withProject, inNewFolder, after("/memory project new"))},
	{line: "/memory split --yes $PROJECT $OTHER $ID", want: "Moved 1 record", prepare: steps(withProject, withOtherProject, withRecord)},
	{line: "/memory merge --yes $PROJECT $OTHER", want: "with 1 record", prepare: steps(withProject, withOtherProject)},
	{line: "/memory help", want: "usage: /memory"},

	{line: "/auto on", want: "Auto is on"},
	{line: "/trust", want: "trusted"},
	{line: "/trust on", want: "Saved"},
	{line: "/access", want: "Access: workspace"},
	{line: "/jobs", want: "sleep 600", prepare: withJob, alone: "No job is running"},
	{line: "/jobs kill all", want: "Stopped job", prepare: withJob, alone: "No job is running"},
	{line: "/tools", want: "grep"},
	{line: "/panel", want: "grep|No "},
	{line: "/doctor", want: "sandbox +ok"},
	{line: "/mcp", want: "web +(ready|starting)", prepare: withServer},
	{line: "/mcp restart web", want: "Restarted web", prepare: withServer},
	{line: "/mcp login web", want: "Logged in to web", prepare: withServer},
	{line: "/mcp logout web", want: "Logged out of web", prepare: steps(withServer, after("/mcp login web"))},
	{line: "/prompt:web:greet", want: answered, prepare: withServer},
	{line: "/hooks", want: "matcher compiles", prepare: withHook},

	{line: "/copy", want: answered},
	{line: "/help", want: "/compact"},
	{line: "/theme dark", want: "dark"},
}

func TestEveryCommandHasAJob(t *testing.T) {
	var lines []string
	for _, entry := range command.Table() {
		lines = append(lines, "/"+entry.Name)
	}
	verbs, _, _ := strings.Cut(command.Find("memory").Syntax[1:], "]")
	for verb := range strings.SplitSeq(verbs, "|") {
		lines = append(lines, "/memory "+verb)
	}
	for _, line := range lines {
		if !slices.ContainsFunc(jobs, func(j job) bool { return regexp.MustCompile("^" + line + "([ :]|$)").MatchString(j.line) }) {
			t.Errorf("no job times %s", line)
		}
	}
}
