package model

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Registry turns names into clients, and keeps logins and the remembered
// choices. It is safe for concurrent use.
type Registry struct {
	home    string
	logins  store.File[map[string]credential]
	choices store.File[choices]

	mu       sync.Mutex
	clients  map[string]opened
	commands map[string]*keyCommand
	// installed holds what each server last listed.
	installed map[string][]Offer
}

// opened is a client with what it was made from.
type opened struct {
	client   *client
	endpoint endpoint
	key      key
}

// NewRegistry returns the registry whose files are under home. It does no I/O.
func NewRegistry(home string) *Registry {
	return &Registry{
		home:     home,
		logins:   store.File[map[string]credential]{Path: filepath.Join(home, "credentials.json"), Version: 1},
		choices:  store.File[choices]{Path: filepath.Join(home, "model.json"), Version: 1},
		clients:  map[string]opened{},
		commands: map[string]*keyCommand{},
	}
}

// soleModel stands for the one model that a server has.
const soleModel = "default"

// Resolve returns name as provider/model, or for "" the default: the remembered
// choice, the one in settings, RADIAN_BASE_URL, or the first provider with a
// key. It is "" if there is none. It uses no network.
func (r *Registry) Resolve(s settings.Models, name string) string {
	if name == "" {
		remembered, _ := r.choices.Read() // Remember reports a damaged file.
		name = cmp.Or(remembered.Models[configuredModel(s)], configuredModel(s))
	}
	if name == "" {
		name = r.firstUsable(s)
	}
	if name == "" || strings.Contains(name, "/") {
		return name
	}
	b := builtinNamed(name)
	if _, defined := s.Providers[name]; defined || b.name != "" || slices.Contains(r.Logins(), name) {
		return name + "/" + cmp.Or(b.catalog().DefaultLargeModelID, soleModel)
	}
	if os.Getenv("RADIAN_BASE_URL") != "" {
		return ownServer + "/" + name
	}
	return name
}

func configuredModel(s settings.Models) string {
	if s.Model == "" && os.Getenv("RADIAN_BASE_URL") != "" {
		return ownServer + "/" + cmp.Or(os.Getenv("RADIAN_MODEL"), soleModel)
	}
	return s.Model
}

// firstUsable prefers a provider that the user set up for us to one whose key
// merely is in the environment.
func (r *Registry) firstUsable(s settings.Models) string {
	if logins := r.Logins(); len(logins) > 0 {
		return logins[0]
	}
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		if p := s.Providers[name]; p.BaseURL != "" || p.APIKeyCommand != "" || os.Getenv(p.APIKeyEnv) != "" {
			return name
		}
	}
	for _, b := range builtins {
		if b.hosted() && !b.namedOnly && os.Getenv(b.keyVariable) != "" {
			return b.name
		}
	}
	return ""
}

var errNoModel = &event.Error{Code: event.CodeNoModel, Message: "no model is set up; run `radian-lsp login`,\n" +
	"or set a key such as ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY,\n" +
	"or name a local server: RADIAN_BASE_URL=http://127.0.0.1:8080/v1, or --model ollama/MODEL"}

// Open returns the client for a model, or for "" the default one. While nothing
// has changed it returns the same client, and uses no network.
func (r *Registry) Open(ctx context.Context, s settings.Models, name string) (Client, error) {
	if s.MaxCost < 0 || math.IsNaN(s.MaxCost) {
		return nil, event.Errorf(event.CodeSettings, "maxCost is %v, which would never stop a session; give US dollars, or 0 for no limit", s.MaxCost)
	}
	if name = r.Resolve(s, name); name == "" {
		_, damaged := r.logins.Read()
		return nil, cmp.Or[error](damaged, errNoModel)
	}
	provider, id, _ := strings.Cut(name, "/")
	if provider == "" || id == "" {
		return nil, event.Errorf(event.CodeUsage, "%q is not a model: write provider/model, as in openai/gpt-5", name)
	}
	e, k, err := r.locate(ctx, s, provider)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	known := r.clients[name]
	r.mu.Unlock()
	if known.client != nil && known.key == k && reflect.DeepEqual(known.endpoint, e) && !known.client.outdated.Load() {
		return known.client, nil
	}
	c, err := open(ctx, e, k, name, id)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clients[name] = opened{c, e, k}
	return c, nil
}

// locate finds a provider's address and key.
func (r *Registry) locate(ctx context.Context, s settings.Models, provider string) (endpoint, key, error) {
	logins, damaged := r.logins.Read()
	e, err := r.endpoint(s, provider, logins[provider])
	if err != nil {
		return e, key{}, cmp.Or(damaged, err)
	}
	k, err := r.key(ctx, &e, logins[provider])
	if k.get() == "" {
		err = cmp.Or(damaged, err) // The key may be in the file that cannot be read.
	}
	return e, k, err
}

func open(ctx context.Context, e endpoint, k key, name, id string) (*client, error) {
	t := e.builtin.listed(id)
	l, err := newLink(e, &k)
	if err != nil {
		return nil, err
	}
	// That variable mostly points at servers that speak nothing else.
	if e.urlSource == "OPENAI_BASE_URL" && !t.listed && !e.protocolSet && !l.openAI() {
		l.Protocol, l.protocol = "chat", chat{}
	}
	if l.server != noServer || id == soleModel {
		if t, err = l.inspect(ctx, id); err != nil {
			return nil, l.report(ctx, err)
		}
	}
	c := newClient(l, name, t)
	c.info.Unlisted = e.builtin.hosted() && !t.listed
	return c, nil
}

// report explains err if it is the failure of a request.
func (l *link) report(ctx context.Context, err error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return cmp.Or(ctx.Err(), l.explain(f))
	}
	return err
}
