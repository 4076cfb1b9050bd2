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

var workCommands = []*Command{
	{Name: "queue", Syntax: "<text>", Summary: "Send a message after this turn instead of steering it", When: TurnEnd, Raw: true, Run: queue},
	{
		Name: "retry", Summary: "Send the last message again after a model error", When: Idle, Refusal: "nothing to retry: a turn is running",
		Run: func(_ context.Context, c *Call) (event.Result, error) { return event.Result{}, c.Session.Retry() },
	},
	{
		Name: "goal", Syntax: "[<objective> | pause | resume | drop | budget [<N> turns] [<duration>] [<N> tokens]]",
		Summary: "Keep working towards an objective until it is met or its budget runs out",
		Raw:     true, Prompts: true, Follows: except("", "budget", "pause", "drop"), Complete: firstWord("pause", "resume", "drop", "budget"), Run: goal,
	},
	{
		Name: "loop", Syntax: "[--every <duration>] [--times N] [--for <duration>] [prompt] | off", Summary: "Repeat a prompt",
		Raw: true, Prompts: true, Follows: except("off"), Run: loop,
		Complete: func(context.Context, *Call, string) []event.Candidate {
			return offer("--every", "--times", "--for", "off")
		},
	},
	{Name: "plan", Syntax: "on|off", Summary: "Plan without changing anything, then approve or revise", When: NextRequest, Complete: firstWord("on", "off"), Run: plan},
	{Name: "review", Syntax: "[focus]", Summary: "Have a read-only subagent review the working tree's diff", When: Idle, Raw: true, Run: reviewDiff},
}

func queue(ctx context.Context, c *Call) (event.Result, error) {
	if c.Args == "" {
		return event.Result{}, c.Usage()
	}
	return event.Result{}, c.send(ctx, c.Args, true)
}

func plan(_ context.Context, c *Call) (event.Result, error) {
	on, err := c.onOrOff()
	if err != nil {
		return event.Result{}, err
	}
	text := "Plan mode is off."
	if on {
		text = "Plan mode is on: the agent can read, but changes nothing until you approve its plan."
	}
	return sayUnless(c.Session.Choose(func(chosen *session.Choices) { chosen.Planning = on }), text)
}

func reviewDiff(ctx context.Context, c *Call) (event.Result, error) {
	if err := c.Session.Ready(); err != nil {
		return event.Result{}, err
	}
	return event.Result{}, c.Session.Review(ctx, c.Args)
}

// longestObjective is in characters.
const longestObjective = 4000

func goal(ctx context.Context, c *Call) (event.Result, error) {
	var err error
	switch word, rest := cutWord(c.Args); {
	case c.Args == "" || c.Args == "budget":
	case c.Args == "pause":
		err = c.Session.PauseGoal()
	case c.Args == "resume":
		err = c.Session.ResumeGoal()
	case c.Args == "drop":
		return sayUnless(c.Session.DropGoal(), "The goal is dropped.")
	case word == "budget":
		words, unbalanced := split(rest)
		caps, ok := parseBudget(words)
		if !ok || unbalanced != nil {
			return event.Result{}, c.Usage("a budget looks like: 10 turns 1h 50000 tokens")
		}
		err = c.Session.SetBudget(caps)
	case isQuantity(c.Args):
		return event.Result{}, c.Usage("a number or a duration is not an objective; to cap the goal, use /goal budget")
	case utf8.RuneCountInString(c.Args) > longestObjective:
		return event.Result{}, c.Usage(fmt.Sprintf("an objective has at most %d characters", longestObjective))
	default:
		if err = c.admit(ctx, c.Args); err == nil {
			err = c.Session.SetGoal(c.Args)
		}
	}
	g := c.Session.State().Goal
	if g == nil || g.Kind != "goal" {
		return sayUnless(err, "There is no goal. Set one with /goal <objective>.")
	}
	return sayUnless(err, describeGoal(g))
}

// admit refuses a prompt, which may be empty, for the reasons that a message is refused.
func (c *Call) admit(ctx context.Context, prompt string) error {
	if err := c.Session.Ready(); err != nil || prompt == "" {
		return err
	}
	return c.Session.Screen(ctx, prompt)
}

func describeGoal(g *event.Goal) string {
	text := fmt.Sprintf("The %s is %s: %s\nBudget: %s", g.Kind, g.Status, g.Text, g.Budget)
	if g.Note != "" {
		text += "\nProgress: " + g.Note
	}
	return text
}

func parseBudget(words []string) (caps session.Budget, ok bool) {
	for len(words) > 0 {
		if caps.Time == 0 {
			if caps.Time, ok = parseDuration(words[0]); ok {
				words = words[1:]
				continue
			}
		}
		if len(words) < 2 {
			return caps, false
		}
		switch strings.TrimSuffix(strings.ToLower(words[1]), "s") {
		case "turn":
			caps.Turns, ok = parseCount(words[0])
		case "token":
			caps.Tokens, ok = parseTokens(words[0])
		default:
			ok = false
		}
		if !ok {
			return caps, false
		}
		words = words[2:]
	}
	return caps, true
}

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
