package model

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// An Offer is a model to choose.
type Offer struct {
	// Name is provider/model.
	Name string
	// Detail gives the window and the prices, where they are known.
	Detail string
}

// Ready names the providers that have a key or were set up by the user.
func (r *Registry) Ready(s settings.Models) []string {
	logins := r.Logins()
	return slices.DeleteFunc(r.Providers(s), func(name string) bool {
		_, defined := s.Providers[name]
		return !defined && name != ownServer && !slices.Contains(logins, name) && os.Getenv(builtinNamed(name).keyVariable) == ""
	})
}

// Known returns a provider's models as far as they are known with no network:
// from the catalog, or from the last time that its server was asked.
func (r *Registry) Known(provider string) (offers []Offer) {
	for _, m := range builtinNamed(provider).catalog().Models {
		detail := fmt.Sprintf("%dk window", m.ContextWindow/1000)
		if m.CostPer1MIn > 0 {
			detail += fmt.Sprintf(", $%.3g in, $%.3g out per million", m.CostPer1MIn, m.CostPer1MOut)
		}
		offers = append(offers, Offer{provider + "/" + m.ID, detail})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return append(offers, r.installed[provider]...)
}

// Offers returns a provider's models. It asks the server where the catalog has none.
func (r *Registry) Offers(ctx context.Context, s settings.Models, provider string) ([]Offer, error) {
	if builtinNamed(provider).hosted() {
		return r.Known(provider), nil
	}
	e, k, err := r.locate(ctx, s, provider)
	if err != nil {
		return nil, err
	}
	l, err := newLink(e, &k)
	if err != nil {
		return nil, err
	}
	defer l.http.CloseIdleConnections()
	models, err := l.served(ctx)
	if err != nil {
		return nil, l.report(ctx, err)
	}
	var offers []Offer
	for _, m := range models {
		offers = append(offers, Offer{Name: provider + "/" + m.ID})
	}
	slices.SortFunc(offers, func(a, b Offer) int { return strings.Compare(a.Name, b.Name) })
	r.mu.Lock()
	defer r.mu.Unlock()
	put(&r.installed, provider, offers)
	return offers, nil
}
