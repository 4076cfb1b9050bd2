package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A server is a program that serves models on the user's own machines.
type server int

const (
	noServer server = iota
	// anyServer is one that has yet to say which it is.
	anyServer
	ollama
	llamaCpp
	lmStudio
	vLLM
)

// smallestWindow leaves room for a file or two beside the system text, the
// tools and an answer.
const smallestWindow = 8192

// askLimit bounds a question that needs no model to be loaded.
const askLimit = 30 * time.Second

// A served model is an entry of GET /models.
type served struct {
	ID     string `json:"id"`
	Name   string `json:"name"` // Gemini's, in place of an id
	Owner  string `json:"owned_by"`
	Window int    `json:"max_model_len"`
}

func (l *link) served(ctx context.Context) ([]served, error) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	var list struct {
		Data   []served `json:"data"`
		Models []served `json:"models"`
	}
	err := l.fetch(ctx, l.BaseURL+"/models", nil, &list)
	if list.Data == nil {
		list.Data = list.Models
	}
	for i, m := range list.Data {
		list.Data[i].ID = plain(cmp.Or(m.ID, strings.TrimPrefix(m.Name, "models/")))
	}
	return list.Data, err
}

// inspect asks a server what it has loaded. Only one that cannot be reached, or
// that says the model is missing or too small, is an error: a gateway may pass on
// nothing but requests for answers.
func (l *link) inspect(ctx context.Context, id string) (traits, error) {
	limited, cancel := context.WithTimeout(ctx, l.idleLimit())
	defer cancel()
	models, err := l.served(limited)
	for loading(err) && limited.Err() == nil {
		time.Sleep(250 * time.Millisecond)
		models, err = l.served(limited)
	}
	if f, ok := errors.AsType[*failure](err); ok {
		if f.status == 0 && f.cause != wrongAddress || f.cause == badKey {
			return traits{}, err
		}
		return traits{id: id}, nil
	}
	m, err := l.pick(models, id)
	if err != nil {
		return traits{}, err
	}
	t := traits{id: m.ID, window: m.Window}
	if err := l.learn(limited, &t); err != nil {
		return t, err
	}
	if t.window > 0 && t.window < smallestWindow {
		return t, event.Errorf(event.CodeSettings, "%s/%s is loaded with a window of %d tokens, and work needs at least %d. %s",
			l.name, t.id, t.window, smallestWindow, l.widen(t.id))
	}
	return t, ctx.Err()
}

// loading is llama.cpp's answer until its model is ready.
func loading(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status == http.StatusServiceUnavailable && holds(strings.ToLower(f.message), "loading")
}

// owners give away which server has listed a model.
var owners = map[string]server{"library": ollama, "llamacpp": llamaCpp, "organization_owner": lmStudio, "vllm": vLLM}

// pick finds the model in the server's list, and from the list learns which server it is.
func (l *link) pick(models []served, id string) (served, error) {
	var names []string
	for _, m := range models {
		names = append(names, m.ID)
		if l.server == anyServer {
			l.server = cmp.Or(owners[m.Owner], anyServer)
		}
	}
	if l.server == anyServer && l.base.Port() == "11434" {
		l.server = ollama // It lists a model from a hub under its publisher.
	}
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, id) || strings.EqualFold(name, id+":latest") })
	switch {
	case i >= 0:
		return models[i], nil
	case len(models) == 1 && (id == soleModel || l.server == llamaCpp): // It answers to any name.
		return models[0], nil
	case id != soleModel && l.server != ollama && l.server != vLLM:
		return served{ID: id}, nil
	}
	problem := fmt.Sprintf("%s has no model %s", l.name, id)
	if id == soleModel {
		problem = fmt.Sprintf("%s has %d models, so name one as %[1]s/MODEL", l.name, len(models))
	} else if l.server == ollama {
		problem += "; `ollama pull " + id + "` gets it"
	}
	if len(names) > 0 {
		problem += ". It has: " + plain(strings.Join(names, ", "))
	}
	return served{}, event.Errorf(event.CodeNotFound, "%s", problem)
}

// learn fills in what the server's own API tells.
func (l *link) learn(ctx context.Context, t *traits) (err error) {
	root := strings.TrimSuffix(l.BaseURL, "/v1")
	switch l.server {
	case ollama:
		err = l.learnOllama(ctx, root, t)
	case llamaCpp:
		err = l.learnLlamaCpp(ctx, root, t)
	case lmStudio:
		err = l.learnLMStudio(ctx, root, t)
	}
	if f, ok := errors.AsType[*failure](err); ok && f.cause == wrongAddress {
		return nil // An older version, which does not tell.
	}
	return err
}

// learnOllama loads the model, since only a loaded one has a window.
func (l *link) learnOllama(ctx context.Context, root string, t *traits) error {
	var shown struct {
		Capabilities []string `json:"capabilities"`
	}
	if err := l.fetch(ctx, root+"/api/show", object{"model": t.id}, &shown); err != nil {
		return err
	}
	if shown.Capabilities != nil {
		t.blind = !slices.Contains(shown.Capabilities, "vision")
		if !slices.Contains(shown.Capabilities, "thinking") {
			t.levels = []string{off}
		}
	}
	if err := l.fetch(ctx, root+"/api/generate", object{"model": t.id, "stream": false}, new(any)); err != nil {
		return err
	}
	var running struct {
		Models []struct {
			Name   string `json:"name"`
			Window int    `json:"context_length"`
		} `json:"models"`
	}
	err := l.fetch(ctx, root+"/api/ps", nil, &running)
	for _, m := range running.Models {
		if m.Name == t.id {
			t.window = m.Window
		}
	}
	return err
}

func (l *link) learnLlamaCpp(ctx context.Context, root string, t *traits) error {
	var props struct {
		Defaults struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities map[string]bool `json:"modalities"`
	}
	err := l.fetch(ctx, root+"/props?model="+url.QueryEscape(t.id), nil, &props)
	t.window, t.blind = props.Defaults.Window, props.Modalities != nil && !props.Modalities["vision"]
	return err
}

func (l *link) learnLMStudio(ctx context.Context, root string, t *traits) error {
	var m struct {
		Type   string `json:"type"`
		State  string `json:"state"`
		Window int    `json:"loaded_context_length"`
	}
	ask := func() error { return l.fetch(ctx, root+"/api/v0/models/"+t.id, nil, &m) }
	err := ask()
	if err == nil && m.State == "not-loaded" {
		if err = l.fetch(ctx, root+"/api/v1/models/load", object{"model": t.id}, new(any)); err == nil {
			err = ask()
		}
	}
	t.window, t.blind = m.Window, m.Type == "llm"
	return err
}

// widen says how to get a larger window.
func (l *link) widen(id string) string {
	switch l.server {
	case ollama:
		return "Ollama would cut the prompt without saying so. Restart it with `OLLAMA_CONTEXT_LENGTH=32768 ollama serve`, or raise the context length in its app."
	case llamaCpp:
		return "Restart llama-server with `-c 32768`."
	case lmStudio:
		return "Unload it, then run `lms load " + id + " --context-length 32768`."
	}
	return "Restart the server with a larger one; vLLM takes `--max-model-len 32768`."
}
