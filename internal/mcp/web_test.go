package mcp

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func webFixture() http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return newFixture("web") }, nil)
}

// listen starts a server that is closed after the pools that use it.
func listen(t *testing.T, handler http.Handler) *httptest.Server {
	site := httptest.NewServer(handler)
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site
}

func TestHeadersStayWithTheirServer(t *testing.T) {
	var strayed atomic.Bool
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	inner := webFixture()
	site := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case r.Header.Get("X-Key") == "k":
			inner.ServeHTTP(w, r)
		}
	}))
	headers := map[string]string{"X-Key": "${UNSET_KEY:-k}"}
	r := newRig(t, servers{"a": {URL: site.URL, Headers: headers}, "b": {URL: site.URL + "/moved", Headers: headers}})
	holds(t, r.call("mcp__a__echo", `{"x":1}`), `{"x":1}`)
	holds(t, r.Status()[1], "failed", "points to "+other.URL)
	if strayed.Load() {
		t.Error("the redirect was followed")
	}
}

func TestAServerThatForgetsItsSessions(t *testing.T) {
	var current atomic.Value
	current.Store(webFixture())
	site := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().(http.Handler).ServeHTTP(w, r) }))
	r := newRig(t, servers{"s": {URL: site.URL}})
	current.Store(webFixture())
	holds(t, r.call("mcp__s__echo", `{"x":1}`), `{"x":1}`)
}

// An authority is an OAuth server in front of an MCP server. Each token that it
// issues voids the one before.
type authority struct {
	mu        sync.Mutex
	challenge string
	issued    int
	revoked   bool
}

func (a *authority) routes() http.Handler {
	routes, inner := http.NewServeMux(), webFixture()
	answer := func(pattern string, body func(w http.ResponseWriter, r *http.Request) string) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			a.mu.Lock()
			defer a.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.ReplaceAll(body(w, r), "SITE", "http://"+r.Host))
		})
	}
	answer("/.well-known/oauth-protected-resource/mcp", func(http.ResponseWriter, *http.Request) string {
		return `{"resource":"SITE/mcp","authorization_servers":["SITE"]}`
	})
	answer("/.well-known/oauth-authorization-server", func(http.ResponseWriter, *http.Request) string {
		return `{"issuer":"SITE","authorization_endpoint":"SITE/consent","token_endpoint":"SITE/grant","registration_endpoint":"SITE/enrol",` +
			`"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`
	})
	answer("/enrol", func(w http.ResponseWriter, _ *http.Request) string {
		w.WriteHeader(http.StatusCreated)
		return `{"client_id":"client","token_endpoint_auth_method":"none"}`
	})
	answer("/consent", func(w http.ResponseWriter, r *http.Request) string {
		a.challenge = r.FormValue("code_challenge")
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
		return ""
	})
	answer("/grant", func(w http.ResponseWriter, r *http.Request) string {
		proof := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		if base64.RawURLEncoding.EncodeToString(proof[:]) != a.challenge && r.FormValue("refresh_token") != fmt.Sprint("renew-", a.issued) {
			w.WriteHeader(http.StatusBadRequest)
			return `{"error":"invalid_grant"}`
		}
		a.issued, a.revoked = a.issued+1, false
		return fmt.Sprintf(`{"access_token":"access-%d","refresh_token":"renew-%[1]d","token_type":"Bearer","expires_in":3600}`, a.issued)
	})
	routes.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		valid := !a.revoked && r.Header.Get("Authorization") == fmt.Sprint("Bearer access-", a.issued)
		a.mu.Unlock()
		if valid {
			inner.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	return routes
}

func TestLogin(t *testing.T) {
	var a authority
	site := listen(t, a.routes())
	r := newRig(t, servers{"s": {URL: site.URL + "/mcp"}})
	holds(t, r.Status(), "failed", "run /mcp login s")

	err := r.Login(t.Context(), "s", func(address string) {
		page, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		page.Body.Close()
	})
	if err != nil {
		t.Fatal(err)
	}
	holds(t, r.call("mcp__s__echo", `{"x":1}`), `{"x":1}`)
	if info, err := os.Stat(loginFor(r.options, site.URL+"/mcp").file.Path); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("the stored login: %v, %v", info, err)
	}

	a.mu.Lock()
	a.revoked = true
	a.mu.Unlock()
	holds(t, r.call("mcp__s__echo", `{"renewed":1}`), `{"renewed":1}`)

	// Another process finds the renewed login.
	later := NewPool(r.options)
	defer later.Close()
	later.Configure(Specs("", servers{"renamed": {URL: site.URL + "/mcp"}}))
	later.Wait(t.Context(), patience)
	holds(t, later.Status(), "ready")

	if err := r.Logout(t.Context(), "s"); err != nil {
		t.Fatal(err)
	}
	holds(t, r.call("mcp__s__echo", "{}"), "run /mcp login s")
}

func TestALoginOfTheFirstFormatOpens(t *testing.T) {
	stored, err := loginFor(Options{Home: "../../testdata/formats/mcp-login-1"}, "https://mcp.example/mcp").file.Read()
	holds(t, fmt.Sprintf("%+v %v", stored, err), "{ClientID:made-up-client ClientSecret:made-up-secret TokenURL:https://mcp.example/token AuthStyle:1 "+
		"AccessToken:made-up-access RefreshToken:made-up-refresh Expiry:2027-01-02 03:04:05 +0000 UTC} <nil>")
}
