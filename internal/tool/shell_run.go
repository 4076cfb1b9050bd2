package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// An order is a command that has been approved, and how to run it.
type order struct {
	command, needs string
	// timeout is 0 for no limit.
	timeout           time.Duration
	background, typed bool
	// turn is empty for a command that the user typed.
	turn string
}

// An execution is a command that has started.
type execution struct {
	output *capture
	stop   context.CancelFunc
	done   chan struct{}

	// These are set when done is closed.
	ending string // empty for success
	notes  string
	rest   string // the output that had not been taken
}

var errTimedOut = errors.New("timed out")

func (s *Shell) launch(ctx context.Context, session Session, order order, show func(string)) (*execution, error) {
	run, err := s.attempt(ctx, session, order, show)
	if errors.Is(err, sandbox.ErrFewerLayers) {
		return s.attempt(ctx, session, order, show)
	}
	return run, err
}

func (s *Shell) attempt(ctx context.Context, session Session, order order, show func(string)) (*execution, error) {
	bash, err := sandbox.Shell()
	if err != nil {
		return nil, err
	}
	how, err := s.gate.confine(session, order)
	if err != nil {
		return nil, err
	}
	run := &execution{output: &capture{dir: outputDir(s.env.Store)}, done: make(chan struct{})}
	s.env.expose()
	masked := s.env.Mask().Writer(io.MultiWriter(run.output, newLiveOutput(show)))
	cmd := exec.Command(bash, "-c", order.command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.env.Dir, masked, masked
	cmd.Env = commandEnv(s.env, how)

	if order.timeout > 0 {
		ctx, run.stop = context.WithTimeoutCause(ctx, order.timeout, errTimedOut)
	} else {
		ctx, run.stop = context.WithCancel(ctx)
	}
	process, err := sandbox.StartAfter(ctx, cmd, how.policy, func() {
		var marking sync.WaitGroup // which waits for the disk
		if !how.readOnly && !order.typed {
			marking.Go(func() { s.edits.Ran(order.turn) })
		}
		how.fill()
		marking.Wait()
	})
	if err != nil {
		defer run.stop()
		if run.output.close(); ctx.Err() == nil {
			return nil, fmt.Errorf("cannot start the command: %w", err)
		}
		run.ending = ending(ctx, order, sandbox.Exit{}, err)
		close(run.done)
		return run, nil
	}
	if order.background {
		run.output.keep() // reads take from the capture, so only a file can hold the whole
	}
	go func() {
		defer close(run.done)
		defer run.stop()
		exit, err := process.Wait()
		masked.Close()
		run.output.close()
		run.rest, run.ending = run.output.take(), ending(ctx, order, exit, err)
		if exit.Strays {
			run.notes = "[what the command left running was ended; use background to keep a process]"
		}
		for _, note := range how.explain(s.env.Dir, order.command, run.rest, exit) {
			run.notes = joinLines(run.notes, "[sandbox: "+note+"]")
			// A typed command shows the user its own notes, and one of !! must leave no trace.
			if !order.typed {
				session.Notice("Sandbox: " + note + ".")
			}
		}
	}()
	return run, nil
}

func ending(ctx context.Context, order order, exit sandbox.Exit, err error) string {
	switch {
	case errors.Is(context.Cause(ctx), errTimedOut):
		return fmt.Sprintf("timed out after %s and was stopped", order.timeout)
	case ctx.Err() != nil:
		return "stopped"
	case err != nil:
		return err.Error()
	case exit.Code != 0:
		return fmt.Sprintf("exit code %d", exit.Code)
	}
	return ""
}

// report is the result of an execution that is done.
func (e *execution) report() Result {
	status := ""
	if e.ending != "" {
		status = "[" + e.ending + "]"
	}
	return Result{Text: cmp.Or(joinLines(e.rest, status, e.notes), "[no output]"), Failed: e.ending != ""}
}
