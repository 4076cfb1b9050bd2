package command

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/session"
)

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
