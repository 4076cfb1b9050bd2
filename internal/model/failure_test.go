package model

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

func TestErrorsSayWhatToDo(t *testing.T) {
	t.Setenv("MY_KEY", "sk-very-secret")
	never := map[string]string{"X-Should-Retry": "false"}
	for _, c := range []struct {
		reply scripted.Reply
		want  []string
	}{
		{scripted.Reply{Status: 401, Body: `{"error":{"message":"Bad key sk-very-secret"}}`}, []string{"refused the key", "Check MY_KEY", "!sk-very"}},
		{scripted.Reply{Status: 400, Body: `{"error":{"message":"API key not valid.","details":[{"reason":"API_KEY_INVALID"}]}}`}, []string{"refused the key"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Quota.","code":"insufficient_quota"}}`}, []string{"no credit", "Add credit"}},
		{scripted.Reply{Status: 400, Body: `{"error":{"message":"Your credit balance is too low"}}`}, []string{"no credit"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Your prepayment credits are depleted.","status":"RESOURCE_EXHAUSTED"}}`}, []string{"no credit"}},
		{scripted.Reply{Status: 429, Body: `{"error":"Your team has either used all available credits or reached its monthly spending limit."}`}, []string{"no credit"}},
		{scripted.Reply{Status: 400, Body: `{"error":{"message":"You have reached your specified API usage limits."}}`}, []string{"raise the spending limit"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"None left.","code":"credit_balance_exhausted"}}`}, []string{"no credit"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Capped.","code":"project_spend_limit_exceeded"}}`}, []string{"raise the spending limit"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Capped.","code":"organization_usage_limit_exceeded"}}`}, []string{"raise the spending limit"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Request too large for m on tokens per min (TPM): Limit 30000, Requested 30601.","code":"rate_limit_exceeded"}}`}, []string{"No wait will help", "/compact"}},
		{scripted.Reply{Status: 429, Body: `[{"error":{"message":"Quota exceeded for metric: free_tier_requests, limit: 0, model: m","details":[{"retryDelay":"0.001s"}]}}]`}, []string{"(HTTP 429): Quota exceeded", "turn on billing"}},
		{scripted.Reply{Status: 429, Body: `{"error":{"message":"Quota.","details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]}}`}, []string{"no quota left"}},
		{scripted.Reply{Status: 403, Body: `{"error":{"message":"Stopped.","code":"misalignment_policy_violation"}}`, Headers: map[string]string{"X-Should-Retry": "true"}}, []string{"safety policy", "!MY_KEY"}},
		{scripted.Reply{Error: &scripted.Failure{Type: "invalid_prompt", Message: "Flagged as potentially violating our usage policy. Please try again with a different prompt."}}, []string{"not sent again"}},
		{scripted.Reply{Status: 400, Body: `{"error":{"message":"Function tools with reasoning_effort are not supported for m. To use function tools, use /v1/responses."}}`}, []string{`providers.chat.protocol in config.toml to "responses"`}},
		{scripted.Reply{Status: 401, Body: `{"error":{"type":"ModelError","message":"Model m is not supported"}}`}, []string{"does not know the model"}},
		{scripted.Reply{Status: 404, Body: `{"error":{"code":"DeploymentNotFound","message":"The API deployment for this resource does not exist."}}`}, []string{"does not know the model"}},
		{scripted.Reply{Status: 403, Body: `{"detail":"Authorization failed"}`}, []string{"denied access", "Check MY_KEY"}},
		{scripted.Reply{Status: 404, Body: `{"type":"error","error":{"type":"not_found_error","message":"model: m"}}`}, []string{"does not know the model", "/model chat"}},
		{scripted.Reply{Status: 429, Body: `{"error":"Daily limit"}`, Headers: map[string]string{"Retry-After": "7200"}}, []string{"rate", ": Daily limit.", "2h0m0s"}},
		{scripted.Reply{Status: 500, Body: `{"error":{"message":"tools param requires --jinja flag"}}`}, []string{"cannot call tools", "--jinja"}},
		{scripted.Reply{Status: 503, Body: "<html>\x1b[31mdown", Headers: never}, []string{"HTTP 503", "web page", "!<html"}},
		{scripted.Reply{Status: 400, Body: `{"detail":"odd\u001b[2J\nthing"}`}, []string{"odd [2J thing", "/model"}},
		{scripted.Reply{Status: 200, Body: "<!doctype html>"}, []string{"not an event stream", "baseUrl"}},
		{scripted.Reply{Status: 200, Body: `{"error":{"code":402,"message":"Pay up"}}`}, []string{"no credit", "Pay up"}},
	} {
		_, retries, err := ask(t, connect(t, serve(t, c.reply), "chat", settings.Provider{APIKeyEnv: "MY_KEY"}))
		wantError(t, err, c.want...)
		if retries != nil {
			t.Errorf("retried %q", retries)
		}
	}
}

func TestWhichStatusesAreRetried(t *testing.T) {
	for status, want := range map[int]bool{400: false, 403: false, 422: false, 408: true, 409: true, 429: true, 500: true, 529: true} {
		for _, verdict := range []string{"", "true"} {
			s := serve(t, scripted.Reply{Status: status, Headers: map[string]string{"Retry-After-Ms": "1", "X-Should-Retry": verdict}}, fine)
			if _, _, err := ask(t, connect(t, s, "chat", settings.Provider{})); (err == nil) != (want || verdict == "true") {
				t.Errorf("%d with x-should-retry %q: %v", status, verdict, err)
			}
		}
	}
}

func TestOverflowAndUnboundReasoningAreFaults(t *testing.T) {
	eachProtocol(t, settings.Provider{Retries: new(0)}, func(t *testing.T, s *scripted.Server, c *client) {
		for message, want := range map[string]error{
			"Your input exceeds the context window of this model":                               ErrOverflow,
			"This model's Maximum Context Length is 8192 tokens":                                ErrOverflow,
			"prompt is too long: 213462 tokens > 200000 maximum":                                ErrOverflow,
			"The input token count (1196265) exceeds the maximum number of tokens allowed (10)": ErrOverflow,
			"Range of input length should be [1, 129024]":                                       ErrOverflow,
			"the request exceeds the available context size, try increasing it":                 ErrOverflow,
			"This thinking block is bound to a different conversation":                          ErrUnbound,
			"`thinking` blocks in the latest assistant message cannot be modified":              ErrUnbound,
			"Item 'fc_1' was provided without its required 'reasoning' item":                    ErrUnbound,
			"Rate limit reached: please reduce the length of the messages":                      nil,
		} {
			failure := scripted.Failure{Type: "invalid_request_error", Message: message}
			s.Add(scripted.Reply{Status: 400, Body: string(marshal(object{"error": failure}))}, scripted.Reply{Error: &failure})
			for range 2 {
				_, _, err := ask(t, c)
				if fault, ok := errors.AsType[Fault](err); err == nil || ok != (want != nil) || ok && !errors.Is(fault, want) {
					t.Errorf("%s: got %v", message, err)
				}
			}
		}
	})
	s := serve(t, scripted.Reply{Finish: "model_context_window_exceeded"})
	if _, _, err := ask(t, connect(t, s, "anthropic", settings.Provider{})); !errors.Is(err, ErrOverflow) {
		t.Errorf("the stop reason gave %v", err)
	}
}

func TestC04AWrongBaseURLIsShown(t *testing.T) {
	s := serve(t)
	address := strings.Replace(s.URL, "//", "//me:hunter2@", 1) + "/chat/completions"
	_, _, err := ask(t, mustOpen(t, providers("mine", settings.Provider{BaseURL: address}), "mine/m"))
	wantError(t, err, "/v1/chat/completions/chat/completions", "providers.mine.baseUrl", "!hunter2")
}

// deadURL is the address of a server of ours that has stopped.
func deadURL() string {
	s := scripted.Start()
	s.Close()
	return s.URL
}

func TestAnUnreachableServerIsRetriedOnlyIfItOnceAnswered(t *testing.T) {
	s := serve(t, fine)
	c := connect(t, s, "chat", oneRetry)
	if _, _, err := ask(t, c); err != nil {
		t.Fatal(err)
	}
	s.Close()
	if _, retries, err := ask(t, c); err == nil || len(retries) != 1 {
		t.Errorf("got %v after %q", err, retries)
	}
	_, retries, err := ask(t, connect(t, s, "chat", oneRetry))
	wantError(t, err, "cannot be reached", s.URL, "baseUrl")
	if retries != nil {
		t.Errorf("retried %q", retries)
	}
}

func TestAKeyNeverFollowsARedirect(t *testing.T) {
	elsewhere := serve(t, fine)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, strings.TrimSuffix(elsewhere.URL, "/v1")+r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer front.Close()
	t.Setenv("MY_KEY", "sk-very-secret")
	for protocol := range protocols {
		_, _, err := ask(t, mustOpen(t, providers("p", settings.Provider{Protocol: protocol, BaseURL: front.URL + "/v1", APIKeyEnv: "MY_KEY"}), "p/m"))
		wantError(t, err, "redirects to "+elsewhere.URL)
		_, err = NewRegistry(t.TempDir()).LogIn(t.Context(), none, Login{Provider: "p", Protocol: protocol, BaseURL: front.URL + "/v1", Key: "sk-very-secret"})
		wantError(t, err, "redirects to "+elsewhere.URL)
	}
	if len(elsewhere.Visits()) > 0 {
		t.Error("the redirect was followed")
	}
}

func forward(s *scripted.Server) http.Handler {
	target, _ := url.Parse(strings.TrimSuffix(s.URL, "/v1"))
	return httputil.NewSingleHostReverseProxy(target)
}

func TestCAFileAndHeaders(t *testing.T) {
	s := serve(t, scripted.Reply{Say: "fine", Repeat: true})
	front := httptest.NewUnstartedServer(forward(s))
	front.EnableHTTP2, front.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	p := settings.Provider{BaseURL: front.URL + "/v1", Headers: map[string]string{"x-team": "blue"}}
	_, _, err := ask(t, mustOpen(t, providers("corp", p), "corp/m"))
	wantError(t, err, "certificate", "providers.corp.caFile")

	r := NewRegistry(t.TempDir())
	p.CAFile = "root.pem"
	_, err = r.Open(t.Context(), providers("corp", p), "corp/m")
	wantError(t, err, "cannot read providers.corp.caFile")
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	for name, text := range map[string]string{
		"plain.pem": certificate, "bom.pem": "\ufeff" + certificate, "crlf.pem": strings.ReplaceAll(certificate, "\n", "\r\n"),
		"titled.pem": "Company root\n\n" + certificate, "der.cer": string(front.Certificate().Raw),
	} {
		p.CAFile = name
		if err := os.WriteFile(filepath.Join(r.home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := r.Open(t.Context(), providers("corp", p), "corp/m")
		if name == "der.cer" {
			wantError(t, err, "PEM")
			continue
		} else if err == nil {
			_, _, err = ask(t, c)
		}
		if err != nil || s.Headers()[0].Get("X-Team") != "blue" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestProxyTrouble(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
	defer proxy.Close()
	for address, want := range map[string]string{proxy.URL: "407", deadURL(): "refused"} {
		c := mustOpen(t, providers("corp", settings.Provider{BaseURL: strings.Replace(proxy.URL, "http", "https", 1)}), "corp/m")
		through, _ := url.Parse(address)
		c.http.Transport.(*http.Transport).Proxy = http.ProxyURL(through)
		_, _, err := ask(t, c)
		wantError(t, err, "through the proxy", "HTTPS_PROXY", want)
	}
}
