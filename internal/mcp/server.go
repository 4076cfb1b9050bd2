package mcp

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A server outlives its links. When one ends, the server keeps its listing, so
// that the model's tools stay as they were, and the next call starts it again.
type server struct {
	name    string
	spec    Spec
	options Options
	ctx     context.Context
	cancel  context.CancelFunc
	links   sync.WaitGroup
	listing atomic.Pointer[listing]

	mu   sync.Mutex
	link *link // nil if disabled
}

// A listing is what a server offers at one moment. It is never changed.
type listing struct {
	tools        []remoteTool
	prompts      []Prompt
	instructions string
	// problem says what could not be listed.
	problem string
}

func newServer(name string, spec Spec, options Options) *server {
	s := &server{name: name, spec: spec, options: options}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.listing.Store(&listing{})
	if !spec.Disabled {
		s.relink(nil)
	}
	return s
}

func (s *server) current() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

// relink replaces the link, unless another caller has replaced old already.
func (s *server) relink(old *link) *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != old || s.ctx.Err() != nil {
		return s.link
	}
	next := newLink(s)
	s.link = next
	s.links.Go(func() {
		if old != nil {
			old.stop(errors.New("it was restarted"))
			<-old.ended // it may hold a port or a lock that its successor needs
		}
		next.run()
	})
	return next
}

func (s *server) close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.links.Wait()
}

// connected waits for the current link to be ready.
func (s *server) connected(ctx context.Context) (*link, error) {
	l := s.current()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-l.settled:
	}
	if l.ctx.Err() != nil {
		<-l.ended
		return nil, fmt.Errorf("the MCP server %s failed: %s", s.name, l.problem())
	}
	return l, nil
}

// request sends one request under the server's time-out. It is sent a second
// time only if the server says that it has forgotten us, and so did not run it.
func request[T any](ctx context.Context, s *server, send func(context.Context, *sdk.ClientSession) (T, error)) (result T, err error) {
	for range 2 {
		if l := s.current(); l.ctx.Err() != nil {
			s.relink(l)
		}
		var l *link
		if l, err = s.connected(ctx); err != nil {
			return result, err
		}
		timeout := s.spec.callTimeout()
		timed, cancel := context.WithTimeout(ctx, timeout)
		result, err = send(timed, l.session)
		late := timed.Err() != nil
		cancel()
		switch {
		case err == nil || ctx.Err() != nil:
			return result, err
		case late:
			return result, fmt.Errorf("the MCP server %s timed out after %s; its setting timeout allows more", s.name, timeout)
		case errors.Is(err, sdk.ErrSessionMissing):
			l.stop(err)
		default:
			return result, fmt.Errorf("the MCP server %s failed: %s", s.name, l.explain(err))
		}
	}
	return result, err
}

// list asks the server what it offers.
func (s *server) list(ctx context.Context, session *sdk.ClientSession) (*listing, error) {
	hello := session.InitializeResult()
	offers := hello.Capabilities
	next := &listing{instructions: clip(hello.Instructions, maxInstructions)}
	// Small servers often declare nothing, and have tools all the same.
	tools, err := collect(session.Tools(ctx, nil))
	if err != nil && offers != nil && offers.Tools != nil {
		return nil, fmt.Errorf("cannot list its tools: %w", err)
	}
	next.tools = remoteTools(s, tools)
	if offers != nil && offers.Prompts != nil {
		prompts, err := collect(session.Prompts(ctx, nil))
		if err != nil {
			next.problem = "cannot list its prompts: " + err.Error()
		}
		for _, prompt := range prompts {
			next.prompts = append(next.prompts, newPrompt(s, prompt))
		}
	}
	return next, ctx.Err()
}

const (
	maxInstructions = 4 << 10
	// maxListed ends a list whose pages go round in a circle.
	maxListed = 10_000
	// relistPause keeps a server that always announces a change from spinning us.
	relistPause = 200 * time.Millisecond
)

func collect[T any](pages iter.Seq2[*T, error]) (all []*T, _ error) {
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		if len(all) == maxListed {
			return nil, fmt.Errorf("there are more than the limit of %d", maxListed)
		}
		if item != nil {
			all = append(all, item)
		}
	}
	return all, nil
}

func (s *server) status() Status {
	listed := s.listing.Load()
	status := Status{Name: s.name, Target: s.spec.target(), State: Disabled, Instructions: listed.instructions, Prompts: listed.prompts}
	for _, t := range listed.tools {
		status.Tools = append(status.Tools, Offer{t.name, t.description})
	}
	switch l := s.current(); {
	case l == nil:
	case !l.isSettled():
		status.State = Starting
	case l.ctx.Err() != nil:
		status.State, status.Problem = Failed, l.problem()
	case listed.problem != "":
		status.State, status.Problem = Ready, l.hide(listed.problem)
	default:
		status.State, status.Problem = Ready, l.output.noise()
	}
	return status
}
