package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// input is what a hook reads on standard input.
type input = map[string]any

// An outcome is what one or more hooks decided.
type outcome struct {
	// block is why the thing must not happen, and doubt why a person should decide.
	block, doubt string
	// context is text for the model.
	context string
	// halt is true if the agent should stop working.
	halt bool
	// updated replaces a tool's input.
	updated jsontext.Value
}

// The exit statuses with a meaning. From cannotRun up they come from the shell
// or a signal, and not from the hook's own judgement.
const (
	exitBlock     = 2
	exitCannotRun = 126
)

// run runs one hook. An error means that it reached no decision.
func (r *Runner) run(ctx context.Context, entry Entry, in input) (outcome, error) {
	if entry.Fault != "" {
		return outcome{}, errors.New(entry.Fault)
	}
	var stdout, stderr head
	code, err := r.execute(ctx, entry, in, &stdout, &stderr)
	switch {
	case err != nil:
		return outcome{}, err
	case code == exitBlock:
		return outcome{block: cmp.Or(stderr.text(), stdout.text(), "it gave no reason")}, nil
	case code >= exitCannotRun || code != 0 && r.Confine != nil:
		// A guard may have failed only because the sandbox hides its script.
		return outcome{}, fmt.Errorf("exit status %d: %s", code, stderr.text())
	case code != 0:
		r.Notice(fmt.Sprintf("Ignored %s, which exited with status %d. %s", entry, code, stderr.text()))
		return outcome{}, nil
	case bytes.HasPrefix(bytes.TrimSpace(stdout), []byte("{")):
		return r.interpret(entry, stdout)
	case !entry.Async && (entry.Event == SessionStart || entry.Event == UserPromptSubmit):
		return outcome{context: stdout.text()}, nil
	}
	return outcome{}, nil
}

func (r *Runner) execute(ctx context.Context, entry Entry, in input, stdout, stderr *head) (code int, _ error) {
	text, err := json.Marshal(in, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return 0, err
	}
	cmd, err := r.command(entry)
	if err != nil {
		return 0, err
	}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Dir, bytes.NewReader(append(text, '\n')), stdout, stderr
	cmd.Env = append(r.Environ(), "PWD="+r.Dir)
	for _, name := range folderVariables {
		cmd.Env = append(cmd.Env, name+"="+r.Dir)
	}
	for name, value := range entry.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var policy *sandbox.Policy
	if r.Confine != nil {
		var temp string
		if policy, temp, err = r.Confine(); err != nil {
			return 0, err
		}
		// It is not the hook's HOME, or commands could leave start-up files there for a guard to run.
		cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, entry.Timeout, fmt.Errorf("it timed out after %s", entry.Timeout))
	defer cancel()
	process, err := sandbox.Start(ctx, cmd, policy)
	if err != nil {
		return 0, err
	}
	exit, err := process.Wait()
	return exit.Code, cmp.Or(context.Cause(ctx), err)
}

// folderVariables hold the workspace folder.
var folderVariables = []string{"RADIAN_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "QWEN_PROJECT_DIR"}

func (r *Runner) command(entry Entry) (*exec.Cmd, error) {
	if entry.argv == nil {
		shell, err := sandbox.Shell()
		return exec.Command(shell, "-c", entry.Command), err
	}
	argv := slices.Clone(entry.argv)
	for i := range argv {
		for _, name := range folderVariables {
			argv[i] = strings.ReplaceAll(argv[i], "${"+name+"}", r.Dir)
		}
	}
	return exec.Command(argv[0], argv[1:]...), nil
}

// A reply is the JSON form of a hook's output.
type reply struct {
	Continue                  *bool
	StopReason, SystemMessage string
	Decision, Reason          string
	HookSpecificOutput        struct {
		PermissionDecision, PermissionDecisionReason string
		AdditionalContext                            string
		UpdatedInput                                 jsontext.Value
	}
}

// interpret takes no notice of "allow": a hook can tighten the gate, but only
// the user's rules can loosen it.
func (r *Runner) interpret(entry Entry, text []byte) (outcome, error) {
	var said reply
	if err := json.Unmarshal(text, &said, json.MatchCaseInsensitiveNames(true)); err != nil {
		return outcome{}, fmt.Errorf("its output starts as JSON but cannot be read: %s", settings.JSONFault(err))
	}
	if entry.Async {
		// What it might have decided has happened, so only its words count.
		return outcome{context: bounded(lines(said.SystemMessage, said.HookSpecificOutput.AdditionalContext))}, nil
	}
	if said.SystemMessage != "" {
		r.Notice(bounded(said.SystemMessage))
	}
	specific := said.HookSpecificOutput
	result := outcome{context: bounded(specific.AdditionalContext), halt: said.Continue != nil && !*said.Continue}
	if specific.UpdatedInput.Kind() == '{' {
		result.updated = specific.UpdatedInput
	}
	reason := cmp.Or(bounded(cmp.Or(specific.PermissionDecisionReason, said.Reason, said.StopReason)), "it gave no reason")
	switch decision := strings.ToLower(cmp.Or(specific.PermissionDecision, said.Decision)); {
	case decision == "block" || decision == "deny" || result.halt:
		result.block = reason
	case decision == "ask":
		result.doubt = fmt.Sprintf("%s asks: %s", entry, reason)
	case decision != "" && decision != "allow" && decision != "approve":
		return outcome{}, fmt.Errorf("its decision %q is none of allow, ask, deny and block", decision)
	}
	return result, nil
}

const (
	// maxOutput is what is kept of a stream. JSON may hold a whole file as a new input.
	maxOutput = 8 << 20
	// maxText is what one hook may add to the conversation.
	maxText = 16 << 10
)

// A head keeps the start of a stream.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutput-len(*h))]...)
	return len(p), nil
}

func (h *head) text() string { return bounded(string(*h)) }

func bounded(text string) string {
	if text = strings.TrimSpace(text); len(text) > maxText {
		text = fmt.Sprintf("%s\n[cut at the limit of %d KiB]", text[:maxText], maxText>>10)
	}
	return strings.ToValidUTF8(text, "")
}
