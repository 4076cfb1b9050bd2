package workspace

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

//go:embed system.md
var systemText string

// host is an agent as its session sees it, or as one of its subagents does.
type host struct {
	*Agent
	// role is nil but for a subagent. A general one's has no name.
	role *guidance.Agent
}

func (h host) Prepare(ctx context.Context) error {
	if h.role != nil {
		return nil
	}
	if err := h.settleTrust(ctx); err != nil {
		return err
	}
	c := h.Folder.reload()
	if c.err != nil {
		return c.err
	}
	h.warn(c.warnings...)
	return h.prepareExtensions(ctx)
}

func (h host) Model(ctx context.Context, name string) (model.Client, error) {
	if h.role != nil {
		name = cmp.Or(h.role.Model, name)
	}
	return h.openModel(ctx, name)
}

func (h host) Equip() (session.Equipment, error) {
	c := h.Folder.configuration()
	system := systemText + fmt.Sprintf("Working folder: %s (%s).", h.Folder.Path, runtime.GOOS)
	if h.role != nil {
		system += "\n\n" + subagentText + "\n" + h.role.Prompt
	}
	tools := h.tools()
	for i := range tools {
		tools[i] = h.hooked(tools[i], h.gate.Guard)
	}
	return session.Equipment{System: system, Tools: tools, Thinking: c.thinking}, c.err
}

// Tools lists what the model is offered.
func (a *Agent) Tools() []tool.Tool { return host{Agent: a}.tools() }

func (h host) tools() []tool.Tool {
	work := slices.Concat(h.Files.Tools(), h.Shell.Tools(), h.extensionTools())
	if h.role != nil {
		return append(h.allowed(work), h.memoryTools(h.role)...)
	}
	return slices.Concat(work, h.memoryTools(nil), []tool.Tool{session.PlanTool, session.AskTool, session.GoalTool, session.AgentTool})
}

func (h host) Notes(ctx context.Context, moment session.Moment) []session.Note {
	return slices.Concat(h.folderNotes(), h.guidanceNotes(moment), h.agentNotes(), h.extensionNotes(ctx, h.role, moment), h.memoryNotes(h.role, moment))
}

func (h host) folderNotes() []session.Note {
	var others []string
	for _, folder := range h.Folder.Workspace.Folders() {
		if folder != h.Folder {
			others = append(others, folder.Path)
		}
	}
	if len(others) == 0 {
		return nil
	}
	return []session.Note{{Key: "other folders", Text: "The workspace also has these folders, which you reach by absolute path:\n" + strings.Join(others, "\n")}}
}

func (h host) Compacting(ctx context.Context, manual bool, note string) error {
	return h.beforeCompaction(ctx, manual, note)
}

func (h host) Guided(_ context.Context, touched []string) []string {
	return h.Folder.guide().Dirs(touched)
}

func (h host) Stopping(ctx context.Context, times int) string {
	if h.role != nil {
		return ""
	}
	return h.beforeStop(ctx, times)
}

func (h host) Resolve(ref string) (string, bool) { return h.Folder.resolveMemory(ref) }

func (h host) Generation() uint64 { return h.Folder.memoryGeneration() }

func (h host) Mask() secret.Mask { return h.Folder.Mask() }

func (h host) Afford(spent session.Meter) error {
	if most := h.Folder.configuration().MaxCost; most > 0 && spent.Session.Cost >= most {
		return fmt.Errorf("the session has cost $%.2f, and maxCost is $%.2f; raise maxCost or --max-cost, or start a /new session", spent.Session.Cost, most)
	}
	if afford := h.Folder.Workspace.Afford; afford != nil {
		return afford(spent)
	}
	return nil
}

func (h host) Patience(kind event.AskKind) time.Duration {
	if w := h.Folder.Workspace; w.Headless && (!w.Room || kind != event.Question) {
		return 0
	}
	seconds := h.Folder.configuration().AskTimeout
	if seconds <= 0 {
		seconds = settings.Defaults().AskTimeout
	}
	return session.Seconds(min(seconds, 1e9)).Duration()
}

func (h host) Describe(state *event.State) {
	c := h.Folder.configuration()
	state.Model, state.Thinking = cmp.Or(state.Model, c.model), c.thinking
	state.Access = cmp.Or(state.Access, string(c.Access))
	state.Current = h.Folder.current.Load() == h.Agent
	// An editor offers to stop only a session that runs.
	if state.Status == event.Idle && h.role == nil && h.Holding() {
		state.Status = event.Busy
	}
	state.Jobs, state.Changes = h.Shell.Running(), int(h.changes.Load())
}
