package model

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"charm.land/catwalk/pkg/catwalk"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

var none settings.Models

func TestWithNoModelTheErrorHasThreeLines(t *testing.T) {
	t.Setenv("HF_TOKEN", "a key that is there for downloads")
	_, err := NewRegistry(t.TempDir()).Open(t.Context(), none, "")
	if event.CodeOf(err) != event.CodeNoModel || strings.Count(err.Error(), "\n") != 2 {
		t.Errorf("got %v", err)
	}
}

// Opening a hosted model sends nothing.
func TestOneKeyIsEnough(t *testing.T) {
	for variable, want := range map[string]string{
		"ANTHROPIC_API_KEY":  "anthropic https://api.anthropic.com/v1",
		"OPENAI_API_KEY":     "responses https://api.openai.com/v1",
		"GEMINI_API_KEY":     "gemini https://generativelanguage.googleapis.com/v1beta",
		"OPENROUTER_API_KEY": "chat https://openrouter.ai/api/v1",
		"DASHSCOPE_API_KEY":  "chat https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
		"DEEPSEEK_API_KEY":   "chat https://api.deepseek.com/v1",
		"MINIMAX_API_KEY":    "anthropic https://api.minimax.io/anthropic/v1",
	} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, " the-key\n")
			c := mustOpen(t, none, "")
			if got := string(c.Protocol) + " " + c.BaseURL; got != want || c.key.get() != "the-key" {
				t.Errorf("got %s with the key %q", got, c.key.get())
			}
			if c.id != c.builtin.catalog().DefaultLargeModelID || !c.info.Priced || c.info.Window < 200_000 || len(c.info.Levels) == 0 {
				t.Errorf("got %+v", c.info)
			}
			if p := c.prices; p.cached >= p.input || p.written < p.input {
				t.Errorf("the prices are %+v", p)
			}
		})
	}
}

func TestBuiltinsCoverTheCatalog(t *testing.T) {
	for _, entry := range catalog() {
		if variable, keyed := strings.CutPrefix(entry.APIKey, "$"); keyed && builtinNamed(string(entry.ID)).keyVariable != variable {
			t.Errorf("%s with %s is no builtin", entry.ID, variable)
		}
	}
	for _, b := range builtins {
		if url, _ := b.defaults(); b.hosted() && (b.catalog().DefaultLargeModelID == "" || b.name != "azure" && !strings.HasPrefix(url, "https://")) {
			t.Errorf("%s has no default model, or the address %q", b.name, url)
		}
	}
}

