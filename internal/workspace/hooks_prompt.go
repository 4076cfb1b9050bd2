package workspace

import (
	"context"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/hook"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// Screens reports whether a hook may hold up what the user says.
func (a *Agent) Screens() bool {
	a.loadExtensions(false)
	return a.Folder.mayScreen() || a.hooksFor(hook.UserPromptSubmit) != nil
}

// Screen shows the hooks a prompt that comes by a command, and not as a message.
func (a *Agent) Screen(ctx context.Context, prompt string) error {
	if err := a.trustToScreen(ctx); err != nil {
		return err
	}
	extra, err := a.screen(ctx, prompt)
	if err == nil && extra != "" {
		a.Mention(strings.TrimSpace(extra))
	}
	return err
}

// trustToScreen asks about trust now if the answer may bring such a hook. The turn would ask too late for it.
func (a *Agent) trustToScreen(ctx context.Context) error {
	if !a.Folder.mayScreen() {
		return nil
	}
	return a.settleTrust(ctx)
}

// mayScreen reports whether the open question of trust could bring a UserPromptSubmit hook.
func (f *Folder) mayScreen() bool {
	const word = string(hook.UserPromptSubmit)
	return f.trustInEffect().Source == Undecided && (settings.Mentions(f.configPath(), word) || mentioned(f.Path, word))
}

// screen sees a message before the session does. It may refuse it, or add to it.
func (a *Agent) screen(ctx context.Context, text string) (extra string, err error) {
	a.loadExtensions(false)
	if background := a.extensions.background.Load(); background != nil {
		background.Heard()
	}
	hooks := a.hooksFor(hook.UserPromptSubmit)
	if hooks == nil {
		return "", nil
	}
	a.startHooks(ctx)
	if extra, err = hooks.PromptSubmit(ctx, a.Folder.Mask().Hide(text)); extra != "" {
		extra = "\n\nFrom the user's UserPromptSubmit hook:\n" + extra
	}
	return a.Folder.Mask().Hide(extra), a.Folder.Masked(err)
}
