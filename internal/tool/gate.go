package tool

import (
	"context"
	"errors"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Gate decides what one session's tools may do.
type Gate struct{ env *Env }

// NewGate returns the gate for a session.
func NewGate(env *Env) *Gate { return &Gate{env: env} }

func (g *Gate) onlyReads(string) bool { return false }
func (g *Gate) removeTemp()           {}

// Guard wraps a tool so that each call is judged before it runs.
func (g *Gate) Guard(t Tool) Tool {
	prepare := t.Prepare
	t.Prepare = func(ctx context.Context, call *Call) (*Action, error) {
		action, err := prepare(ctx, call)
		if err != nil {
			return nil, err
		}
		run := action.Run
		action.Run = func(ctx context.Context) (Result, error) {
			if err := g.admit(ctx, call, action); err != nil {
				return Result{}, err
			}
			call.Hidden = func(string) bool { return false }
			result, err := run(ctx)
			if result.Text = g.env.Mask().Hide(result.Text); len(result.Text) > 64<<10 {
				result.Text = shorten(g.env, result.Text)
			}
			return result, err
		}
		return action, nil
	}
	return t
}

func (g *Gate) admit(ctx context.Context, call *Call, action *Action) error {
	effect, mode := action.Effect, call.Session.Mode()
	if mode.Planning && effect.Mutates() {
		return errors.New("refused: plan mode is read-only")
	}
	asks := effect.Command != "" || effect.External || len(effect.Writes) > 0 && !g.env.Trusted(effect.Writes[0])
	if effect.Doubt == "" && effect.Host == "" && (mode.Auto || !asks) {
		return nil
	}
	answer, err := call.Session.Ask(ctx, event.Ask{
		Kind: event.Approval, Prompt: "Allow " + action.Title + "?", Item: call.Item, Command: effect.Command, Diff: action.Diff,
		Options: []event.Option{{ID: event.Deny, Label: "Deny"}, {ID: event.Allow, Label: "Allow once"}},
	})
	if err == nil && !answer.Chose(event.Allow) {
		return errors.New("the user denied this call")
	}
	return err
}
