package model

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// localServer answers each path with its documents in turn, and then with the last.
func localServer(t *testing.T, documents map[string][]string) string {
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		answers := documents[r.URL.Path]
		if answers == nil {
			http.NotFound(w, r)
			return
		}
		if strings.Contains(answers[0], `"code":503`) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, answers[0])
		documents[r.URL.Path] = answers[min(1, len(answers)-1):]
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// The documents of each server, with the model "m" loaded at a window.
func localDocuments(provider string, window int) map[string][]string {
	sized := func(format string) string { return fmt.Sprintf(format, window) }
	return map[string]map[string][]string{
		"ollama": {
			"/v1/models":    {`{"data":[{"id":"m:latest","owned_by":"library"},{"id":"other:7b","owned_by":"library"}]}`},
			"/api/show":     {`{"capabilities":["completion","tools"]}`},
			"/api/generate": {`{"done":true}`},
			"/api/ps":       {sized(`{"models":[{"name":"m:latest","context_length":%d},{"name":"other:7b","context_length":99}]}`)},
		},
		"llamacpp": {
			"/v1/models": {`{"error":{"code":503,"message":"Loading model"}}`, `{"data":[{"id":"file.gguf","owned_by":"llamacpp"}]}`},
			"/props":     {sized(`{"default_generation_settings":{"n_ctx":%d},"modalities":{"vision":false}}`)},
		},
		"lmstudio": {
			"/v1/models":          {`{"data":[{"id":"m","owned_by":"organization_owner"}]}`},
			"/api/v0/models/m":    {`{"type":"llm","state":"not-loaded","max_context_length":262144}`, sized(`{"type":"llm","state":"loaded","loaded_context_length":%d}`)},
			"/api/v1/models/load": {`{"status":"loaded"}`},
		},
		"vllm": {"/v1/models": {sized(`{"data":[{"id":"m","owned_by":"vllm","max_model_len":%d}]}`)}},
	}[provider]
}

func TestTheWindowIsLearntFromALocalServer(t *testing.T) {
	for provider, fix := range map[string]string{
		"ollama": "OLLAMA_CONTEXT_LENGTH=32768", "llamacpp": "-c 32768", "lmstudio": "lms load m --context-length 32768", "vllm": "--max-model-len",
	} {
		t.Run(provider, func(t *testing.T) {
			p := settings.Provider{BaseURL: localServer(t, localDocuments(provider, 40000)), ContextWindow: 1_000_000}
			if c := mustOpen(t, providers(provider, p), provider+"/m"); c.info.Window != 40000 || c.blind == (provider == "vllm") {
				t.Errorf("got %+v and %+v", c.info, c.traits)
			}
			offers, unlisted := NewRegistry(t.TempDir()).Offers(t.Context(), providers(provider, p), provider)
			if unlisted != nil || len(offers) == 0 || !strings.HasPrefix(offers[0].Name, provider+"/") {
				t.Errorf("it offers %v (%v)", offers, unlisted)
			}
			// With only its address, the server is known by its list of models.
			t.Setenv("RADIAN_BASE_URL", localServer(t, localDocuments(provider, 4096)))
			_, err := NewRegistry(t.TempDir()).Open(t.Context(), none, "m")
			wantError(t, err, "4096 tokens", fix)
		})
	}
}

func TestOllamaByName(t *testing.T) {
	t.Setenv("OLLAMA_HOST", strings.TrimSuffix(strings.TrimPrefix(localServer(t, localDocuments("ollama", 40000)), "http://"), "/v1"))
	r := NewRegistry(t.TempDir())
	_, err := r.Open(t.Context(), none, "ollama/absent")
	wantError(t, err, "ollama pull absent", "m:latest, other:7b")
	_, err = r.Open(t.Context(), none, "ollama")
	wantError(t, err, "name one as ollama/MODEL", "m:latest, other:7b")
	if r.Known("ollama") != nil {
		t.Error("models are known before the server was asked for them")
	}
	if _, err := r.Offers(t.Context(), none, "ollama"); err != nil {
		t.Fatal(err)
	}
	wantText(t, fmt.Sprint(r.Known("ollama")), "ollama/m:latest", "ollama/other:7b")

	t.Setenv("OLLAMA_HOST", deadURL())
	_, err = r.Open(t.Context(), none, "ollama/m")
	wantError(t, err, "ollama serve", "OLLAMA_HOST")
}

func TestAnAddressIsAllThatALocalServerNeeds(t *testing.T) {
	s := serve(t, fine)
	s.RequireKey("the-key")
	t.Setenv("RADIAN_BASE_URL", s.URL+"/")
	t.Setenv("RADIAN_API_KEY", "the-key")
	if reply, _, err := ask(t, mustOpen(t, none, "")); err != nil || reply.Message.Model != "local/default" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	wantText(t, last(s), `"model":"scripted"`)
}