func TestAModelThatTheCatalogLacksStillWorks(t *testing.T) {
	s := serve(t, fine)
	s.RequireKey("the-key")
	t.Setenv("ANTHROPIC_API_KEY", "the-key")
	t.Setenv("ANTHROPIC_BASE_URL", strings.TrimSuffix(s.URL, "v1"))
	if reply, _, err := ask(t, mustOpen(t, none, "anthropic/claude-next")); err != nil || reply.Message.Model != "anthropic/claude-next" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAProviderFromSettingsLoadsNoCatalog(t *testing.T) {
	defer func(load func() []catwalk.Provider) { catalog = load }(catalog)
	catalog = nil
	r, s := NewRegistry(t.TempDir()), providers("mine", settings.Provider{BaseURL: serve(t).URL})
	s.Model = "mine/org/m"
	r.Keys(s)
	first, err := r.Open(t.Context(), s, "")
	if again, _ := r.Open(t.Context(), s, ""); err != nil || again != first || first.(*client).id != "org/m" {
		t.Fatalf("got %v, %v and %v", first, err, again)
	}
	s.Providers["mine"] = settings.Provider{BaseURL: serve(t).URL, ContextWindow: 5000}
	if changed, _ := r.Open(t.Context(), s, ""); changed.Info().Window != 5000 {
		t.Errorf("changed settings gave %+v", changed.Info())
	}
}

func TestBadNamesAndSettings(t *testing.T) {
	t.Setenv("TWO_LINES", "a\nb")
	s := settings.Models{Providers: map[string]settings.Provider{
		"nourl": {}, "badurl": {BaseURL: "localhost:8080"}, "unset": {BaseURL: "http://gateway.invalid", APIKeyEnv: "UNSET_KEY"},
		"lines": {BaseURL: "http://gateway.invalid", APIKeyEnv: "TWO_LINES"}, "minus": {BaseURL: "http://gateway.invalid", ContextWindow: -1},
		"failing": {BaseURL: "http://gateway.invalid", APIKeyCommand: "echo locked >&2; exit 3"},
	}}
	for name, want := range map[string]string{
		"gpt-5": "provider/model", "openai/": "provider/model", "nobody/m": `no provider "nobody"`, "openai/gpt-5": "set OPENAI_API_KEY, or run `radian-lsp login openai`",
		"nourl/m": "providers.nourl.baseUrl", "badurl/m": "https:// URL", "unset/m": "set UNSET_KEY", "lines/m": "line break",
		"minus/m": "negative", "failing/m": "apiKeyCommand in config.toml failed: exit status 3 locked", "azure/gpt-5": "AZURE_OPENAI_ENDPOINT",
	} {
		_, err := NewRegistry(filepath.Join(t.TempDir(), "not yet made")).Open(t.Context(), s, name)
		wantError(t, err, want)
	}
}

func TestAChoiceIsRememberedUntilSettingsChange(t *testing.T) {
	home := t.TempDir()
	s := settings.Models{Model: "a/1", Thinking: "low"}
	if err := NewRegistry(home).Remember(s, "b/2"); err != nil {
		t.Fatal(err)
	}
	if err := NewRegistry(home).RememberThinking(s, "high"); err != nil {
		t.Fatal(err)
	}
	r, edited := NewRegistry(home), settings.Models{Model: "c/3", Thinking: "off"}
	got := []string{r.Resolve(s, ""), r.Thinking(s), r.Resolve(s, "a/1"), r.Resolve(edited, ""), r.Thinking(edited)}
	if !slices.Equal(got, []string{"b/2", "high", "a/1", "c/3", "off"}) {
		t.Errorf("got %q", got)
	}
}

func TestALoginIsCheckedStoredAndKeptToItsAddress(t *testing.T) {
	own, other := serve(t, fine, fine), serve(t, fine)
	own.RequireKey("the-right-key")
	r := NewRegistry(t.TempDir())
	login := Login{Provider: "corp", Protocol: "anthropic", BaseURL: own.URL, Key: "the-wrong-key"}
	_, err := r.LogIn(t.Context(), none, login)
	wantError(t, err, "refused the key", "Nothing was stored", "!the-wrong-key")
	if r.Logins() != nil {
		t.Fatal("a refused key was stored")
	}
	login.Key = "\ufeffthe-right-key\r\n"
	if doubt, err := r.LogIn(t.Context(), none, login); err != nil || doubt != "" {
		t.Fatal(doubt, err)
	}
	if info, err := os.Stat(r.logins.Path); err != nil || info.Mode().Perm() != 0o600 || !slices.Contains(r.Keys(none), "the-right-key") {
		t.Errorf("the file is %v (%v), and the keys %q", info.Mode(), err, r.Keys(none))
	}
	for _, s := range []settings.Models{none, providers("corp", settings.Provider{BaseURL: other.URL})} {
		c, err := NewRegistry(r.home).Open(t.Context(), s, "")
		if err == nil {
			_, _, err = ask(t, c)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if key := other.Headers()[0].Get("X-Api-Key"); key != "" {
		t.Errorf("another address got the key %q", key)
	}
	if err := r.LogOut("corp"); err != nil || len(r.Keys(none)) > 0 || event.CodeOf(r.LogOut("corp")) != event.CodeNotFound {
		t.Errorf("logging out gave %v and left %q", err, r.Keys(none))
	}
}

func TestAWellKnownKeyStaysWithItsProvider(t *testing.T) {
	s := serve(t, fine)
	t.Setenv("OPENAI_API_KEY", "sk-for-openai")
	if _, _, err := ask(t, mustOpen(t, providers("openai", settings.Provider{BaseURL: s.URL}), "openai/gpt-5")); err != nil || s.Headers()[0].Get("Authorization") != "" {
		t.Errorf("got %v with %v", err, s.Headers())
	}
}

func TestLoginsFromANewerVersionAreLeftAlone(t *testing.T) {
	r, s := NewRegistry(t.TempDir()), serve(t)
	const newer = `{"version":2,"data":[]}`
	if err := os.WriteFile(r.logins.Path, []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := r.Open(t.Context(), none, "")
	wantError(t, err, "newer version")
	_, err = r.LogIn(t.Context(), none, Login{Provider: "corp", Protocol: "chat", BaseURL: s.URL})
	wantError(t, err, "newer version")
	if string(readFile(t, r.logins.Path)) != newer {
		t.Error("the file was changed")
	}
}

func TestAKeyCommandRunsAgainWhenItsKeyExpires(t *testing.T) {
	server := serve(t, fine)
	server.RequireKey("token-number-2")
	t.Setenv("GROQ_API_KEY", "from-the-environment")
	r := NewRegistry(t.TempDir())
	s := providers("corp", settings.Provider{
		BaseURL: server.URL, APIKeyCommand: `echo >>runs; echo "token-number-$(($(wc -l <runs)))"; echo a note`,
		Headers: map[string]string{"X-Gateway-Auth": "Bearer gateway-secret", "X-Team": "not a secret"},
	})
	c, err := r.Open(t.Context(), s, "corp/m")
	if err != nil {
		t.Fatal(err)
	}
	if _, retries, err := ask(t, c); err != nil || len(retries) != 1 {
		t.Errorf("got %v after %q", err, retries)
	}
	if keys := r.Keys(s); !slices.Equal(keys, []string{"from-the-environment", "gateway-secret", "token-number-1", "token-number-2"}) {
		t.Errorf("the keys are %q", keys)
	}
	if variables := r.KeyVariables(s); !slices.Equal(variables, []string{"GROQ_API_KEY"}) {
		t.Errorf("the variables are %q", variables)
	}
}
