package model

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"charm.land/catwalk/pkg/catwalk"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// prices are in US dollars per million tokens.
type prices struct{ input, cached, written, output float64 }

func (t tokens) usage(p prices) Usage {
	fresh := max(t.input-t.cached-t.written, 0)
	cost := float64(fresh)*p.input + float64(t.cached)*p.cached + float64(t.written)*p.written + float64(t.output)*p.output
	return Usage{Input: t.input, Cached: t.cached, Output: t.output, Cost: cmp.Or(t.cost, cost/1e6)}
}

// listedPrices tells the catalog's two cache prices apart by size, since its
// entries disagree on which is which: a read costs less than input, a write more.
func listedPrices(m catwalk.Model) prices {
	p := prices{input: m.CostPer1MIn, cached: m.CostPer1MIn, output: m.CostPer1MOut}
	p.written = max(m.CostPer1MIn, m.CostPer1MInCached)
	for _, price := range []float64{m.CostPer1MInCached, m.CostPer1MOutCached} {
		if price > 0 {
			p.cached = min(p.cached, price)
		}
	}
	return p
}

// writeSurcharge is what Anthropic and OpenAI, who count writes to the cache, take for them.
const writeSurcharge = 1.25

// price lays the prices from settings over the catalog's, and reports whether
// the cost of an answer can then be told.
func (l *link) price(t traits) (p prices, known bool) {
	p, own := t.prices, l.ModelPrices[t.id]
	input, output := cmp.Or(own.InputPrice, l.InputPrice), cmp.Or(own.OutputPrice, l.OutputPrice)
	if input != nil {
		p.input, p.cached, p.written = *input, *input, *input*writeSurcharge
	}
	p.cached, p.output = *cmp.Or(own.CachedPrice, l.CachedPrice, &p.cached), *cmp.Or(output, &p.output)
	// The catalog also has 0 where it does not know, and a gateway on this machine may pass on to anyone.
	free := t.listed && strings.HasSuffix(t.id, "free") || l.server != noServer && l.server != anyServer
	reported := l.base.Hostname() == "openrouter.ai" && l.Protocol == "chat"
	return p, t.prices.output > 0 || input != nil && output != nil || free || reported
}

// checkPrices refuses a price that would keep the meter from ever reaching a limit.
func (e *endpoint) checkPrices() error {
	bad := func(p settings.Prices) (found bool) {
		for _, price := range []*float64{p.InputPrice, p.CachedPrice, p.OutputPrice} {
			found = found || price != nil && (*price < 0 || math.IsNaN(*price) || math.IsInf(*price, 0))
		}
		return found
	}
	found := bad(e.Prices)
	for _, p := range e.ModelPrices {
		found = found || bad(p)
	}
	if found {
		return event.Errorf(event.CodeSettings, "[providers.%s] holds a price that is negative or no number", e.name)
	}
	return nil
}

// Limitable is nil if a limit on cost can hold for the model, and else says how to make it so.
func (i Info) Limitable() error {
	if i.Priced {
		return nil
	}
	provider, id, _ := strings.Cut(i.Name, "/")
	table := fmt.Sprintf("providers.%s.models.%q", provider, id)
	if id == soleModel {
		table = "providers." + provider
	}
	return event.Errorf(event.CodeSettings, "no price is known for %s, so maxCost could not stop it. In config.toml, set inputPrice and outputPrice under [%s], "+
		"in US dollars per million tokens and 0 if it is free; or choose another model, or go without maxCost and --max-cost", i.Name, table)
}
