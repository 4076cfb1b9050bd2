package command

import (
	"context"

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

// admit refuses a prompt, which may be empty, for the reasons that a message is refused.
func (c *Call) admit(ctx context.Context, prompt string) error {
	if err := c.Session.Ready(); err != nil || prompt == "" {
		return err
	}
	return c.Session.Screen(ctx, prompt)
}
