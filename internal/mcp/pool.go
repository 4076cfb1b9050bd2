// Package mcp connects to Model Context Protocol servers and offers their tools
// and prompts. It owns the servers' processes, logins and lists. It knows
// nothing of sessions or approval: its tools are wrapped like any other.
package mcp

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// Options is what the servers of a pool share.
type Options struct {
	// Dir is the workspace folder, and Home is RADIAN_HOME.
	Dir, Home string
	// Environ is the environment of a server, and the source of ${NAME}. It must
	// lack the keys of model providers.
	Environ func() []string
	// Hide is given each token of a login before a server can have seen it.
	Hide func(token string)
}

// A Pool is a set of named servers. It is safe for concurrent use.
type Pool struct {
	options Options

	mu      sync.Mutex
	servers []*server // by name; replaced whole, never changed
	closed  bool
	leaving sync.WaitGroup
}

// NewPool returns a pool with no servers.
func NewPool(options Options) *Pool { return &Pool{options: options} }

// Configure starts the servers that are new or changed, and stops those that
// are gone. It waits for neither.
func (p *Pool) Configure(specs map[string]Spec) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		specs = nil
	}
	kept := map[string]*server{}
	for _, s := range p.servers {
		if spec, ok := specs[s.name]; ok && reflect.DeepEqual(spec, s.spec) {
			kept[s.name] = s
		} else {
			p.leaving.Go(s.close)
		}
	}
	p.servers = nil
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if kept[name] == nil {
			kept[name] = newServer(name, specs[name], p.options)
		}
		p.servers = append(p.servers, kept[name])
	}
}

// Close stops every server, and returns once their processes have ended.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.Configure(nil)
	p.leaving.Wait()
}

func (p *Pool) list() []*server {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.servers
}

func (p *Pool) find(name string) (*server, error) {
	for _, s := range p.list() {
		if s.name == name {
			return s, nil
		}
	}
	return nil, event.Errorf(event.CodeNotFound, "there is no MCP server %q; /mcp lists them", name)
}

// Wait returns when each server is ready, has failed, or has been starting for
// longer than patience. A slow server therefore holds up one prompt, not each.
func (p *Pool) Wait(ctx context.Context, patience time.Duration) {
	for _, s := range p.list() {
		if l := s.current(); l != nil && !l.isSettled() {
			select {
			case <-l.settled:
			case <-ctx.Done():
			case <-time.After(patience - time.Since(l.began)):
			}
		}
	}
}

// Restart starts a server afresh, and waits for the outcome.
func (p *Pool) Restart(ctx context.Context, name string) error {
	s, err := p.find(name)
	if err != nil {
		return err
	}
	if s.spec.Disabled {
		return event.Errorf(event.CodeUsage, "the MCP server %s is disabled in its settings", name)
	}
	s.relink(s.current())
	_, err = s.connected(ctx)
	return err
}

// State says how a server is doing.
type State string

// The states.
const (
	Starting State = "starting"
	Ready    State = "ready"
	Failed   State = "failed"
	Disabled State = "disabled"
)

// A Status describes one server to its user.
type Status struct {
	Name, Target string
	State        State
	// Problem is why it failed, or what it does wrong although it works.
	Problem string
	// Instructions is what the server wants a model to know.
	Instructions string
	Tools        []Offer
	Prompts      []Prompt
}

// An Offer is a tool by the name that the model knows it by.
type Offer struct{ Name, Description string }

// Status describes the servers, by name.
func (p *Pool) Status() []Status {
	var all []Status
	for _, s := range p.list() {
		all = append(all, s.status())
	}
	return all
}
