package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Object is a JSON object written in place.
type Object = map[string]any

// EditorOptions say how an editor starts the server.
type EditorOptions struct {
	// Folders are paths. The default is the project.
	Folders []string
	// Plain is true for an editor that does not know the radian/* messages.
	Plain        bool
	Capabilities Object
	// Initialize holds further parameters of initialize.
	Initialize Object
	Args       []string
	// Handle, if set, sees each message from the server first, on the reader. It
	// reports whether it took a request, and with what result.
	Handle func(method string, params jsontext.Value) (result any, taken bool)
}

// An Editor is a running server and its client, which keeps what a plugin would draw.
type Editor struct {
	Process *exec.Cmd
	// Initialized is the result of initialize.
	Initialized jsontext.Value
	// Session is the one that lines go to. It follows each result.
	Session string

	t      T
	conn   *jsonrpc2.Conn
	stdin  io.WriteCloser
	handle func(string, jsontext.Value) (any, bool)
	exited func() error
	log    lockedText

	// mu guards the rest, and changed is closed and replaced at each change.
	mu      sync.Mutex
	changed chan struct{}
	screen  Screen
	answers []*event.Answer
}

// URI is a path as an editor names it.
func URI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Start starts a server and initializes it.
func (w *World) Start(o EditorOptions) *Editor {
	e := &Editor{Process: w.Command(o.Args...), t: w.T, handle: o.Handle, changed: make(chan struct{})}
	stdin, err := e.Process.StdinPipe()
	must(w.T, err)
	// Wait would close a StdoutPipe under the reader.
	stdout, writer, err := os.Pipe()
	must(w.T, err)
	e.Process.Stdout, e.Process.Stderr, e.Process.WaitDelay = writer, &e.log, time.Second
	must(w.T, errors.Join(e.Process.Start(), writer.Close()))
	e.stdin, e.exited = stdin, sync.OnceValue(e.Process.Wait)
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes{stdout, stdin}, jsonrpc2.VSCodeObjectCodec{}), e)
	w.T.Cleanup(func() {
		_ = stdin.Close()
		_ = e.Wait()
		if faults := e.Screen().Faults; len(faults) > 0 || strings.Contains(e.Log(), "DATA RACE") {
			w.T.Fatalf("the server misbehaved: %q\n%s", faults, e.Log())
		}
	})
	must(w.T, e.Call("initialize", o.params(w), &e.Initialized))
	e.Notify("initialized", Object{})
	return e
}

func (o EditorOptions) params(w *World) Object {
	if o.Folders == nil {
		o.Folders = []string{w.Project}
	}
	var folders []Object
	for _, folder := range o.Folders {
		folders = append(folders, Object{"uri": URI(folder), "name": filepath.Base(folder)})
	}
	capabilities := Object{}
	if !o.Plain {
		capabilities["experimental"] = Object{"radian": Object{"version": event.Version}}
	}
	maps.Copy(capabilities, o.Capabilities)
	params := Object{"processId": nil, "rootUri": nil, "workspaceFolders": folders, "capabilities": capabilities}
	maps.Copy(params, o.Initialize)
	return params
}

type pipes struct {
	io.ReadCloser
	io.Writer
}

type lockedText struct {
	sync.Mutex
	text []byte
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

// Log is what the server has written to standard error.
func (e *Editor) Log() string {
	e.log.Lock()
	defer e.log.Unlock()
	return string(e.log.text)
}

// A Refusal is a JSON-RPC error.
type Refusal struct {
	Number  int64
	Code    event.Code `json:"code"`
	Message string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%d %s: %s", r.Number, r.Code, r.Message) }

// Send makes a request, and returns the function that waits for its result.
func (e *Editor) Send(method string, params any, options ...jsonrpc2.CallOption) (wait func(result any) error) {
	encoded, err := json.Marshal(params)
	must(e.t, err)
	waiter, sending := e.conn.DispatchCall(context.Background(), method, jsontext.Value(encoded), options...)
	return func(result any) error {
		ctx, cancel := context.WithTimeout(context.Background(), Patience)
		defer cancel()
		var raw jsontext.Value
		err := sending
		if err == nil {
			err = waiter.Wait(ctx, &raw)
		}
		if wire, ok := errors.AsType[*jsonrpc2.Error](err); ok {
			refusal := &Refusal{Number: wire.Code, Message: wire.Message}
			if wire.Data != nil {
				_ = json.Unmarshal(*wire.Data, refusal)
			}
			return refusal
		} else if err != nil {
			return fmt.Errorf("%s: %w\n%s", method, err, e.Log())
		}
		if result == nil {
			return nil
		}
		return json.Unmarshal(raw, result)
	}
}

// Call makes a request and waits for its result.
func (e *Editor) Call(method string, params, result any) error { return e.Send(method, params)(result) }

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	encoded, err := json.Marshal(params)
	must(e.t, err)
	must(e.t, e.conn.Notify(context.Background(), method, jsontext.Value(encoded)))
}

// Begin sends the command radian.<name>, and returns the function that waits for its result.
func (e *Editor) Begin(name string, argument Object) (wait func() (event.Result, error)) {
	if _, named := argument["session"]; !named && argument["folder"] == nil && e.Session != "" {
		argument["session"] = e.Session
	}
	sent := e.Send("workspace/executeCommand", Object{"command": "radian." + name, "arguments": []any{argument}})
	return func() (result event.Result, err error) {
		if err = sent(&result); err == nil {
			e.Session = result.Session
		}
		return result, err
	}
}

// Input sends one line as typed.
func (e *Editor) Input(text string) (event.Result, error) {
	return e.Begin("input", Object{"text": text})()
}

// Must is Input for a line that has to succeed.
func (e *Editor) Must(text string) event.Result {
	result, err := e.Input(text)
	must(e.t, err)
	return result
}

// Turn sends a line, waits for the turn that it opens, and returns the state after it.
func (e *Editor) Turn(text string) event.State {
	e.Must(text)
	return e.AwaitTurn()
}

// Open opens a session, or for "" the current one, as a plugin does.
func (e *Editor) Open(session string) (opened event.Opened, err error) {
	e.update(func(s *Screen) { s.opening++ })
	err = e.Call(event.MethodOpen, event.Target{Session: session}, &opened)
	e.update(func(s *Screen) { s.opened(opened) })
	if err == nil {
		e.Session = opened.Session
	}
	return opened, err
}

// Stop ends the server in the orderly way.
func (e *Editor) Stop() {
	must(e.t, e.Call("shutdown", nil, nil))
	e.Notify("exit", nil)
	must(e.t, e.Wait())
}

// Kill ends the server as kill -9 does.
func (e *Editor) Kill() {
	must(e.t, e.Process.Process.Kill())
	_ = e.Wait()
}

// Hangup closes the server's standard input.
func (e *Editor) Hangup() { must(e.t, e.stdin.Close()) }

// Wait waits for the server to exit by itself.
func (e *Editor) Wait() error {
	stuck := time.AfterFunc(Patience, func() { _ = e.Process.Process.Kill() })
	err := e.exited()
	if !stuck.Stop() {
		e.t.Fatalf("the server did not exit\n%s", e.Log())
	}
	return err
}

// Gone reports whether the server has closed its output.
func (e *Editor) Gone() bool {
	select {
	case <-e.conn.DisconnectNotify():
		return true
	default:
		return false
	}
}

// Kilobytes is [Process.Kilobytes] of the server.
func (e *Editor) Kilobytes(field string) int { return Process(e.Process.Process.Pid).Kilobytes(field) }
