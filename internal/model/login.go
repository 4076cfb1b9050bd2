package model

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// LogIn checks the key with one request and stores it. If the server neither
// refuses the key nor shows that it works, doubt is what it said instead.
func (r *Registry) LogIn(ctx context.Context, s settings.Models, login Login) (doubt string, err error) {
	l, c, err := r.loginLink(s, login)
	switch {
	case err != nil:
		return "", err
	case !wellFormed(c.Key) || c.Key == "" && c.Protocol == "":
		return "", event.Errorf(event.CodeUsage, "that is not a key: it is empty, or holds a line break or a character outside ASCII")
	}
	defer l.http.CloseIdleConnections()
	if doubt, err = l.checkKey(ctx, r.Resolve(s, "")); err != nil {
		return "", err
	}
	return doubt, r.logins.Update(func(logins *map[string]credential) error {
		put(logins, login.Provider, c)
		return nil
	})
}

// checkKey holds against a login only a refusal of the key, or an address where
// nothing answers: the model that it asks for may be a guess.
func (l *link) checkKey(ctx context.Context, chosen string) (doubt string, err error) {
	limited, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	err = l.useKey(limited, chosen)
	f, failed := errors.AsType[*failure](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return "", ctx.Err()
	case !failed || limited.Err() != nil:
		return fmt.Sprintf("%s gave no answer in %v", l.name, askLimit), nil
	case f.cause == badKey, f.cause == forbidden && !holds(strings.ToLower(f.message), "model"), f.status == 0 && !f.transient && f.cause != malformedCall:
		return "", l.explain(f)
	}
	return l.summary(f), nil
}

// useKey makes the cheapest request that needs the key. A list of models is
// free, but many servers show theirs to anyone, so unless the provider is known
// to guard a document, it asks for the shortest answer that every API allows.
func (l *link) useKey(ctx context.Context, chosen string) error {
	b := l.builtin
	if usual, _ := b.defaults(); b.guarded != "" && (!b.hosted() || usual == "" || usual == l.BaseURL) {
		return l.fetch(ctx, l.BaseURL+"/"+b.guarded, nil, new(any))
	}
	id, ours := strings.CutPrefix(chosen, l.name+"/")
	if !ours {
		id = soleModel // Most servers look at the key before the model.
	}
	if small := b.catalog().DefaultSmallModelID; small != "" {
		id = small
	}
	c := newClient(l, l.name+"/"+id, traits{id: id})
	c.info.MaxOutput = 16
	return c.attempt(ctx, &Request{Messages: []*Message{Say(User, "hi")}}, &answer{progress: func(Progress) {}})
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
