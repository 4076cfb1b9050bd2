package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// maxResult leaves room for the notes that a tool adds to output it has cut.
const maxResult = outputHead + outputTail + 8<<10

// A Gate decides what one session's tools may do. Each call is refused, allowed
// or put to a person; docs/safety.md has the table.
type Gate struct {
	env *Env
	// support is [sandbox.Expect], or in a test a weaker system.
	support func() sandbox.Support
	// asking lets one question be open at a time, so that an "always" covers
	// the calls that wait behind it.
	asking chan struct{}
	nested sandbox.Search
	warmed sync.Once

	mu       sync.Mutex
	boundary *boundary
	temp     string
	// readable and editable hold the directories that "always" has opened for this session.
	readable, editable []string
}

// NewGate returns the gate for a session.
func NewGate(env *Env) *Gate {
	return &Gate{env: env, support: sandbox.Expect, asking: make(chan struct{}, 1)}
}

// Guard wraps a tool so that each call is judged as it is about to run, and
// its result is masked and of bounded size.
func (g *Gate) Guard(t Tool) Tool {
	prepare := t.Prepare
	t.Prepare = func(ctx context.Context, call *Call) (*Action, error) {
		action, err := prepare(ctx, call)
		if err != nil {
			return nil, err
		}
		guarded := *action
		// A diff shows a file's text, before anything has been judged.
		if len(action.Effect.Writes) > 0 && slices.ContainsFunc(action.Effect.Writes, g.newCase(call).hides) {
			guarded.Diff = ""
		}
		guarded.Run = func(ctx context.Context) (Result, error) {
			if err := g.admit(ctx, call, action); err != nil {
				return Result{}, err
			}
			return g.tidy(action.Run(ctx))
		}
		return &guarded, nil
	}
	return t
}

func (g *Gate) tidy(result Result, err error) (Result, error) {
	fit := func(text string) string {
		if text = g.env.Mask().Hide(text); len(text) > maxResult {
			return shorten(g.env, text)
		}
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	if result.Text = fit(result.Text); err != nil {
		if text := fit(err.Error()); text != err.Error() {
			err = errors.New(text)
		}
	}
	return result, err
}

// A callCase is one call with the settings and the mode that it is judged by.
type callCase struct {
	*Gate
	call   *Call
	mode   Mode
	safety settings.Safety
	// full is true in the tier that has no sandbox.
	full bool
}

func (g *Gate) newCase(call *Call) callCase {
	c := callCase{Gate: g, call: call, mode: call.Session.Mode(), safety: g.env.Safety()}
	c.full = cmp.Or(c.mode.Access, c.safety.Access) == settings.Full && !g.env.Room
	return c
}

// A question is what keeps a call from running at once.
type question struct {
	prompt string
	// unattended tells the model why it is refused where nobody can answer.
	unattended string
	// always labels the answer that is remembered, if there is one.
	always   string
	remember func() error
}

func (g *Gate) admit(ctx context.Context, call *Call, action *Action) error {
	c := g.newCase(call)
	q, err := c.judge(action)
	if q != nil {
		select {
		case g.asking <- struct{}{}:
			defer func() { <-g.asking }()
		case <-ctx.Done():
			return ctx.Err()
		}
		c = g.newCase(call)
		q, err = c.judge(action)
	}
	for q != nil {
		err = c.put(ctx, q, action)
		// While the question was open, the user may have tightened something.
		c, q = g.newCase(call), nil
		if errors.Is(err, event.ErrWaived) {
			q, err = c.judge(action)
		} else if err == nil {
			_, err = c.judge(action)
		}
	}
	call.Hidden = c.hider()
	return err
}

// judge returns a refusal, a question, or neither.
func (c callCase) judge(action *Action) (*question, error) {
	effect := action.Effect
	if rule, denied := findRule(c.safety.Deny, c.namesTool); denied {
		return nil, deniedBy(rule)
	}
	if c.mode.Planning && (len(effect.Writes) > 0 || effect.External || effect.Stores) {
		return nil, errPlanning
	}
	var first *question
	for _, judge := range []func(Effect) (*question, error){c.judgeCommand, c.judgeHost, c.judgeExternal, c.judgeWrites, c.judgeReads} {
		q, err := judge(effect)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, q)
	}
	if effect.Doubt != "" {
		return &question{prompt: fmt.Sprintf("Allow %s? %s", action.Title, effect.Doubt), unattended: effect.Doubt}, nil
	}
	return first, nil
}

