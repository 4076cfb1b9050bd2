package model

import (
	"cmp"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// choices are what /model and /thinking last chose, each under the value that
// settings had then. So a choice outlasts its session, and yet an edit of the
// settings, or a folder that names its own model, takes effect.
type choices struct {
	Models   map[string]string `json:"models"`
	Thinking map[string]string `json:"thinking"`
}

// Remember makes name the model of new sessions.
func (r *Registry) Remember(s settings.Models, name string) error {
	return r.choices.Update(func(c *choices) error {
		put(&c.Models, configuredModel(s), name)
		return nil
	})
}

// RememberThinking makes level the thinking level of new sessions.
func (r *Registry) RememberThinking(s settings.Models, level string) error {
	return r.choices.Update(func(c *choices) error {
		put(&c.Thinking, s.Thinking, level)
		return nil
	})
}

// Thinking is the level of a session that has chosen none, or "" for the model's own.
func (r *Registry) Thinking(s settings.Models) string {
	remembered, _ := r.choices.Read() // RememberThinking reports a damaged file.
	return cmp.Or(remembered.Thinking[s.Thinking], s.Thinking)
}

func put[T any](into *map[string]T, key string, value T) {
	if *into == nil {
		*into = map[string]T{}
	}
	(*into)[key] = value
}
