package model

import (
	"math"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// Opening a hosted model sends nothing.
func TestWhichModelsHaveAKnownCost(t *testing.T) {
	for _, variable := range []string{"ANTHROPIC_API_KEY", "OPENROUTER_API_KEY", "HF_TOKEN", "OPENCODE_API_KEY"} {
		t.Setenv(variable, "the-key")
	}
	t.Setenv("RADIAN_BASE_URL", serve(t).URL)
	for name, want := range map[string]bool{
		"anthropic/claude-opus-5": true, "anthropic/claude-next": false, "anthropic/claude-free": false,
		"openrouter/anyone/anything": true, "opencode-zen/deepseek-v4-flash-free": true,
		"huggingface/openai/gpt-oss-safeguard-20b:groq": false, // listed at 0
		"local/scripted": false, // on loopback, but it may be a gateway
	} {
		if err := mustOpen(t, none, name).info.Limitable(); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAPriceInSettingsChangesOnlyItself(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "the-key")
	s := providers("anthropic", settings.Provider{ModelPrices: map[string]settings.Prices{
		"claude-opus-5": {InputPrice: new(4.0)},
		"claude-next":   {InputPrice: new(8.0), CachedPrice: new(0.0), OutputPrice: new(40.0)},
	}})
	for id, want := range map[string]prices{"claude-opus-5": {4, 4, 5, 25}, "claude-next": {8, 0, 10, 40}, "claude-sonnet-4-6": {3, 0.3, 3.75, 15}} {
		if c := mustOpen(t, s, "anthropic/"+id); c.prices != want || !c.info.Priced {
			t.Errorf("%s costs %+v", id, c.prices)
		}
	}
	for _, price := range []float64{-1, math.NaN(), math.Inf(1)} {
		s.Providers["anthropic"].ModelPrices["other"] = settings.Prices{OutputPrice: &price}
		_, err := NewRegistry(t.TempDir()).Open(t.Context(), s, "anthropic")
		wantError(t, err, "[providers.anthropic] holds a price")
	}
}

func TestALimitThatCouldNeverBeReachedIsRefused(t *testing.T) {
	for _, limit := range []float64{-1, math.NaN()} {
		_, err := NewRegistry(t.TempDir()).Open(t.Context(), settings.Models{MaxCost: limit}, "p/m")
		wantError(t, err, "would never stop")
	}
}
