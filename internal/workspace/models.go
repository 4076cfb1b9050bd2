package workspace

import (
	"cmp"
	"context"

	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/session"
)

// pinModel makes the model of a session's first turn its own, so that /model in
// another session does not move it.
func (a *Agent) pinModel(c *configuration) error {
	return a.Choose(func(chosen *session.Choices) { chosen.Model = cmp.Or(chosen.Model, c.model) })
}

func (a *Agent) openModel(ctx context.Context, name string) (model.Client, error) {
	c := a.Folder.configuration()
	client, err := a.Folder.Workspace.Models.Open(ctx, c.Models, cmp.Or(name, c.model))
	a.Folder.reload() // opening may have fetched a key, which must now be masked
	return client, err
}
