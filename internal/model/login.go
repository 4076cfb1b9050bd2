package model

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A credential is a stored login.
type credential struct {
	Key string `json:"key"`
	// BaseURL is the only address that may have the key.
	BaseURL string `json:"baseUrl"`
	// Protocol is set if the login defines the provider.
	Protocol settings.Protocol `json:"protocol,omitzero"`
}

// A Login is a key to store. With Protocol and BaseURL it defines a provider.
type Login struct {
	Provider string
	Key      string
	Protocol settings.Protocol
	BaseURL  string
}

// Logins names the providers that have a stored login.
func (r *Registry) Logins() []string {
	logins, _ := r.logins.Read() // Open reports a damaged file.
	return slices.Sorted(maps.Keys(logins))
}

// Providers names every provider: the builtins, then the user's own.
func (r *Registry) Providers(s settings.Models) (names []string) {
	for _, b := range builtins {
		if b.name != ownServer || b.movedURL() != "" {
			names = append(names, b.name)
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s.Providers)), r.Logins()) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// CheckName refuses a name that a custom login cannot take.
func (r *Registry) CheckName(s settings.Models, name string) error {
	logins, _ := r.logins.Read() // LogIn reports a damaged file.
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	switch {
	case name == "" || name == "custom" || strings.ContainsFunc(name, odd):
		return event.Errorf(event.CodeUsage, "%q cannot name a provider: use letters, digits, - and _", name)
	case logins[name].Protocol == "" && slices.Contains(r.Providers(s), name):
		return event.Errorf(event.CodeConflict, "there is a provider %s already; choose another name, or run `/login %[1]s`", name)
	}
	return nil
}

// Address is the base URL that a login's key would be sent to.
func (r *Registry) Address(s settings.Models, login Login) (string, error) {
	l, _, err := r.loginLink(s, login)
	if err != nil {
		return "", err
	}
	return l.address(), nil
}

func (r *Registry) loginLink(s settings.Models, login Login) (*link, credential, error) {
	logins, err := r.logins.Read()
	if err != nil {
		return nil, credential{}, err
	}
	c := logins[login.Provider]
	if login.Protocol != "" {
		if err := r.CheckName(s, login.Provider); err != nil {
			return nil, c, err
		}
		c = credential{BaseURL: login.BaseURL, Protocol: login.Protocol}
	}
	e, err := r.endpoint(s, login.Provider, c)
	if err != nil {
		return nil, c, err
	}
	c.Key, c.BaseURL = trimKey(login.Key), e.BaseURL
	l, err := newLink(e, &key{value: c.Key, advice: "Nothing was stored."})
	return l, c, err
}

// LogIn checks the key with one request and stores it. It reports whether the
// server had a way to check it.
func (r *Registry) LogIn(ctx context.Context, s settings.Models, login Login) (checked bool, err error) {
	l, c, err := r.loginLink(s, login)
	switch {
	case err != nil:
		return false, err
	case !wellFormed(c.Key) || c.Key == "" && c.Protocol == "":
		return false, event.Errorf(event.CodeUsage, "that is not a key: it is empty, or holds a line break or a character outside ASCII")
	}
	if checked, err = l.checkKey(ctx); err != nil {
		return false, l.report(ctx, err)
	}
	return checked, r.logins.Update(func(logins *map[string]credential) error {
		put(logins, login.Provider, c)
		return nil
	})
}

// checkKey asks for the list of models, which is free. A list that is missing,
// or that anyone may read, says nothing of the key, so then it asks for an answer.
func (l *link) checkKey(ctx context.Context) (checked bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*askLimit)
	defer cancel()
	stranger := *l
	stranger.key = &key{}
	if stranger.fetch(ctx, l.BaseURL+"/models", nil, new(any)) == nil {
		return l.tryKey(ctx)
	}
	err = l.fetch(ctx, l.BaseURL+"/models", nil, new(any))
	if f, ok := errors.AsType[*failure](err); ok {
		if f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed {
			return l.tryKey(ctx)
		} else if f.cause == forbidden {
			f.cause = badKey
		}
	}
	return err == nil, err
}

// tryKey asks for the shortest answer that every API allows. The model is a
// guess, so only a refusal of the key itself counts against the login.
func (l *link) tryKey(ctx context.Context) (checked bool, err error) {
	id := l.builtin.catalog().DefaultSmallModelID
	if id == "" {
		models, _ := l.served(ctx) // Most servers look at the key before the model.
		id = append(models, served{ID: soleModel})[0].ID
	}
	c := newClient(l, l.name+"/"+id, traits{id: id})
	c.info.MaxOutput = 16
	err = c.attempt(ctx, &Request{Messages: []*Message{Say(User, "hi")}}, &answer{progress: func(Progress) {}})
	f, failed := errors.AsType[*failure](err)
	switch {
	case errors.Is(err, context.Canceled):
		return false, err
	case failed && (f.cause == badKey || f.cause == forbidden && !holds(strings.ToLower(f.message), "model")):
		f.cause = badKey
		return false, f
	}
	return err == nil, nil
}

// LogOut removes a stored login.
func (r *Registry) LogOut(provider string) error {
	return r.logins.Update(func(logins *map[string]credential) error {
		if _, ok := (*logins)[provider]; !ok {
			return event.Errorf(event.CodeNotFound, "no login is stored for %q", provider)
		}
		delete(*logins, provider)
		return nil
	})
}
