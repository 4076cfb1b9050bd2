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
	BaseURL   string `toml:"baseUrl"`
	APIKeyEnv string `toml:"apiKeyEnv"`
	// APIKeyCommand is a shell command that prints the key.
	APIKeyCommand string            `toml:"apiKeyCommand"`
	Headers       map[string]string `toml:"headers"`
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string `toml:"caFile"`

	ContextWindow int `toml:"contextWindow"`
	MaxOutput     int `toml:"maxOutput"`
	// Prices hold for each of its models, and ModelPrices, by id, over those.
	Prices
	ModelPrices map[string]Prices `toml:"models"`

	// IdleTimeout is how many seconds of silence make a stream stalled.
	IdleTimeout float64 `toml:"idleTimeout"`
	// Retries is how often a failed request is sent again.
	Retries *int `toml:"retries"`
}

// Prices are in US dollars per million tokens. Nil is not set, and 0 is free.
type Prices struct {
	InputPrice  *float64 `toml:"inputPrice"`
	CachedPrice *float64 `toml:"cachedPrice"`
	OutputPrice *float64 `toml:"outputPrice"`
}

// Protocol is the API that a provider speaks.
type Protocol string

// UnmarshalText refuses an unknown protocol.
func (p *Protocol) UnmarshalText(text []byte) error {
	return oneOf(p, text, "chat", "responses", "anthropic", "gemini")
}
