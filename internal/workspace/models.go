package workspace

import (
	"cmp"
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/session"
)

// OpenModel returns a model by name, or for "" the session's own.
func (a *Agent) OpenModel(ctx context.Context, name string) (model.Client, error) {
	if _, err := a.Folder.Settings(); err != nil {
		return nil, err
	}
	return a.openModel(ctx, cmp.Or(name, a.Choices().Model))
}

func (a *Agent) openModel(ctx context.Context, name string) (model.Client, error) {
	c := a.Folder.configuration()
	client, err := a.Folder.Workspace.Models.Open(ctx, c.Models, cmp.Or(name, c.model))
	if err != nil {
		return nil, err
	}
	info := client.Info()
	provider, _, _ := strings.Cut(info.Name, "/")
	if c.Providers[provider].APIKeyCommand != "" {
		a.Folder.reload() // The key that it printed must be masked from now on.
	}
	if c.MaxCost > 0 && !info.Priced {
		return unpriced{client}, nil
	}
	return client, nil
}

// unpriced is a model that a limit on cost could not stop. It can be described, but not asked.
type unpriced struct{ model.Client }

func (u unpriced) Stream(context.Context, *model.Request, func(model.Progress)) (model.Reply, error) {
	return model.Reply{}, u.Info().Limitable()
}

// ChooseModel switches the model at the next turn, and for new sessions.
func (a *Agent) ChooseModel(name string) error {
	if err := a.Folder.Workspace.Models.Remember(a.Folder.configuration().Models, name); err != nil {
		return err
	}
	defer a.Folder.Workspace.ModelsChanged()
	return a.Choose(func(chosen *session.Choices) { chosen.Model = name })
}

// ChooseThinking does the same for the thinking level.
func (a *Agent) ChooseThinking(level string) error {
	if err := a.Folder.Workspace.Models.RememberThinking(a.Folder.configuration().Models, level); err != nil {
		return err
	}
	defer a.Folder.Workspace.ModelsChanged()
	return a.Choose(func(chosen *session.Choices) { chosen.Thinking = level })
}

// ModelsChanged has every folder take in the stored logins and choices, so that
// a new key is masked and each footer shows the new default.
func (w *Workspace) ModelsChanged() {
	for _, folder := range w.Folders() {
		folder.reload()
		for _, agent := range folder.Agents() {
			agent.Refresh()
		}
	}
}
