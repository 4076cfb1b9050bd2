package model

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// An endpoint is a provider with every source of its settings merged.
type endpoint struct {
	settings.Provider
	name    string
	builtin builtin
	server  server
	// urlSource names the setting or the variable that gave the address.
	urlSource string
	// ownAddress: the address is the builtin's, or one that its variable gave.
	ownAddress bool
	// protocolSet: the protocol is from settings.
	protocolSet bool
}

// endpoint merges, in rising order: the builtin, a custom login, the builtin's
// variable, and settings.
func (r *Registry) endpoint(s settings.Models, name string, login credential) (endpoint, error) {
	configured, inSettings := s.Providers[name]
	b := builtinNamed(name)
	e := endpoint{Provider: configured, name: name, builtin: b, server: b.server, protocolSet: configured.Protocol != ""}
	e.urlSource = e.setting("baseUrl")
	usual, protocol := b.defaults()
	moved := b.movedURL()
	own := cmp.Or(moved, usual)
	if login.Protocol != "" {
		usual, protocol = login.BaseURL, login.Protocol
	}
	if e.BaseURL == "" && moved != "" {
		e.urlSource = b.urlVariable
	} else if e.BaseURL == "" && login.Protocol != "" {
		e.urlSource = "the base URL given to `/login custom`"
	}
	e.BaseURL = strings.TrimRight(strings.TrimSpace(cmp.Or(e.BaseURL, moved, usual)), "/")
	e.Protocol = cmp.Or(e.Protocol, protocol)
	e.ownAddress = own != "" && sameOrigin(e.BaseURL, own)
	if e.server == anyServer && e.urlSource != b.urlVariable || b.name == "" {
		e.server = e.usualServer()
	}
	if e.CAFile != "" {
		e.CAFile = r.path(e.CAFile)
	}
	switch {
	case e.BaseURL == "" && b.urlVariable != "":
		return e, event.Errorf(event.CodeSettings, "the provider %s has no address; set %s or %s", name, b.urlVariable, e.urlSource)
	case e.BaseURL == "" && inSettings:
		return e, event.Errorf(event.CodeSettings, "the provider %s has no address; set %s", name, e.urlSource)
	case e.BaseURL == "":
		return e, event.Errorf(event.CodeNotFound, "there is no provider %q; /login lists them, and `/login custom` adds one", name)
	case min(float64(e.ContextWindow), float64(e.MaxOutput), e.IdleTimeout) < 0:
		return e, event.Errorf(event.CodeSettings, "[providers.%s] holds a negative number", name)
	}
	return e, e.checkPrices()
}

// usualServer spots a local server by its port, so that its window is learnt
// under any name. Any other address from settings gets no request but for answers.
func (e *endpoint) usualServer() server {
	address := strings.Replace(e.BaseURL, "//localhost:", "//127.0.0.1:", 1)
	for _, b := range builtins {
		if b.server != noServer && b.url == address {
			return anyServer
		}
	}
	return noServer
}

func (e *endpoint) setting(key string) string {
	return fmt.Sprintf("providers.%s.%s in config.toml", e.name, key)
}

// path places a file that settings name. It never depends on the workspace.
func (r *Registry) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.home, name)
}
