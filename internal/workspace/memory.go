package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/memory"
	"github.com/radian-lsp/radian-lsp/session"
)

type workspaceMemory struct {
	once  sync.Once
	store *memory.Store
	// refreshed holds the text last put in each document, whose save is ours and not the user's.
	refreshed sync.Map
}

type folderMemory struct {
	once sync.Once
	view *memory.View
}

func (w *Workspace) memoryStore() *memory.Store {
	w.memory.once.Do(func() { w.memory.store = memory.Open(w.Home) })
	return w.memory.store
}

// Memory is the folder's records and the global ones.
func (f *Folder) Memory() *memory.View {
	f.memory.once.Do(func() { f.memory.view = f.memoryOf("") })
	return f.memory.view
}

func (f *Folder) memoryOf(agent string) *memory.View {
	return f.Workspace.memoryStore().View(f.Path, memory.Audience{Agent: agent, NoGlobal: f.Workspace.Room})
}

// memoryFor is what the model in this role may know. The role is nil but for a subagent.
func (f *Folder) memoryFor(role *guidance.Agent) *memory.View {
	if role != nil && role.Memory {
		return f.memoryOf(role.Name)
	}
	return f.Memory()
}

// AutoMemory lists the scopes that the model may write to, the default first.
func (f *Folder) AutoMemory(headless bool) (scopes []memory.Scope) {
	project, global := f.configuration().AutoMemory(headless, os.Getenv)
	if project && !f.Workspace.Room {
		scopes = append(scopes, memory.Project)
	}
	if global && !f.Workspace.Room {
		scopes = append(scopes, memory.Global)
	}
	return scopes
}

func (a *Agent) memoryTools(role *guidance.Agent) (tools []tool.Tool) {
	view, scopes := a.Folder.memoryFor(role), a.Folder.AutoMemory(a.Folder.Workspace.Headless)
	if role == nil || role.Memory || len(role.Tools) == 0 || slices.Contains(role.Tools, "memory_search") {
		tools = append(tools, view.SearchTool())
	}
	if role != nil { // a subagent writes only records of its own, which are never global
		scopes = slices.DeleteFunc(scopes, func(scope memory.Scope) bool { return !role.Memory || scope == memory.Global })
	}
	if len(scopes) > 0 {
		tools = append(tools, view.RememberTool(scopes, a.Folder.Mask))
	}
	return tools
}

func (a *Agent) memoryNotes(role *guidance.Agent, moment session.Moment) (notes []session.Note) {
	recalled, err := a.Folder.memoryFor(role).Recall(memory.Request{
		Budget: a.Folder.configuration().MemoryBudget, Window: moment.Window, Message: moment.Message, Given: moment.Given,
	})
	if len(recalled.Refs) > 0 {
		notes = append(notes, session.Note{Key: "memory", Category: "memory", Text: memory.Preface, Refs: recalled.Refs, Passing: true})
	}
	if recalled.More {
		notes = append(notes, session.Note{Key: "more memory", Category: "memory", Text: memory.MoreExists, Passing: true})
	}
	switch {
	case moment.Preview || role != nil:
	case err != nil:
		a.warn("Going on without memory: " + err.Error())
	case recalled.More:
		a.warn("Memory holds more records than fit its budget. The rest reach the model by match or search; /memory shows the counts.")
	}
	return notes
}

// resolveMemory is where a record's text enters a session.
func (f *Folder) resolveMemory(ref string) (string, bool) {
	text, ok := f.Memory().Resolve(ref)
	return f.Mask().Hide(text), ok
}

func (f *Folder) memoryGeneration() uint64 { return f.Workspace.memoryStore().Generation() }

// SummarizeMemory counts the records, and says which ones a new session with this model would get.
func (a *Agent) SummarizeMemory(ctx context.Context) (memory.Summary, error) {
	settings, err := a.Folder.Settings()
	if err != nil {
		return memory.Summary{}, err
	}
	request, chosen := memory.Request{Budget: settings.MemoryBudget}, a.Choices()
	if client, err := a.openModel(ctx, chosen.Model); err == nil { // with no model, only the setting limits the budget
		request.Window = min(client.Info().Window, cmp.Or(chosen.Window, client.Info().Window))
	}
	return a.Folder.Memory().Summarize(request)
}

// PurgeMemory is [memory.View.Purge], and also removes the chat files of editors
// with no plugin. Those are drawn from the journal, but one that the user saved
// holds whatever was on show.
func (f *Folder) PurgeMemory(scope memory.Scope) (records int, texts []string, err error) {
	if err := os.RemoveAll(filepath.Join(f.Workspace.Home, "chats")); err != nil {
		return 0, nil, err
	}
	return f.Memory().Purge(scope)
}

// SessionsThatSay returns the ids of the sessions, of any folder, whose files hold any of the texts.
func (w *Workspace) SessionsThatSay(texts []string) (ids []string, err error) {
	root := filepath.Join(w.Home, "sessions")
	paths, err := memory.Mentions(root, texts)
	for _, path := range paths {
		// The folder's directory, and then the session's or that of one of its subagents.
		if parts := strings.Split(files.Short(root, path), "/"); len(parts) > 1 {
			id, _, _ := strings.Cut(parts[1], ".")
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Saved is told of each document that the editor saves. Its text is for the user.
func (w *Workspace) Saved(path string) (string, error) {
	for _, f := range w.Folders() {
		if scope := f.Memory().DocumentScope(path); scope != "" {
			return f.importDocument(scope, path)
		}
	}
	return "", nil
}

func (f *Folder) importDocument(scope memory.Scope, path string) (string, error) {
	w := f.Workspace
	path, err := files.Resolve("", path)
	if err != nil {
		return "", err
	}
	defer w.Files.Lock(path)()
	saved, err := memory.ReadFile(path)
	if ours, _ := w.memory.refreshed.LoadAndDelete(path); err != nil || ours == saved {
		return "", err
	}
	done, err := f.Memory().Import(scope, saved, "")
	if err != nil {
		return "", err
	}
	if err := w.refreshDocument(path, saved, done.Refresh(saved)); err != nil {
		return fmt.Sprintf("%v Run /memory manage again before you edit more.", done), nil
	}
	return done.String(), nil
}

// refreshDocument puts the new ids and revisions in the headings, around
// whatever was typed since the save. Without them the next save would be stale.
func (w *Workspace) refreshDocument(path, saved, refreshed string) error {
	if refreshed == saved {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	file, err := w.Files.Load(ctx, path)
	if err != nil {
		return err
	}
	text, clashes := files.Rebase(saved, refreshed, file.Text)
	if clashes > 0 {
		return files.ErrChanged
	}
	w.memory.refreshed.Store(path, refreshed)
	return w.Files.Write(ctx, file, text)
}
