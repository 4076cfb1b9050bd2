package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// maxMessage bounds one message from a server.
const maxMessage = 64 << 20

func tooLarge() error {
	return fmt.Errorf("it sent a message larger than the limit of %d MiB", maxMessage>>20)
}

// A child is a server that runs as our process and speaks on its standard streams.
type child struct {
	process       *sandbox.Process
	stdin, stdout *os.File
	output        *output
}

func startChild(e endpoint, options Options, out *output) (*child, error) {
	cmd := exec.Command(e.program(), e.Args...)
	if cmd.Dir = e.Cwd; !filepath.IsAbs(e.Cwd) {
		cmd.Dir = filepath.Join(options.Dir, e.Cwd)
	}
	cmd.Env = append(options.Environ(), "PWD="+cmd.Dir, "CLAUDE_PROJECT_DIR="+options.Dir)
	for name, value := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	theirIn, ourIn, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourOut, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ourIn.Close())
	}
	defer theirOut.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, out
	process, err := sandbox.Start(context.Background(), cmd, nil)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start it: %w", err), ourIn.Close(), ourOut.Close())
	}
	return &child{process: process, stdin: ourIn, stdout: ourOut, output: out}, nil
}

// program looks in the server's own PATH first. People set one because an editor
// that was started from a dock lacks their shell's.
func (e endpoint) program() string {
	for _, dir := range filepath.SplitList(e.Env["PATH"]) {
		if filepath.IsAbs(dir) && filepath.Base(e.Command) == e.Command {
			if path, err := exec.LookPath(filepath.Join(dir, e.Command)); err == nil {
				return path
			}
		}
	}
	return e.Command
}

// transport carries the child's messages until ctx ends. The SDK would end the
// connection at the first line that is not a message, and many servers log there.
func (c *child) transport(ctx context.Context) sdk.Transport {
	messages, feed := io.Pipe()
	go func() {
		lines := bufio.NewScanner(c.stdout)
		lines.Buffer(nil, maxMessage)
		for lines.Scan() {
			line := bytes.TrimSpace(lines.Bytes())
			if _, err := jsonrpc.DecodeMessage(line); err == nil {
				// Once nobody listens, read on, so that the child does not block.
				_, _ = feed.Write(append(slices.Clip(line), '\n'))
			} else if len(line) > 0 {
				c.output.stray(line)
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			feed.CloseWithError(tooLarge())
			return
		}
		feed.Close()
	}()
	return &sdk.IOTransport{Reader: messages, Writer: patientWriter{ctx, c.stdin}, MaxLineLength: -1}
}

// A patientWriter gives up on a child that has stopped reading, which would
// otherwise hold a call beyond its time-out and its cancellation.
type patientWriter struct {
	ctx context.Context
	*os.File
}

const writeTimeout = 10 * time.Second

func (w patientWriter) Write(p []byte) (int, error) {
	stuck := time.AfterFunc(writeTimeout, func() { w.Close() })
	defer stuck.Stop()
	defer context.AfterFunc(w.ctx, func() { w.Close() })()
	return w.File.Write(p)
}

// stop asks the child to leave by closing its input, and then insists.
func (c *child) stop() {
	c.stdin.Close()
	c.exited()
	c.process.Stop()
	c.stdout.Close()
}

// exited waits a moment for the child to end.
func (c *child) exited() bool {
	select {
	case <-c.process.Done():
		return true
	case <-time.After(farewell):
		return false
	}
}

// blame replaces a broken pipe by its cause, if the child has exited. A nil
// child, which is a server on the web, leaves err as it is.
func (c *child) blame(err error) error {
	_, unwritable := errors.AsType[*os.PathError](err)
	broken := unwritable || errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed)
	if c == nil || !broken || !c.exited() {
		return err
	}
	exit, _ := c.process.Wait() // the status is all that we need of it
	return fmt.Errorf("it exited with status %d", exit.Code)
}

// An output keeps, in constant memory, what a child prints besides messages.
type output struct {
	mu     sync.Mutex
	stderr []byte
	strays int
	first  string
}

const stderrKept = 1 << 10

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stderr = append(o.stderr, p[max(0, len(p)-stderrKept):]...)
	o.stderr = append(o.stderr[:0], o.stderr[max(0, len(o.stderr)-stderrKept):]...)
	return len(p), nil
}

func (o *output) stray(line []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.strays++; o.strays == 1 {
		o.first = clip(string(line), 200)
	}
}

// tail is the end of the child's standard error.
func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(o.stderr), ""))
}

func (o *output) noise() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.strays == 0 {
		return ""
	}
	return fmt.Sprintf("ignored lines on its standard output that are not MCP: %d, the first being %q", o.strays, o.first)
}
