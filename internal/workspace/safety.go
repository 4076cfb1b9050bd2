package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/journal"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/memory"
)

// Tier returns the tier that the session's next tool call runs in, and where
// that choice came from.
func (a *Agent) Tier() (tier settings.Access, source string) {
	w, chosen, configured := a.Folder.Workspace, a.Mode().Access, a.Folder.reload().Access
	switch {
	case chosen != "":
		source = "set by /access, for this session"
	case w.Access != "":
		source = "set by --access"
	case configured != settings.Defaults().Access:
		source = "set in " + w.ConfigPath()
	default:
		source = "the default"
	}
	return cmp.Or(chosen, configured), source
}

// Grants lists what the user always allows in the session's folder.
func (a *Agent) Grants() ([]tool.Grant, error) { return a.gate.Grants() }

// ForgetGrants takes those answers back.
func (a *Agent) ForgetGrants() error { return a.gate.Forget() }

// Enforcement says what the tier workspace means on this system.
func Enforcement() []string {
	support := sandbox.Probe()
	if !support.Confines() {
		return []string{"This system has no sandbox, so each command that is not read-only asks, even under /auto."}
	}
	lines := []string{"Enforced by " + strings.Join(support.Layers, ", ") + "."}
	for _, gap := range support.Gaps {
		lines = append(lines, "Not enforced: "+gap)
	}
	return lines
}

// A Check is what doctor found out about one part of the set-up.
type Check struct {
	Name  string   `json:"name"`
	OK    bool     `json:"ok"`
	Notes []string `json:"notes"`
}

// Checks examines the set-up, going on past a part that fails.
func (f *Folder) Checks(ctx context.Context) []Check {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var checks []Check
	for _, part := range []struct {
		name    string
		examine func(context.Context) ([]string, error)
	}{{"settings", f.checkSettings}, {"model", f.checkModel}, {"sandbox", f.checkSandbox}, {"store", f.checkStore}} {
		notes, err := part.examine(ctx)
		if err != nil {
			notes = slices.Concat(strings.Split(f.Mask().Hide(err.Error()), "\n"), notes)
		}
		checks = append(checks, Check{part.name, err == nil, notes})
	}
	return checks
}

func (f *Folder) checkSettings(context.Context) (notes []string, err error) {
	c := f.reload()
	for _, path := range []string{c.from.sources.User, c.from.sources.Folder} {
		if _, missing := os.Stat(path); missing == nil && c.err == nil {
			notes = append(notes, "Read "+path+".")
		}
	}
	if len(notes) == 0 && c.err == nil {
		notes = []string{"There is no " + c.from.sources.User + ", so the defaults apply."}
	}
	trust, err := f.Trust()
	return slices.Concat(notes, c.warnings, []string{f.Path + ": " + trust.String()}), errors.Join(c.err, err)
}

// checkModel asks a server of the user's own for its models. It spends no tokens.
func (f *Folder) checkModel(ctx context.Context) ([]string, error) {
	c, models := f.configuration(), f.Workspace.Models
	if c.err != nil {
		return nil, errors.New("not checked, since the settings cannot be read")
	}
	client, err := models.Open(ctx, c.Models, c.model)
	if err != nil {
		return nil, err
	}
	info := client.Info()
	provider, _, _ := strings.Cut(info.Name, "/")
	notes := []string{fmt.Sprintf("%s, with a window of %d tokens. No prompt was sent to it.", info.Name, info.Window)}
	if _, err := models.Offers(ctx, c.Models, provider); err != nil {
		return notes, fmt.Errorf("cannot list the models of %s: %w", provider, err)
	}
	return notes, nil
}

func (f *Folder) checkSandbox(ctx context.Context) ([]string, error) {
	notes := Enforcement()
	if f.configuration().Access == settings.Full {
		notes = append([]string{"The tier is full, so commands run without the sandbox."}, notes...)
	}
	return notes, sandbox.Try(ctx, sandbox.Site{Folders: []string{f.Path}, State: f.Workspace.Home, ReadOnly: true})
}

func (f *Folder) checkStore(context.Context) ([]string, error) {
	w := f.Workspace
	if err := checkWritable(w.Home); err != nil {
		return nil, err
	}
	dirs, err := w.StoredSessions()
	problems := []error{err, tool.CheckGrants(w.Home)}
	for _, dir := range dirs {
		_, err := journal.ReadHeader(dir)
		problems = append(problems, err)
	}
	err = memory.Open(w.Home).Check()
	notes := []string{fmt.Sprintf("%s can be written. Sessions in it: %d.", w.Home, len(dirs))}
	if info, err := os.Stat(w.Home); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		notes = append(notes, "Other users can look into it; chmod 700 closes it.")
	}
	return notes, errors.Join(append(problems, err)...)
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%w; set RADIAN_HOME to a directory that you can write", err)
	}
	trial, err := os.MkdirTemp(dir, "doctor")
	if err != nil {
		return fmt.Errorf("cannot write in %s (%w); set RADIAN_HOME to a directory that you can write", dir, errors.Unwrap(err))
	}
	return os.Remove(trial)
}
