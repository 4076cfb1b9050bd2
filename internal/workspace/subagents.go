package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

const subagentText = "You are a subagent. Nobody reads along: your last message is all that is handed back, so put the whole result in it."

// Reviewer names the agent that /review uses. It is read-only, even if a file defines it.
const Reviewer = "review"

var reviewer = guidance.Agent{
	Name: Reviewer,
	Prompt: "Review the change that you are given, reading the code around it. Report what is wrong or risky, worst first, " +
		"each with its path:line and the input that shows it. Leave out matters of taste. If you find nothing, say so.",
	Tools: []string{"read", "grep", "find", "shell"},
}

// roles returns the named agents, and reports the files that are broken.
func (a *Agent) roles() []guidance.Agent {
	var dirs []string
	if w := a.Folder.Workspace; !w.Room {
		dirs = append(dirs, filepath.Join(w.Home, "agents"))
	}
	if a.Folder.Trusted() {
		dirs = append(dirs, filepath.Join(a.Folder.Path, ".radian", "agents"))
	}
	roles, problems := guidance.Agents(dirs...)
	for _, problem := range problems {
		a.warn(problem.Error())
	}
	return roles
}

func (h host) agentNotes() []session.Note {
	if h.role != nil {
		return nil
	}
	var text strings.Builder
	for _, role := range h.roles() {
		fmt.Fprintf(&text, "\n- %s: %s", role.Name, role.Description)
	}
	if text.Len() == 0 {
		return nil
	}
	return []session.Note{{Key: "named agents", Category: "skills", Text: "Named agents for the agent tool:" + text.String()}}
}

func (h host) Delegate(_ context.Context, name string) (session.Host, bool, error) {
	if name == "" {
		return host{h.Agent, &guidance.Agent{}}, false, nil
	}
	var names []string
	for _, role := range append(h.roles(), reviewer) {
		if strings.EqualFold(role.Name, name) {
			return host{h.Agent, &role}, strings.EqualFold(name, Reviewer), nil
		}
		names = append(names, role.Name)
	}
	return nil, false, fmt.Errorf("there is no agent named %q; leave name out, or use one of: %s", name, strings.Join(names, ", "))
}

// allowed keeps the tools that the role lists, or all if it has no list.
func (h host) allowed(tools []tool.Tool) []tool.Tool {
	if h.role.Tools == nil {
		return tools
	}
	return slices.DeleteFunc(tools, func(t tool.Tool) bool { return !slices.Contains(h.role.Tools, t.Name) })
}

// workingDiff prints the uncommitted changes and the names of new files. Before
// the first commit it compares with the empty tree.
const workingDiff = `git rev-parse --git-dir >/dev/null &&
git diff --no-ext-diff --no-textconv --no-color --relative "$(git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)" &&
git ls-files --others --exclude-standard | sed 's/^/untracked file: /'`

// Review opens a turn in which the reviewer reads the working tree's diff.
func (a *Agent) Review(ctx context.Context, focus string) error {
	var shown strings.Builder
	diff, err := a.Shell.RunTyped(ctx, a.Session, workingDiff, func(text string) { shown.WriteString(text) })
	switch {
	case err != nil:
		return err
	case diff.Failed:
		return event.Errorf(event.CodeFailed, "cannot read the working tree's diff: %s", diff.Text)
	case shown.Len() == 0:
		return event.Errorf(event.CodeNotFound, "nothing to review: the working tree has no changes")
	}
	request := strings.TrimSpace("Review the working tree's changes. " + focus)
	return a.Delegate(request, session.Task{Agent: Reviewer, Prompt: request + "\n\n" + diff.Text})
}
