package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

const (
	// grace is how long a process has between SIGTERM and SIGKILL.
	grace = 2 * time.Second
	// drain is how long Wait reads on after the exit, should a process that
	// could not be ended still hold the output pipe.
	drain = 2 * time.Second
)

// A Process is a command together with everything that it starts. It has no
// controlling terminal, and all of it ends when the command does. On Linux and
// Windows it also ends with this program, however that dies.
type Process struct {
	stop context.CancelFunc
	done chan struct{}
	exit Exit
	err  error
}

// Exit says how a process ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal that ended the command.
	Code int
	// Strays is true if the command left processes running, which were ended.
	Strays bool
	// Refused lists the addresses and sockets that the sandbox kept it from.
	Refused []string
	// Withheld lists the hooks and configs of repositories that the policy has no
	// rules for, which the command was kept from writing.
	Withheld []string
	// Tampered has a sentence for each protected file that changed meanwhile.
	Tampered []string
}

// Support says what this system can enforce.
type Support struct {
	// Layers names the mechanisms in use. With none, there is no sandbox.
	Layers []string
	// Gaps says, in a sentence each, what of a policy is not enforced.
	Gaps []string
	// Carves is true if a path can be protected inside a writable one.
	Carves bool
	// Exposed is true if a command can write the protected files, whose content
	// then runs outside the sandbox.
	Exposed bool

	// holdsChanges is true if a command's changes can be made to wait for late rules.
	holdsChanges bool
}

// Confines reports whether there is a sandbox at all.
func (s Support) Confines() bool { return len(s.Layers) > 0 }

// A family is the system's hold on the processes of one command.
type family interface {
	terminate()
	kill()
	// release ends what is left once the command has been waited for.
	release(*Exit) error
}

// Start runs cmd, confined by the policy unless that is nil, and stops it when
// ctx ends. Make cmd with [exec.Command], and do not wait for it yourself. For
// a stream that must be read to its end, use [os.Pipe] and not cmd.StdoutPipe.
func Start(ctx context.Context, cmd *exec.Cmd, policy *Policy) (*Process, error) {
	if policy != nil {
		Probe() // which rules out ErrFewerLayers
	}
	return StartAfter(ctx, cmd, policy, func() {})
}

// ErrFewerLayers says that a command did not begin, because the system has less than
// [Expect] said. Expect is right from then on, so start again with a new cmd and policy.
var ErrFewerLayers = errors.New("the sandbox has fewer layers than expected")

// StartAfter is [Start] for a command that must not begin until first has
// returned, which may [Site.Fill] the policy. Its supervisor, if it has one, gets
// ready meanwhile. If ctx has ended by then, the command never begins. It can
// fail with [ErrFewerLayers].
func StartAfter(ctx context.Context, cmd *exec.Cmd, policy *Policy, first func()) (*Process, error) {
	if err := errors.Join(ctx.Err(), cmd.Err); err != nil {
		return nil, err
	}
	cmd.WaitDelay = drain
	members, err := start(cmd, policy, func() error { first(); return context.Cause(ctx) })
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	p := &Process{stop: stop, done: make(chan struct{})}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	go func() {
		defer close(p.done)
		defer stop()
		if err := await(ctx, members, exited); cmd.ProcessState == nil {
			p.err = err
		} else {
			p.exit.Code = exitCode(cmd.ProcessState)
		}
		p.err = errors.Join(p.err, members.release(&p.exit))
	}()
	return p, nil
}

func await(ctx context.Context, members family, exited <-chan error) error {
	select {
	case err := <-exited:
		return err
	case <-ctx.Done():
		members.terminate()
	}
	select {
	case err := <-exited:
		return err
	case <-time.After(grace):
		members.kill()
		return <-exited
	}
}

// Done is closed once the process has ended and its output has been copied.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the end. An exit status other than 0 is not an error.
func (p *Process) Wait() (Exit, error) {
	<-p.done
	return p.exit, p.err
}

// Stop sends SIGTERM to the process group, SIGKILL two seconds later, and
// returns when all of it has ended.
func (p *Process) Stop() {
	p.stop()
	<-p.done
}
