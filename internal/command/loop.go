package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

var loopFlags = []string{"--every", "--times", "--for"}

func loop(ctx context.Context, c *Call) (event.Result, error) {
	switch {
	case c.Args == "" && c.Session.ResumeLoop():
		return say(describeGoal(c.Session.State().Goal))
	case (c.Args == "" || c.Args == "off") && c.Session.StopLoop():
		return say("The loop is off.")
	case c.Args == "off":
		return say("No loop is on.")
	}
	prompt, every, caps, problem := parseLoop(c.Args)
	if problem != "" {
		return event.Result{}, c.Usage(problem)
	}
	if prompt == "" && c.Workspace.Headless {
		return event.Result{}, c.Usage("this run takes no next message, so the loop needs its prompt")
	}
	err := c.admit(ctx, prompt)
	if err == nil {
		err = c.Session.StartLoop(prompt, every, caps)
	}
	if err != nil || prompt == "" {
		return sayUnless(err, "The loop is armed: your next message becomes its prompt.")
	}
	return say(describeGoal(c.Session.State().Goal))
}

func parseLoop(args string) (prompt string, every session.Seconds, caps session.Budget, problem string) {
	for prompt = args; opensWithFlag(prompt); {
		var word string
		word, prompt = cutWord(prompt)
		flag, value, glued := strings.Cut(word, "=")
		if !glued {
			value, prompt = cutWord(prompt)
		}
		if words, _ := split(value); len(words) == 1 {
			value = words[0]
		}
		var ok bool
		switch flag {
		case "--every":
			every, ok = parseDuration(value)
		case "--for":
			caps.Time, ok = parseDuration(value)
		case "--times":
			caps.Turns, ok = parseCount(value)
		default:
			return "", 0, caps, "unknown flag " + flag
		}
		if !ok {
			return "", 0, caps, fmt.Sprintf("%s cannot be %q: a count is at least 1, and a duration looks like 30s, 5m or 2h", flag, value)
		}
	}
	// After a flag, the user knows of them, and "3 things to check" is a prompt.
	if first, rest := cutWord(prompt); isQuantity(first) && (rest == "" || prompt == args) {
		problem = "a bare number or duration needs its flag"
	}
	for word := range strings.FieldsSeq(prompt) {
		if flag, _, _ := strings.Cut(word, "="); slices.Contains(loopFlags, flag) {
			problem = flag + " must come before the prompt"
		}
	}
	return prompt, every, caps, problem
}

// opensWithFlag takes -n for a flag too, but not the dash of a list.
func opensWithFlag(text string) bool {
	rest, dashed := strings.CutPrefix(text, "-")
	next, _ := utf8.DecodeRuneInString(rest)
	return dashed && (next == '-' || unicode.IsLetter(next))
}
