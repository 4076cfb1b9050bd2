package e2e

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/sourcegraph/jsonrpc2"
)

// An ACPClient is an editor that speaks the Agent Client Protocol.
type ACPClient struct {
	Process *exec.Cmd
	Stdin   io.WriteCloser
	// Session is the one that Prompt goes to.
	Session string

	w      *World
	conn   *jsonrpc2.Conn
	serve  func(method string, params Object) (any, error)
	exited func() error
	log    lockedText

	mu      sync.Mutex
	updates []Object
	// updated holds a token if an update has come since it was last taken.
	updated chan struct{}
}

// StartACP starts an agent and initializes it. Serve answers the agent's requests.
func (w *World) StartACP(capabilities Object, serve func(method string, params Object) (any, error)) *ACPClient {
	c := &ACPClient{Process: w.Command("acp"), w: w, serve: serve, updated: make(chan struct{}, 1)}
	stdout, writer, err := os.Pipe()
	must(w.T, err)
	c.Process.Stdout, c.Process.Stderr, c.Process.WaitDelay = writer, &c.log, time.Second
	c.Stdin, err = c.Process.StdinPipe()
	must(w.T, errors.Join(err, c.Process.Start(), writer.Close()))
	c.exited = sync.OnceValue(c.Process.Wait)
	c.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewPlainObjectStream(pipes{stdout, c.Stdin}), c, jsonrpc2.SetLogger(unheard{}))
	w.T.Cleanup(c.Stop)
	c.Must("initialize", Object{"protocolVersion": 1, "clientCapabilities": capabilities})
	return c
}

type unheard struct{}

func (unheard) Printf(string, ...any) {}

// Stop ends the agent in the orderly way.
func (c *ACPClient) Stop() {
	_ = c.Stdin.Close()
	c.Wait()
}

// Wait waits for the agent to exit by itself, in silence and with status 0.
func (c *ACPClient) Wait() {
	defer time.AfterFunc(Patience, func() { _ = c.Process.Process.Kill() }).Stop()
	if err := c.exited(); err != nil || len(c.log.text) > 0 {
		c.w.T.Fatalf("the agent exited with %v\n%s", err, c.log.text)
	}
}

// Handle takes what the agent sends.
func (c *ACPClient) Handle(ctx context.Context, conn *jsonrpc2.Conn, r *jsonrpc2.Request) {
	var params Object
	_ = json.Unmarshal(*r.Params, &params)
	if update, ok := params["update"].(Object); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.updates = append(c.updates, update)
		select {
		case c.updated <- struct{}{}:
		default:
		}
	}
	if !r.Notif {
		go func() {
			if result, err := c.serve(r.Method, params); err != nil {
				_ = conn.ReplyWithError(ctx, r.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: err.Error()})
			} else {
				_ = conn.Reply(ctx, r.ID, result)
			}
		}()
	}
}

// Send sends a request, and returns the function that waits for its result.
func (c *ACPClient) Send(method string, params Object) (wait func() (Object, error)) {
	call, err := c.conn.DispatchCall(context.Background(), method, params)
	must(c.w.T, err)
	return func() (result Object, _ error) {
		ctx, cancel := context.WithTimeout(context.Background(), Patience)
		defer cancel()
		err := call.Wait(ctx, &result)
		return result, err
	}
}

// Must sends a request that must succeed.
func (c *ACPClient) Must(method string, params Object) Object {
	result, err := c.Send(method, params)()
	must(c.w.T, err)
	return result
}

// NewSession starts a session in the project.
func (c *ACPClient) NewSession(servers ...Object) {
	c.Session, _ = c.Must("session/new", Object{"cwd": c.w.Project, "mcpServers": append([]Object{}, servers...)})["sessionId"].(string)
}

// Begin sends a prompt. The function waits for its stop reason, or else the error's message.
func (c *ACPClient) Begin(text string, more ...Object) (wait func() string) {
	result := c.Send("session/prompt", Object{"sessionId": c.Session, "prompt": append([]Object{{"type": "text", "text": text}}, more...)})
	return func() string {
		response, err := result()
		if err != nil {
			return err.Error()
		}
		reason, _ := response["stopReason"].(string)
		return reason
	}
}

// Prompt runs a prompt that must succeed, and returns what the agent said in it.
func (c *ACPClient) Prompt(text string, more ...Object) string {
	c.mu.Lock()
	c.updates = nil
	c.mu.Unlock()
	if reason := c.Begin(text, more...)(); reason != "end_turn" {
		c.w.T.Fatalf("%q ended with: %s", text, reason)
	}
	return c.Said()
}

// Cancel cancels the session's prompt.
func (c *ACPClient) Cancel() {
	must(c.w.T, c.conn.Notify(context.Background(), "session/cancel", Object{"sessionId": c.Session}))
}

// Updates returns those of one kind since the last Prompt began.
func (c *ACPClient) Updates(kind string) (found []Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, update := range c.updates {
		if update["sessionUpdate"] == kind {
			found = append(found, update)
		}
	}
	return found
}

// Said is the text of the agent's messages among the Updates.
func (c *ACPClient) Said() string {
	var text strings.Builder
	for _, update := range c.Updates("agent_message_chunk") {
		text.WriteString(textOf(update["content"]))
	}
	return text.String()
}

// AwaitSaid waits until the agent has said anything.
func (c *ACPClient) AwaitSaid() {
	for deadline := time.After(Patience); c.Said() == ""; {
		select {
		case <-c.updated:
		case <-deadline:
			c.w.T.Fatalf("the agent said nothing")
		}
	}
}
