package model

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// The files in testdata/sdk are the requests that the vendors' SDKs make of the
// same conversation; the module in sdkcheck writes them.
func TestRequestsAgreeWithTheSDKs(t *testing.T) {
	t.Setenv("MY_KEY", "test-key")
	script, err := scripted.Parse(readFile(t, "testdata/sdk/script.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for protocol, model := range map[string]string{"chat": "gpt-5", "responses": "gpt-5", "anthropic": "claude-opus-4-7", "gemini": "gemini-3-pro"} {
		var sdk struct {
			Path    string            `json:"path"`
			Headers map[string]string `json:"headers"`
			Body    any               `json:"body"`
		}
		if err := unmarshal(readFile(t, "testdata/sdk", protocol+".json"), &sdk); err != nil {
			t.Fatal(err)
		}
		s := serve(t, script...)
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for name, value := range sdk.Headers {
				if r.Header.Get(name) != value || r.RequestURI != sdk.Path {
					t.Errorf("%s: sent to %s with %v", protocol, r.RequestURI, r.Header)
				}
			}
			forward(s).ServeHTTP(w, r)
		}))
		defer front.Close()
		converse(t, mustOpen(t, providers("p", settings.Provider{Protocol: settings.Protocol(protocol), BaseURL: front.URL + "/v1", APIKeyEnv: "MY_KEY"}), "p/"+model))

		// OpenAI sends no reasoning over chat, so its SDK has no field in which to return it.
		var ours any
		if err := unmarshal([]byte(strings.Replace(last(s), `"reasoning_content":"Two files to read.",`, "", 1)), &ours); err != nil || !reflect.DeepEqual(ours, sdk.Body) {
			t.Errorf("%s (%v):\nours %s\nSDK  %s", protocol, err, marshal(ours), marshal(sdk.Body))
		}
	}
}

func converse(t *testing.T, c *client) {
	r := &Request{
		System: "Be brief.", Thinking: "high", CacheKey: "session-1",
		Tools:    []Tool{{"read", "Read a file.", []byte(`{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`)}},
		Messages: []*Message{{Role: User, Parts: []Part{text("What is this?"), picture}}},
	}
	if c.Protocol == "responses" {
		r.Messages = append([]*Message{Say(User, "Hello."), Say(Assistant, "Hello.")}, r.Messages...)
	}
	reply, err := c.Stream(t.Context(), r, func(Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	step := answered(reply.Message, text("package a"))
	step[2].Parts, step[2].Failed = []Part{text("no such file")}, true
	r.Messages = append(append(r.Messages, step...), Say(User, "Go on."))
	if _, err := c.Stream(t.Context(), r, func(Progress) {}); err != nil {
		t.Fatal(err)
	}
}
