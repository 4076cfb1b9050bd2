package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A link is one run of a server: its process or connection, from start to end.
type link struct {
	server *server
	began  time.Time
	// ctx ends with the link, and its cause says why.
	ctx  context.Context
	stop context.CancelCauseFunc
	// settled is closed when the link is ready or has failed, and ended when
	// nothing of it runs any more.
	settled, ended chan struct{}
	changed        chan struct{}
	output         output

	// These are set before settled is closed.
	endpoint endpoint
	session  *sdk.ClientSession
	child    *child
}

func newLink(s *server) *link {
	l := &link{server: s, began: time.Now(), settled: make(chan struct{}), ended: make(chan struct{}), changed: make(chan struct{}, 1)}
	l.ctx, l.stop = context.WithCancelCause(s.ctx)
	return l
}

func (l *link) isSettled() bool {
	select {
	case <-l.settled:
		return true
	default:
		return false
	}
}

func (l *link) run() {
	defer close(l.ended)
	timeout := l.server.spec.startTimeout()
	late := time.AfterFunc(timeout, func() {
		l.stop(fmt.Errorf("it timed out after %s while starting; its setting startTimeout allows more", timeout))
	})
	err := l.open()
	late.Stop()
	if err != nil {
		l.fail(err)
	}
	close(l.settled)
	if err == nil {
		go func() { l.fail(cmp.Or(l.session.Wait(), sdk.ErrConnectionClosed)) }()
		l.follow()
	}
	l.release()
}

func (l *link) open() (err error) {
	if l.endpoint, err = l.server.spec.resolve(l.server.options); err != nil {
		return err
	}
	transport, err := l.transport()
	if err != nil {
		return err
	}
	// Open with initialize, which nearly every server takes. The newer probe
	// makes some older ones hang or exit, so it is kept for those that refuse.
	l.session, err = l.client().Connect(l.ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused && !errors.Is(err, errLogin) && l.ctx.Err() == nil {
		l.release()
		if transport, err = l.transport(); err == nil {
			l.session, err = l.client().Connect(l.ctx, transport, nil)
		}
	}
	if err != nil {
		return err
	}
	listed, err := l.server.list(l.ctx, l.session)
	if err == nil {
		l.server.listing.Store(listed)
	}
	return err
}

func (l *link) transport() (_ sdk.Transport, err error) {
	if l.endpoint.URL != "" {
		return webTransport(l.endpoint, l.server.options), nil
	}
	if l.child, err = startChild(l.endpoint, l.server.options, &l.output); err != nil {
		return nil, err
	}
	return l.child.transport(l.ctx), nil
}

func (l *link) client() *sdk.Client {
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	changed := func() {
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "radian-lsp", Version: version}, &sdk.ClientOptions{
		ToolListChangedHandler:   func(context.Context, *sdk.ToolListChangedRequest) { changed() },
		PromptListChangedHandler: func(context.Context, *sdk.PromptListChangedRequest) { changed() },
	})
	root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(l.server.options.Dir), "/")}
	client.AddRoots(&sdk.Root{URI: root.String()}) //nolint:staticcheck // file servers in use still ask for their roots
	return client
}

// follow keeps the listing current until the link ends.
func (l *link) follow() {
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-l.changed:
		}
		ctx, cancel := context.WithTimeout(l.ctx, l.server.spec.startTimeout())
		listed, err := l.server.list(ctx, l.session)
		cancel()
		if err != nil {
			stale := *l.server.listing.Load()
			stale.problem, listed = err.Error(), &stale
		}
		l.server.listing.Store(listed)
		select {
		case <-l.ctx.Done():
		case <-time.After(relistPause):
		}
	}
}

// farewell is how long a server gets to take its leave before we move on.
const farewell = 500 * time.Millisecond

func (l *link) release() {
	if session := l.session; session != nil {
		closed := make(chan struct{})
		go func() {
			_ = session.Close() // the link is over either way
			close(closed)
		}()
		select {
		case <-closed:
		case <-time.After(farewell):
		}
	}
	if l.child != nil {
		l.child.stop()
	}
}

func (l *link) fail(err error) { l.stop(l.child.blame(err)) }

// problem says why the link ended.
func (l *link) problem() string { return l.explain(context.Cause(l.ctx)) }

// explain words an error for people, with the last that the server printed.
func (l *link) explain(err error) string {
	if errors.Is(err, errLogin) {
		return "it needs a login; run /mcp login " + l.server.name
	}
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return l.hide("cannot reach it: " + unreachable.Err.Error())
	}
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && l.child != nil && l.ctx.Err() == nil {
		return l.hide(answer.Message)
	}
	return l.hide(strings.TrimSpace(l.child.blame(err).Error() + "\n" + l.output.noise() + "\n" + l.output.tail()))
}

func (l *link) hide(text string) string {
	return clip(strings.ReplaceAll(l.endpoint.mask.Hide(text), "\n\n", "\n"), 4<<10)
}
