package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/memory"
)

// stdin reads what `-` stands for, which only the command line has.
func (m *memoryCall) stdin(limit int, instead string) (string, error) {
	if m.Client.Stdin == nil {
		return "", event.Errorf(event.CodeUsage, "`-` reads stdin only in `radian-lsp memory`; %s here", instead)
	}
	text, err := memory.ReadText(m.Client.Stdin, limit)
	if err != nil {
		return "", fmt.Errorf("cannot read standard input: %w", err)
	}
	return text, nil
}

// text is the content that the arguments give from this place on.
func (m *memoryCall) text(place int) (string, error) {
	if text := strings.Join(m.args[place:], " "); text != "-" {
		return text, nil
	}
	return m.stdin(memory.MaxContent, "type the text")
}

// unquoted shows a typed sentence as it was stored, if splitting took quotes or backslashes out of it.
func (m *memoryCall) unquoted(text string) string {
	if m.Client.Stdin != nil || slices.Contains(m.Words, text) || strings.Contains(strings.Join(strings.Fields(m.Args), " "), text) {
		return ""
	}
	return "\nIt reads: " + oneLine(text) + "\nPut the whole text in single quotes to keep its own quotes and backslashes."
}

func addMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	text, err := m.text(0)
	if err != nil {
		return event.Result{}, err
	}
	r, err := m.view.Add(memory.Draft{
		Scope: m.scope(), Agent: m.flags["--agent"], Kind: m.flags["--kind"], Key: m.flags["--key"],
		Content: text, Session: m.Request.Session,
	})
	return report(r, err, "Added %s to %s memory.%s", r.ID, r.Scope, m.unquoted(text))
}

func editMemory(ctx context.Context, m *memoryCall) (event.Result, error) {
	text, err := m.text(1)
	if err != nil {
		return event.Result{}, err
	}
	result, err := reviseMemory("Edited", func(v *memory.View, t memory.Target) (memory.Record, error) { return v.Edit(t, text) })(ctx, m)
	result.Text += m.unquoted(text)
	return result, err
}

func reviseMemory(done string, revise func(*memory.View, memory.Target) (memory.Record, error)) func(context.Context, *memoryCall) (event.Result, error) {
	return func(_ context.Context, m *memoryCall) (event.Result, error) {
		r, err := revise(m.view, m.target())
		return report(r, err, "%s %s; it is now at revision %d.", done, r.ID, r.Revision)
	}
}

func forgetMemory(ctx context.Context, m *memoryCall) (event.Result, error) {
	r, _, err := m.view.Get(m.scope(), m.args[0])
	if err == nil {
		err = m.confirm(ctx, "Forget %s (%s) for good?", r.ID, oneLine(r.Content))
	}
	if err == nil {
		err = m.view.Forget(r.Scope, r.ID)
	}
	return report(map[string]string{"id": r.ID}, err, "Forgot %s. Its text stays on disk until /memory purge.", r.ID)
}

func purgeMemory(ctx context.Context, m *memoryCall) (event.Result, error) {
	where := "every scope and project"
	if m.scope() != "" {
		where = fmt.Sprintf("the %s scope", m.scope())
	}
	if err := m.confirm(ctx, "Erase from disk the text of the forgotten records in %s?", where); err != nil {
		return event.Result{}, err
	}
	count, texts, err := m.Folder.PurgeMemory(m.scope())
	if err != nil {
		return event.Result{}, err
	}
	m.Release()
	text := fmt.Sprintf("Purged %s.", event.Counted(count, "forgotten record"))
	sessions, err := m.Workspace.SessionsThatSay(texts)
	if len(sessions) > 0 {
		text += "\nThe text was also said in these sessions, which /sessions delete <id> removes:\n  " + strings.Join(sessions, "\n  ")
	}
	if err != nil {
		text += "\nNot every session could be searched for the text: " + err.Error()
	}
	return report(map[string]any{"purged": count, "sessions": sessions}, nil, "%s", text)
}

func exportMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	text, err := m.view.Export(m.scope())
	if !m.has("--json") {
		return sayUnless(err, text)
	}
	return report(text, err, "")
}

func importMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	text, err := m.source(m.args[0])
	if err != nil {
		return event.Result{}, err
	}
	done, err := m.view.Import(m.scope(), text, m.Request.Session)
	return report(done, err, "%v", done)
}

func (m *memoryCall) source(name string) (text string, err error) {
	if name == "-" {
		return m.stdin(memory.MaxImport, "give a file path")
	}
	path := name // a shell has expanded it, and it may be a pipe
	if m.Client.Stdin == nil {
		path, err = files.Resolve(cmp.Or(m.Client.Dir, m.Folder.Path), name)
		if info, _ := os.Stat(path); info != nil && !info.Mode().IsRegular() {
			err = errors.New("it is not a regular file")
		}
	}
	if err == nil {
		text, err = memory.ReadFile(path)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", cmp.Or(path, name), err)
	}
	return text, nil
}

func manageMemory(_ context.Context, m *memoryCall) (event.Result, error) {
	if _, err := m.Folder.Settings(); err != nil {
		return event.Result{}, err
	}
	path, err := m.view.WriteDocument(m.scope())
	text := "Saving " + path + " imports it."
	if m.Workspace.Headless {
		text = "Edit " + path + ", then give it to radian-lsp memory import."
	}
	if len(m.Folder.AutoMemory(false)) == 0 {
		text += "\nAutomatic memory is disabled; autoMemoryEnabled = true turns it on."
	}
	return event.Result{Text: text, Data: &event.Data{Document: path, Value: path}}, err
}
