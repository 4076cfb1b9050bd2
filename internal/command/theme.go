package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/theme"
)

var themeCommands = []*Command{
	{Name: "theme", Syntax: "<name>", Summary: "Switch the panel's colours, and save the choice", Complete: completeTheme, Run: switchTheme},
}

func completeTheme(ctx context.Context, c *Call, typed string) []event.Candidate {
	return firstWord(theme.Names(c.Workspace.ThemeDir())...)(ctx, c, typed)
}

func switchTheme(_ context.Context, c *Call) (event.Result, error) {
	if len(c.Words) != 1 {
		return event.Result{}, c.Usage("the themes are " + strings.Join(theme.Names(c.Workspace.ThemeDir()), ", "))
	}
	name := strings.ToLower(c.Words[0])
	chosen, err := theme.Load(c.Workspace.ThemeDir(), name)
	if event.CodeOf(err) == event.CodeNotFound {
		return fallBack(c, err), nil
	} else if err != nil {
		return event.Result{}, err
	}
	text := fmt.Sprintf("The theme is now %s.", name)
	if err := theme.Save(c.Workspace.ConfigPath(), name); err != nil {
		text = fmt.Sprintf("The theme is %s for now, but was not saved: %v", name, err)
	} else if merged, err := c.Folder.Settings(); err == nil && merged.Theme != name {
		text += fmt.Sprintf(" The folder's or the editor's settings name %q, which wins when a session is next opened.", merged.Theme)
	}
	return event.Result{Text: text, Data: &event.Data{Theme: &chosen}}, nil
}

// fallBack warns of an unknown name, and returns the theme of the settings. A
// slip of the keys must not replace the saved choice.
func fallBack(c *Call, unknown error) event.Result {
	kept, name := c.Folder.Theme(), theme.Editor
	if kept == nil {
		kept = &event.Theme{}
	} else if kept.Name != "" {
		name = kept.Name
	}
	return event.Result{Text: fmt.Sprintf("Warning: %v. Falling back to %s.", unknown, name), Data: &event.Data{Theme: kept}}
}
