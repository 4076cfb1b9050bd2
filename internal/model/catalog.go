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
func (b builtin) listed(id string) traits {
	models := b.catalog().Models
	i := slices.IndexFunc(models, func(m catwalk.Model) bool { return m.ID == id })
	if i < 0 {
		i = slices.IndexFunc(models, func(m catwalk.Model) bool { return strings.HasPrefix(m.ID, id+"-20") })
	}
	if i < 0 {
		return traits{id: id}
	}
	m := models[i]
	t := traits{
		id: id, listed: true, window: int(m.ContextWindow), maxOutput: int(m.DefaultMaxTokens),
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
	return t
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
	window := cmp.Or(l.ContextWindow, t.window, unknownWindow)
	if l.server != noServer && t.window > 0 {
		window = min(window, t.window) // No setting can raise what a server has loaded.
	}
	if l.Protocol == "anthropic" { // It needs a limit.
		t.maxOutput = cmp.Or(t.maxOutput, longestReply/2)
	}
	c.info = Info{Name: name, Window: window, MaxOutput: cmp.Or(l.MaxOutput, min(t.maxOutput, longestReply, window/4))}
	c.info.Levels = c.offered()
	c.prices, c.info.Priced = l.price(t)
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
