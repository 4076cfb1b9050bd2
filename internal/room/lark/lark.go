// Package lark binds one Lark or Feishu chat to a room, over the official SDK's
// long connection. It relays text both ways for the users that it was given, and
// knows nothing of agents.
package lark

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/larksuite/oapi-sdk-go/v3"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/ws"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// service is the Via of the messages that come through the bridge.
const service = "lark"

// Options describe the app, and who may use it.
type Options struct {
	// Domain is "feishu", "lark" or a URL.
	Domain           string
	AppID, AppSecret string
	// Users holds each allowed user as open_id or open_id=name.
	Users []string
	// Tell takes what is for the room's host.
	Tell func(string)
}

// A Bridge joins a room to at most one chat.
type Bridge struct {
	Options
	room   *room.Room
	users  map[string]*room.Member
	api    *sdk.Client
	events *dispatcher.EventDispatcher
	pace   *rate.Limiter
	// replies holds the bridge's own words until they are sent.
	replies chan outgoing
	arrivals

	// mu guards the binding.
	mu      sync.Mutex
	file    store.File[binding]
	binding binding
}

// A binding is what the bridge keeps between runs.
type binding struct {
	// Chat is empty while none is bound.
	Chat string `json:"chat"`
	// Cursor is the seq of the last message that the chat has, or is not to get.
	Cursor int `json:"cursor"`
	// Seen holds the ids of the newest messages from Lark, oldest first.
	Seen []string `json:"seen"`
}

// New prepares a bridge, and connects to nothing. No other goroutine may be using standard output.
func New(r *room.Room, o Options) (b *Bridge, err error) {
	if o.Domain, err = baseURL(o.Domain); err != nil {
		return nil, err
	}
	if o.AppID == "" || o.AppSecret == "" {
		return nil, event.Errorf(event.CodeUsage, "--lark needs the app's credentials in LARK_APP_ID and LARK_APP_SECRET")
	}
	b = &Bridge{
		Options: o, room: r, users: map[string]*room.Member{}, pace: rate.NewLimiter(perSecond, 1), replies: make(chan outgoing, 64),
		api:  sdk.NewClient(o.AppID, o.AppSecret, sdk.WithOpenBaseUrl(o.Domain), sdk.WithLogger(silent{}), sdk.WithReqTimeout(30*time.Second)),
		file: store.File[binding]{Path: filepath.Join(r.Dir, "lark.json"), Version: 1},
	}
	for _, user := range o.Users {
		id, name, named := strings.Cut(strings.TrimSpace(user), "=")
		if !strings.HasPrefix(id, "ou_") {
			return nil, event.Errorf(event.CodeUsage, "--lark-user takes an open_id, which starts with ou_, not %q", id)
		}
		if !named {
			name = service + "-" + id[max(3, len(id)-6):]
		}
		if b.users[id], err = r.Bridged(service, id, name); err != nil {
			return nil, fmt.Errorf("--lark-user %s: %w", user, err)
		}
	}
	b.events = newDispatcher().OnP2MessageReceiveV1(b.receive)
	b.binding, err = b.file.Read()
	return b, err
}

func baseURL(domain string) (string, error) {
	switch u, err := url.Parse(domain); {
	case strings.EqualFold(domain, "feishu"):
		return sdk.FeishuBaseUrl, nil
	case strings.EqualFold(domain, "lark"):
		return sdk.LarkBaseUrl, nil
	case err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http"):
		return "", event.Errorf(event.CodeUsage, "--lark takes feishu, lark or a URL, not %q", domain)
	}
	return strings.TrimRight(domain, "/"), nil
}

// newDispatcher hides a greeting that the SDK prints on standard output, where
// scripts read our JSON, before any option can change its logger.
func newDispatcher() *dispatcher.EventDispatcher {
	stdout := os.Stdout
	defer func() { os.Stdout = stdout }()
	os.Stdout = nil
	return dispatcher.NewEventDispatcher("", "")
}

// silent drops the SDK's log, which holds messages and the connection's ticket.
type silent struct{}

func (silent) Debug(context.Context, ...any) {}
func (silent) Info(context.Context, ...any)  {}
func (silent) Warn(context.Context, ...any)  {}
func (silent) Error(context.Context, ...any) {}

// Run relays until ctx ends, or until Lark turns out not to know the app.
func (b *Bridge) Run(ctx context.Context) error {
	after := b.bound().Cursor
	if b.bound().Chat == "" {
		after, _ = b.room.Last() // a chat that is bound later gets none of the past
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return b.connect(ctx) })
	group.Go(func() error {
		return b.room.Follow(ctx, after, func(m room.Message) error { return b.forward(ctx, m) })
	})
	group.Go(func() error {
		for {
			select {
			case reply := <-b.replies:
				b.send(ctx, reply)
			case <-ctx.Done():
				return nil
			}
		}
	})
	return group.Wait()
}

// connect keeps a connection. The SDK reconnects as the server tells it to, and is started again if it gives up.
func (b *Bridge) connect(ctx context.Context) error {
	var connected atomic.Bool
	ready := func() {
		connected.Store(true)
		b.Tell("Lark: connected.")
	}
	return room.Persist(ctx, b.warn, func() error {
		err := ws.NewClient(b.AppID, b.AppSecret, ws.WithDomain(b.Domain), ws.WithEventHandler(b.events), ws.WithLogger(silent{}),
			ws.WithOnReady(ready), ws.WithOnReconnected(ready), ws.WithOnReconnecting(func() { b.Tell("Lark: not connected; trying again.") }),
		).Start(ctx)
		if _, refused := errors.AsType[*ws.ClientError](err); refused && !connected.Load() {
			return fmt.Errorf("%s refused the app (%w); check LARK_APP_ID, LARK_APP_SECRET, and whether --lark should be feishu or lark", b.Domain, err)
		}
		return &room.Setback{Cause: fmt.Errorf("the connection ended: %w", err)}
	})
}

func (b *Bridge) warn(err error) { b.Tell("Lark: " + err.Error()) }

func (b *Bridge) bound() binding {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.binding
}

func (b *Bridge) update(change func(*binding)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	next := b.binding
	change(&next)
	if err := b.file.Write(next); err != nil {
		return err
	}
	b.binding = next
	return nil
}
