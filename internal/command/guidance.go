package command

import (
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/session"
)

var guidanceCommands = []*Command{
	{
		Name:     "init",
		Syntax:   "[improve|replace]",
		Summary:  "Study the project and write its instruction file",
		When:     Idle,
		Complete: firstWord(initImprove, initReplace),
		Run:      initInstructions,
	},
	{
		Name:    "skills",
		Summary: "List the skills, and the skill files that did not load",
		Run:     listSkills,
	},
	{
		Name:     "skill",
		Syntax:   "<name> [args]",
		Summary:  "Send a skill, with your arguments, as one message",
		When:     NextRequest,
		Raw:      true,
		Glued:    true,
		Complete: completeSkill,
		Run:      runSkill,
	},
}

const (
	initImprove = "improve"
	initReplace = "replace"
)

func initInstructions(ctx context.Context, c *Call) (_ event.Result, err error) {
	how := c.Args
	if how != "" && how != initImprove && how != initReplace {
		return event.Result{}, c.Usage()
	}
	name, present := c.Session.Guide().InitTarget()
	if present && how == "" {
		if how, err = askHowToInit(ctx, c, name); err != nil {
			return event.Result{}, err
		}
	}
	text := guidance.InitMessage(name, present && how == initImprove)
	shown, _, _ := strings.Cut(text, "\n")
	return event.Result{}, c.Session.Submit(ctx, session.Message{Text: text, Shown: shown}, false, c.Release)
}

func askHowToInit(ctx context.Context, c *Call, name string) (string, error) {
	answer, err := c.Ask(ctx, event.Ask{
		Kind:   event.Question,
		Prompt: name + " exists. What should become of it?",
		Options: []event.Option{
			{ID: "cancel", Label: "Cancel"},
			{ID: initImprove, Label: "Improve it", Detail: "Keep its rules, and correct and complete it"},
			{ID: initReplace, Label: "Replace it", Detail: "Write it afresh"},
		},
	})
	switch {
	case event.CodeOf(err) == event.CodeUnattended:
		return "", event.Errorf(event.CodeUnattended, "%s exists, and nobody is here to ask; run /init improve or /init replace", name)
	case err != nil:
		return "", err
	case answer.Chose(initImprove):
		return initImprove, c.idle()
	case answer.Chose(initReplace):
		return initReplace, c.idle()
	}
	return "", event.Errorf(event.CodeDeclined, "Cancelled; %s was left as it is.", name)
}

func listSkills(_ context.Context, c *Call) (event.Result, error) {
	skills, skipped := c.Session.Guide().Skills()
	page := event.Page{Name: "skills", Title: "Skills", Pick: true}
	for _, skill := range skills {
		page.Rows = append(page.Rows, event.Row{
			Label: skill.Name, Detail: skill.Description,
			Actions: []event.Action{{Label: "Run", Line: "/skill:" + skill.Name + " ", Edit: true}},
		})
	}
	for _, file := range skipped {
		page.Rows = append(page.Rows, event.Row{Label: file.Name, Detail: file.Status()})
	}
	return show(page, "No skills. Add one as .agents/skills/<name>/SKILL.md, here or in your home directory.")
}

func completeSkill(_ context.Context, c *Call, _ string) (candidates []event.Candidate) {
	if c.Args != "" {
		return nil
	}
	skills, _ := c.Session.Guide().Skills()
	for _, skill := range skills {
		candidates = append(candidates, event.Candidate{Label: skill.Name, Insert: skill.Name, Detail: skill.Description})
	}
	return candidates
}

func runSkill(ctx context.Context, c *Call) (event.Result, error) {
	name, arguments := cutWord(c.Args)
	if name == "" {
		return event.Result{}, c.Usage()
	}
	skill, err := c.Session.Skill(ctx, name, c.Release)
	if err != nil {
		return event.Result{}, err
	}
	// Only what the user typed is searched for @ references.
	m, err := c.compose(ctx, arguments)
	if err != nil {
		return event.Result{}, err
	}
	if m.Text = skill.Message(arguments); m.Text == "" {
		return event.Result{}, event.Errorf(event.CodeUsage, "the skill %s has no body; write its steps in %s", skill.Name, skill.Path)
	}
	return event.Result{}, c.Session.Submit(ctx, m, false, c.Release)
}
