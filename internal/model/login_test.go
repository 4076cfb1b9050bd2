package model

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A standIn takes the place of the network: whatever is meant for base goes to the scripted server.
type standIn struct{ base, server string }

func (s standIn) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	r = r.Clone(r.Context())
	rest := strings.TrimPrefix(r.URL.String(), s.base)
	if r.URL, err = url.Parse(s.server + strings.Replace(rest, "/key", "/models", 1)); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(r)
}

func TestEveryBuiltinChecksAKeyWithOneRequest(t *testing.T) {
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://resource.invalid")
	t.Setenv("RADIAN_BASE_URL", "https://gateway.invalid/v1")
	for _, b := range builtins {
		s := serve(t, fine)
		s.RequireKey("the-right-key")
		if b.guarded == "" {
			s.PublishModels()
		}
		for i, key := range []string{"the-wrong-key", "the-right-key"} {
			l, _, err := NewRegistry(t.TempDir()).loginLink(none, Login{Provider: b.name, Key: key})
			if err != nil {
				t.Fatal(err)
			}
			l.http.Transport = standIn{l.BaseURL, s.URL}
			doubt, err := l.checkKey(t.Context(), "")
			if visits := s.Visits(); len(visits) != i+1 || doubt != "" || (err == nil) != (i == 1) || strings.HasPrefix(visits[i], "GET") != (b.guarded != "") {
				t.Errorf("%s with %s: %q, %v after %q", b.name, key, doubt, err, visits)
			}
		}
		if b.guarded == "" {
			wantText(t, last(s), `okens":16`, `"model":"`+cmp.Or(b.catalog().DefaultSmallModelID, soleModel))
		}
	}
}

func TestACustomLoginIsCheckedWithOneRequest(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.RequireKey("the-right-key")
		s.PublishModels()
		r, login := NewRegistry(t.TempDir()), Login{Provider: "corp", Protocol: c.Protocol, BaseURL: s.URL, Key: "the-wrong-key"}
		_, err := r.LogIn(t.Context(), none, login)
		wantError(t, err, "refused the key", "Nothing was stored", "!the-wrong-key")

		login.Key = "the-right-key"
		for i, c := range []struct {
			reply scripted.Reply
			doubt string
		}{
			{fine, ""},
			{scripted.Reply{Status: 400, Body: "Invalid model name"}, "does not know the model"},
			{scripted.Reply{Status: 401, Body: "key not allowed to access model"}, "denied access"},
			{scripted.Reply{Status: 401, Body: "Missing scopes: api.model.read"}, "denied access"},
			{scripted.Reply{Status: 402}, "no credit"},
			{scripted.Reply{Status: 503}, "in trouble"},
		} {
			s.Add(c.reply)
			doubt, err := r.LogIn(t.Context(), none, login)
			if err != nil || !strings.Contains(doubt, c.doubt) || (doubt == "") != (c.doubt == "") || len(s.Visits()) != i+2 {
				t.Errorf("%+v: %q, %v after %q", c.reply, doubt, err, s.Visits())
			}
		}
		s.Add(scripted.Reply{Status: 403, Body: "Forbidden"})
		_, err = r.LogIn(t.Context(), none, login)
		wantError(t, err, "denied access", "Nothing was stored")
	})
}

func TestALoginTriesTheModelInSettings(t *testing.T) {
	s := serve(t, fine)
	configured := providers("corp", settings.Provider{Protocol: "gemini", BaseURL: s.URL})
	configured.Model = "corp/large"
	if _, err := NewRegistry(t.TempDir()).LogIn(t.Context(), configured, Login{Provider: "corp", Key: "the-key"}); err != nil || path.Base(s.Visits()[0]) != "large:streamGenerateContent" {
		t.Errorf("got %v after %q", err, s.Visits())
	}
}

func TestALoginAtADeadAddressIsNotStored(t *testing.T) {
	_, err := NewRegistry(t.TempDir()).LogIn(t.Context(), none, Login{Provider: "corp", Protocol: "chat", BaseURL: deadURL(), Key: "the-key"})
	wantError(t, err, "cannot be reached")
}
