package settings

// Models says which model to use and how to reach it.
type Models struct {
	// Model is provider/model.
	Model    string `toml:"model" share:"replace"`
	Thinking string `toml:"thinking" share:"replace"`
	// MaxCost stops a session at this many US dollars.
	MaxCost   float64             `toml:"maxCost"`
	Providers map[string]Provider `toml:"providers"`
}

// A Provider is an endpoint that serves models.
type Provider struct {
	Protocol Protocol `toml:"protocol"`
	// BaseURL runs up to and including the version segment.
	BaseURL       string `toml:"baseUrl"`
	APIKeyEnv     string `toml:"apiKeyEnv"`
	ContextWindow int    `toml:"contextWindow"`
}

// Protocol is the API that a provider speaks.
type Protocol string

// UnmarshalText refuses an unknown protocol.
func (p *Protocol) UnmarshalText(text []byte) error {
	return oneOf(p, text, "chat", "responses", "anthropic", "gemini")
}
