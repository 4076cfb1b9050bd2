package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

//go:embed shell.md
var shellDescription string

const shellSchema = `{"type":"object","properties":{"command":{"type":"string"},` +
	`"timeout":{"type":"number","description":"seconds, default 120"},"background":{"type":"boolean"},` +
	`"needs":{"type":"string","enum":["network","host"]}},"required":["command"]}`

// What a command can ask for beyond the sandbox.
const (
	needsNetwork = "network"
	needsHost    = "host"
)

const (
	defaultTimeout = 120 * time.Second
	maxTimeout     = 24 * time.Hour
	// maxCommand is under what Linux takes as one argument.
	maxCommand = 120 << 10
)

// Edits is what the shell must know of the file tools.
type Edits interface {
	// Unsaved lists the files whose edits are only in the editor's buffers.
	Unsaved() []string
	// Ran notes that a turn ran a command, whose changes cannot be undone.
	Ran(turn string)
}

// A Shell runs the commands and keeps the background jobs of one session.
type Shell struct {
	env   *Env
	gate  *Gate
	edits Edits

	mu      sync.Mutex
	jobs    []*job
	lastJob int
	// leftUnsaved names the files that the user last chose not to save, and the turn.
	leftUnsaved string
}

// NewShell returns a shell that confines its commands as the gate says.
func NewShell(env *Env, gate *Gate, edits Edits) *Shell {
	return &Shell{env: env, gate: gate, edits: edits}
}

// Tools returns shell and job, which the caller must still guard.
func (s *Shell) Tools() []Tool {
	return []Tool{
		{Name: "shell", Description: strings.TrimSpace(shellDescription), Schema: jsontext.Value(shellSchema), Prepare: s.prepare},
		{Name: "job", Description: strings.TrimSpace(jobDescription), Schema: jsontext.Value(jobSchema), Prepare: s.prepareJob},
	}
}

type shellInput struct {
	Command    string  `json:"command"`
	Timeout    float64 `json:"timeout"`
	Background bool    `json:"background"`
	Needs      string  `json:"needs"`
}

func (s *Shell) prepare(_ context.Context, call *Call) (*Action, error) {
	var in shellInput
	if err := call.Decode(&in); err != nil {
		return nil, err
	}
	if err := checkCommand(in.Command); err != nil {
		return nil, err
	}
	if in.Needs != "" && in.Needs != needsNetwork && in.Needs != needsHost {
		return nil, fmt.Errorf("needs is %q; give network or host, or leave it out", in.Needs)
	}
	timeout, err := timeoutOf(in.Timeout)
	if err != nil {
		return nil, err
	}
	order := order{command: in.Command, needs: in.Needs, timeout: timeout, background: in.Background, turn: call.Turn}
	if in.Background && in.Timeout == 0 {
		order.timeout = 0
	}
	return &Action{
		Title:  "$ " + headline(in.Command),
		Effect: Effect{Command: in.Command, Needs: in.Needs},
		Run:    func(ctx context.Context) (Result, error) { return s.runFor(ctx, call, order) },
	}, nil
}

func checkCommand(command string) error {
	switch {
	case strings.TrimSpace(command) == "":
		return event.Errorf(event.CodeUsage, "the command is empty")
	case strings.ContainsRune(command, 0):
		return event.Errorf(event.CodeUsage, "the command holds a NUL byte, which no shell takes")
	case len(command) > maxCommand:
		return event.Errorf(event.CodeTooLarge, "the command is longer than %d KiB; write it to a file and run that", maxCommand>>10)
	}
	return nil
}

func timeoutOf(seconds float64) (time.Duration, error) {
	switch {
	case seconds < 0:
		return 0, errors.New("timeout is negative; give a number of seconds")
	case seconds == 0:
		return defaultTimeout, nil
	}
	return max(time.Millisecond, time.Duration(min(seconds, maxTimeout.Seconds())*float64(time.Second))), nil
}

// headline is the start of a command, as one line.
func headline(command string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(command), "\n")
	if short := fmt.Sprintf("%.200s", first); short != first || rest != "" {
		return short + " …"
	}
	return first
}

func (s *Shell) runFor(ctx context.Context, call *Call, order order) (Result, error) {
	warning, err := s.askToSave(ctx, call)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if order.background {
		result, err = s.startJob(call.Session, order)
	} else {
		result, err = s.runToEnd(ctx, call.Session, order, call.Output)
	}
	result.Text = joinLines(result.Text, warning)
	return result, err
}

// RunTyped runs a command that the user typed. It asks nothing, has the network
// and no time limit. Cancelled, it returns the output so far and no error.
func (s *Shell) RunTyped(ctx context.Context, session Session, command string, output func(string)) (Result, error) {
	if err := checkCommand(command); err != nil {
		return Result{}, err
	}
	order := order{command: command, needs: needsNetwork, typed: true}
	result, err := s.runToEnd(ctx, session, order, output)
	result.Text = joinLines(result.Text, unsavedWarning(s.unsavedNames()))
	return result, err
}

func (s *Shell) runToEnd(ctx context.Context, session Session, order order, output func(string)) (Result, error) {
	run, err := s.launch(ctx, session, order, output)
	if err != nil {
		return Result{}, err
	}
	<-run.done
	return run.report(), nil
}

// askToSave gives the user the chance to save the files that we edited, since a
// command sees only the disk. It returns a warning about those that remain.
func (s *Shell) askToSave(ctx context.Context, call *Call) (string, error) {
	names := s.unsavedNames()
	s.mu.Lock()
	asked := s.leftUnsaved == call.Turn+names
	s.mu.Unlock()
	if names == "" || asked {
		return unsavedWarning(names), nil
	}
	_, err := call.Session.Ask(ctx, event.Ask{
		Kind: event.Confirm, Item: call.Item,
		Prompt:  fmt.Sprintf("Save %s, so that the command sees the edits.", names),
		Options: []event.Option{{ID: event.No, Label: "Run without saving"}, {ID: event.Yes, Label: "I have saved"}},
	})
	if err != nil && !errors.Is(err, event.ErrNobody) {
		return "", err
	}
	names = s.unsavedNames()
	s.mu.Lock()
	s.leftUnsaved = call.Turn + names
	s.mu.Unlock()
	return unsavedWarning(names), nil
}

func (s *Shell) unsavedNames() string {
	var names []string
	for _, path := range s.edits.Unsaved() {
		names = append(names, files.Short(s.env.Dir, path))
	}
	return strings.Join(names, ", ")
}

func unsavedWarning(names string) string {
	if names == "" {
		return ""
	}
	return "[unsaved in the editor, so the command saw the text from before the edits: " + names + "]"
}

// joinLines puts each text that is not empty on a line of its own.
func joinLines(texts ...string) (joined string) {
	for _, text := range texts {
		if joined != "" && text != "" && !strings.HasSuffix(joined, "\n") {
			joined += "\n"
		}
		joined += text
	}
	return joined
}
