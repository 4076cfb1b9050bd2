package model

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"
)

// catalog takes some milliseconds to load, so only a hosted builtin asks for it.
var catalog = sync.OnceValue(embedded.GetAll)

func (b builtin) catalog() catwalk.Provider {
	if b.hosted() {
		for _, entry := range catalog() {
			if string(entry.ID) == cmp.Or(b.catalogID, b.name) {
				return entry
			}
		}
	}
	return catwalk.Provider{}
}

// listed returns what the catalog says of a model, also under a name that lacks
// the catalog's date.
func (b builtin) listed(id string) (traits, bool) {
	models := b.catalog().Models
	i := slices.IndexFunc(models, func(m catwalk.Model) bool { return m.ID == id })
	if i < 0 {
		i = slices.IndexFunc(models, func(m catwalk.Model) bool { return strings.HasPrefix(m.ID, id+"-20") })
	}
	if i < 0 {
		return traits{id: id}, false
	}
	m := models[i]
	t := traits{
		id: id, window: int(m.ContextWindow), maxOutput: int(m.DefaultMaxTokens),
		graded: len(m.ReasoningLevels) > 0, blind: !m.SupportsImages, prices: listedPrices(m),
	}
	if !m.CanReason {
		t.levels = []string{off}
	}
	for _, level := range Levels {
		if m.CanReason && slices.Contains(m.ReasoningLevels, effort(level)) {
			t.levels = append(t.levels, level)
		}
	}
	return t, true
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

const (
	// unknownWindow suits most hosted models. If it is too large, the provider's
	// overflow error leads to a compaction.
	unknownWindow = 128_000
	// longestReply caps the catalog's figure, which providers reserve in the
	// window and charge against rate limits.
	longestReply = 64_000
)

// newClient settles a model's figures: settings come first, then t.
func newClient(l *link, name string, t traits) *client {
	c := &client{link: l, traits: t, quirks: quirksOf(l, t.id)}
	if l.InputPrice > 0 || l.OutputPrice > 0 {
		c.prices = prices{input: l.InputPrice, cached: l.CachedPrice, output: l.OutputPrice}
	}
	window := cmp.Or(l.ContextWindow, t.window, unknownWindow)
	if l.server != noServer && t.window > 0 {
		window = min(window, t.window) // No setting can raise what a server has loaded.
	}
	if l.Protocol == "anthropic" { // It needs a limit.
		t.maxOutput = cmp.Or(t.maxOutput, longestReply/2)
	}
	c.info = Info{Name: name, Window: window, MaxOutput: cmp.Or(l.MaxOutput, min(t.maxOutput, longestReply, window/4))}
	c.info.Levels = c.offered()
	c.info.Priced = c.prices.input > 0 || c.prices.output > 0
	return c
}

// offered completes the catalog's levels, which do not say where thinking can be turned off.
func (c *client) offered() []string {
	levels := c.levels
	if levels == nil && c.Protocol == "anthropic" && c.quirks.adaptive {
		levels = claudeLevels
	} else if levels == nil {
		levels = commonLevels
	}
	switch thinking := c.quirks.thinking; {
	case slices.Equal(levels, []string{off}):
		return levels
	case c.quirks.alwaysThinks:
		return slices.DeleteFunc(slices.Clone(levels), func(level string) bool { return level == off })
	case levels[0] != off && (c.Protocol == "anthropic" || thinking == thinkingType || thinking == enableThinking):
		return append([]string{off}, levels...)
	}
	return levels
}