var errPlanning = errors.New("refused: plan mode is read-only; finish the plan, and the user will switch the mode off")

func deniedBy(rule settings.Rule) error {
	return fmt.Errorf("refused: the user's settings deny %s; do not try another way", rule)
}

func findRule(rules []settings.Rule, matches func(settings.Rule) bool) (settings.Rule, bool) {
	if at := slices.IndexFunc(rules, matches); at >= 0 {
		return rules[at], true
	}
	return settings.Rule{}, false
}

// namesTool reports whether a rule covers every call of this tool. The name of
// an MCP server covers its tools.
func (c callCase) namesTool(rule settings.Rule) bool {
	name := strings.ToLower(c.call.Name)
	matched, _ := path.Match(rule.Tool, name)
	return rule.Pattern == "" && (matched || strings.HasPrefix(name, rule.Tool+"__"))
}

func (c callCase) judgeHost(effect Effect) (*question, error) {
	if effect.Host == "" {
		return nil, nil
	}
	covers := func(host string) func(settings.Rule) bool {
		return func(rule settings.Rule) bool {
			matched, _ := path.Match(strings.ToLower(rule.Pattern), host)
			return rule.Tool == "fetch" && matched || c.namesTool(rule)
		}
	}
	name, _, _ := strings.Cut(effect.Host, ":") // a denied host is denied on every port
	for _, host := range []string{effect.Host, strings.TrimSuffix(name, ".")} {
		if rule, denied := findRule(c.safety.Deny, covers(host)); denied {
			return nil, deniedBy(rule)
		}
	}
	if c.env.Network || slices.ContainsFunc(c.safety.Allow, covers(effect.Host)) {
		return nil, nil
	}
	return c.unlessGranted(Grant{Host: effect.Host}, question{
		prompt:     "Connect to " + effect.Host + "?",
		unattended: "connecting to " + effect.Host + " needs a person's approval, an allow rule or --network",
	})
}

func (c callCase) judgeExternal(effect Effect) (*question, error) {
	if !effect.External || c.mode.Auto || slices.ContainsFunc(c.safety.Allow, c.namesTool) {
		return nil, nil
	}
	return c.unlessGranted(Grant{Tool: c.call.Name}, question{
		prompt:     fmt.Sprintf("Call %s with %s?", c.call.Name, headline(string(c.call.Input))),
		unattended: c.call.Name + " needs a person's approval, an allow rule or --auto",
	})
}

// waivable reports whether /auto is off, and would let the call run.
func (c callCase) waivable(action *Action) bool {
	if c.mode.Auto {
		return false
	}
	c.mode.Auto = true
	q, err := c.judge(action)
	return q == nil && err == nil
}

// put asks a question. It returns nil if the answer lets the call run.
func (c callCase) put(ctx context.Context, q *question, action *Action) error {
	mask := c.env.Mask()
	ask := event.Ask{
		Kind: event.Approval, Prompt: mask.Hide(q.prompt), Item: c.call.Item, Command: mask.Hide(action.Effect.Command), Diff: action.Diff,
		Options:  []event.Option{{ID: event.Deny, Label: "Deny"}, {ID: event.Allow, Label: "Allow once"}},
		Waivable: c.waivable(action),
	}
	if q.remember != nil {
		ask.Options = append(ask.Options, event.Option{ID: event.Always, Label: mask.Hide(q.always)})
	}
	answer, err := c.call.Session.Ask(ctx, ask)
	switch {
	case errors.Is(err, event.ErrNobody):
		return event.Errorf(event.CodeUnattended, "refused, because nobody is here to ask: %s", q.unattended)
	case err != nil:
		return err
	case answer == nil:
		return event.Errorf(event.CodeDeclined, "the user did not approve this, so nothing was done")
	case answer.Chose(event.Deny) || !answer.Chose(event.Allow) && !answer.Chose(event.Always):
		if note := strings.TrimSpace(answer.Text); note != "" {
			return event.Errorf(event.CodeDeclined, "the user denied this, and says: %s", mask.Hide(note))
		}
		return event.Errorf(event.CodeDeclined, "the user denied this; do not try another way to do the same")
	case answer.Chose(event.Always) && q.remember != nil:
		if err := q.remember(); err != nil {
			c.call.Session.Notice("Allowed once, because the answer could not be saved: " + err.Error())
		}
	}
	return nil
}
