// Package hook runs the user's own commands at fixed points of a session, by
// the conventions of Claude Code, Codex and Qwen Code. It wraps tools and
// answers a session's host; it knows nothing of models, journals or approval.
package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// An Event is a point at which hooks run.
type Event string

// The events.
const (
	SessionStart     Event = "SessionStart"
	UserPromptSubmit Event = "UserPromptSubmit"
	PreToolUse       Event = "PreToolUse"
	PostToolUse      Event = "PostToolUse"
	PreCompact       Event = "PreCompact"
	Stop             Event = "Stop"
	SessionEnd       Event = "SessionEnd"
)

var events = []Event{SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PreCompact, Stop, SessionEnd}

// An Entry is one configured hook.
type Entry struct {
	Event            Event
	Matcher, Command string
	// If narrows the calls that the matcher takes.
	If      string
	Timeout time.Duration
	// Async is true if nothing waits for it, so that it can block nothing.
	Async bool
	// Source names where it was configured.
	Source string
	// Fault says why it cannot run, and Warning why it may not run as was meant.
	Fault, Warning string
	// Compiles is true if its matcher does.
	Compiles bool

	matcher   matcher
	condition condition
	// wakes is true if an async hook's objection reaches the model at once.
	wakes bool
	env   map[string]string
	// argv is set for a program that is started with no shell.
	argv []string
}

// Guards reports whether a tool call depends on the hook's verdict.
func (e Entry) Guards() bool { return e.Event == PreToolUse && !e.Async }

const ownSource = "settings"

// ClaudeFiles are the files of a folder that may hold hooks besides its settings.
var ClaudeFiles = []string{".claude/settings.json", ".claude/settings.local.json"}

const (
	defaultTimeout = 10 * time.Minute
	// A person waits for their message to go.
	promptTimeout = 30 * time.Second
	// An editor that quits waits only briefly for its server.
	endTimeout = 1500 * time.Millisecond
)

// Load returns the hooks of the settings and, unless dir is empty, those of
// that folder's Claude Code settings. What cannot be read is kept as a faulty
// entry, because a guard that went missing would pass every call.
func Load(dir string, configured settings.Hooks) []Entry {
	var entries []Entry
	for i, groups := range [][]settings.HookGroup{
		configured.SessionStart, configured.UserPromptSubmit, configured.PreToolUse, configured.PostToolUse,
		configured.PreCompact, configured.Stop, configured.SessionEnd,
	} {
		entries = append(entries, entriesOf(events[i], groups, ownSource)...)
	}
	if dir == "" {
		return entries
	}
	// As in Claude Code, the last file that sets the switch sets it for both.
	own, off := len(entries), false
	for _, name := range ClaudeFiles {
		entries = append(entries, loadFile(dir, name, &off)...)
	}
	if off {
		return entries[:own]
	}
	return entries
}

func loadFile(dir, source string, off *bool) (entries []Entry) {
	var file struct {
		Hooks           map[string]jsontext.Value
		DisableAllHooks *bool
	}
	path := filepath.Join(dir, source)
	if err := settings.ReadJSON(path, &file); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return []Entry{{Event: eventOfBroken(path), Source: source, Fault: err.Error()}}
	}
	if file.DisableAllHooks != nil {
		*off = *file.DisableAllHooks
	}
	for _, name := range slices.Sorted(maps.Keys(file.Hooks)) {
		var groups []settings.HookGroup
		event := eventNamed(name)
		if err := json.Unmarshal(file.Hooks[name], &groups, json.MatchCaseInsensitiveNames(true)); err != nil {
			entries = append(entries, Entry{Event: event, Source: source, Fault: "its list is wrong: " + settings.JSONFault(err)})
		} else {
			entries = append(entries, entriesOf(event, groups, source)...)
		}
	}
	return entries
}

// eventOfBroken makes a file that does not parse a guard, unless it plainly holds none.
func eventOfBroken(path string) Event {
	if !settings.Mentions(path, string(PreToolUse)) {
		return ""
	}
	return PreToolUse
}

func entriesOf(event Event, groups []settings.HookGroup, source string) (entries []Entry) {
	for _, group := range groups {
		hooks := group.Hooks
		if group.Command != "" || hooks == nil {
			hooks = append([]settings.Hook{group.Hook}, hooks...)
		}
		for _, hook := range hooks {
			entries = append(entries, newEntry(event, group.Matcher, hook, source))
		}
	}
	return entries
}

// timeoutOf never guesses that a large number is milliseconds, as Qwen Code does:
// that would end Codex's 1800 after two seconds, and pass what the hook was to check.
func timeoutOf(event Event, written float64) time.Duration {
	switch event {
	case SessionEnd:
		return settings.Timeout(written, endTimeout)
	case UserPromptSubmit:
		return settings.Timeout(written, promptTimeout)
	}
	return settings.Timeout(written, defaultTimeout)
}

func newEntry(event Event, pattern string, hook settings.Hook, source string) Entry {
	entry := Entry{
		Event: event, Matcher: pattern, If: hook.If, Command: hook.Command, Source: source, Timeout: timeoutOf(event, hook.Timeout),
		Async: hook.Async || hook.AsyncRewake, wakes: hook.AsyncRewake, env: hook.Env,
	}
	if hook.Args != nil {
		entry.argv = append([]string{hook.Command}, hook.Args...)
		entry.Command = strings.Join(entry.argv, " ")
	}
	if source == ownSource && hook.Timeout > 0 && math.Mod(hook.Timeout, 1000) == 0 {
		entry.Warning = fmt.Sprintf("The timeout of %s is in seconds, so it may run for %s. For %g seconds, write %[3]g.", entry, entry.Timeout, hook.Timeout/1000)
	}
	var err, malformed error
	entry.condition, malformed = parseCondition(hook.If)
	entry.matcher, err = compile(pattern)
	switch entry.Compiles = err == nil; {
	case err != nil:
		entry.Fault = fmt.Sprintf("its matcher does not compile: %v", err)
	case !slices.Contains(events, event):
		entry.Fault = "radian has no such event"
	case malformed != nil:
		entry.Fault = malformed.Error()
	case hook.If != "" && event != PreToolUse && event != PostToolUse:
		entry.Fault = "it has an `if`, which only a tool call can meet"
	case hook.Type != "" && hook.Type != "command":
		entry.Fault = fmt.Sprintf("its type is %q, and only \"command\" is supported", hook.Type)
	case hook.Command == "":
		entry.Fault = "it has no command"
	}
	return entry
}

// eventNamed forgives letter case. An unknown name is kept, to be reported.
func eventNamed(name string) Event {
	for _, event := range events {
		if strings.EqualFold(name, string(event)) {
			return event
		}
	}
	return Event(name)
}

func (e Entry) String() string {
	if e.Command == "" {
		return strings.TrimLeft(fmt.Sprintf("%s hooks in %s", e.Event, e.Source), " ")
	}
	return fmt.Sprintf("the %s hook `%.200s`", e.Event, e.Command)
}
