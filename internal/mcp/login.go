package mcp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

const loginTimeout = 5 * time.Minute

// Login signs in to a server by OAuth, and restarts it. It calls show with the
// address that the user must open, and then waits for their browser.
func (p *Pool) Login(ctx context.Context, name string, show func(address string)) error {
	e, err := p.webEndpoint(name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("no answer came from the browser within %s", loginTimeout))
	defer cancel()
	if err := authorize(ctx, e, loginFor(p.options, e.URL), show); err != nil {
		return fmt.Errorf("cannot log in to %s: %s", name, e.mask.Hide(err.Error()))
	}
	return p.Restart(ctx, name)
}

// Logout forgets the login to a server, and drops the connection that used it.
func (p *Pool) Logout(ctx context.Context, name string) error {
	e, err := p.webEndpoint(name)
	if err != nil {
		return err
	}
	if err := os.Remove(loginFor(p.options, e.URL).file.Path); errors.Is(err, fs.ErrNotExist) {
		return event.Errorf(event.CodeNotFound, "there is no login to %s", name)
	} else if err != nil {
		return err
	}
	_ = p.Restart(ctx, name) // it is expected to fail now
	return nil
}

func (p *Pool) webEndpoint(name string) (endpoint, error) {
	s, err := p.find(name)
	if err != nil {
		return endpoint{}, err
	}
	if s.spec.URL == "" {
		return endpoint{}, event.Errorf(event.CodeUsage, "%s is a local program and has no login; give it its key in env", name)
	}
	return s.spec.resolve(p.options)
}

func authorize(ctx context.Context, e endpoint, login login, show func(string)) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", e.OAuth.CallbackPort))
	if err != nil {
		return err
	}
	defer listener.Close()
	config := clientConfig(e, "http://"+listener.Addr().String()+"/callback")
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		return awaitBrowser(ctx, listener, args.URL, show)
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		return oauth2.StaticTokenSource(token), login.file.Update(func(g *grant) error {
			*g = grant{ClientID: client.ClientID, ClientSecret: client.ClientSecret, TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle}
			g.take(token)
			return nil
		})
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	// The refusal of a request with no token names the authority to turn to.
	probe, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"ping"}`))
	if err != nil {
		return err
	}
	probe.Header.Set("Content-Type", "application/json")
	probe.Header.Set("Accept", "application/json, text/event-stream")
	challenge, err := http.DefaultTransport.RoundTrip(probe)
	if err != nil {
		return err
	}
	challenge.Body.Close()
	return handler.Authorize(ctx, probe, &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge.Header, Body: http.NoBody})
}

func clientConfig(e endpoint, callback string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{RedirectURL: callback, RequestRefreshToken: true, AcceptUnadvertisedIss: true}
	if e.OAuth.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "radian-lsp", RedirectURIs: []string{callback}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: e.OAuth.ClientID}
	if e.OAuth.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: e.OAuth.ClientSecret}
	}
	return config
}

// awaitBrowser shows the address, and serves the page that the browser returns to.
func awaitBrowser(ctx context.Context, listener net.Listener, address string, show func(string)) (*auth.AuthorizationResult, error) {
	start, err := url.Parse(address)
	if err != nil || start.Scheme != "https" && start.Scheme != "http" {
		return nil, fmt.Errorf("its authority's page %q is not a web address", address)
	}
	answers := make(chan url.Values, 1)
	callback := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != start.Query().Get("state") {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintln(w, "You can close this page and return to radian.")
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go callback.Serve(listener) //nolint:errcheck // it ends by Shutdown
	defer func() {
		ctx, cancel := context.WithTimeout(ctx, farewell)
		defer cancel()
		_ = callback.Shutdown(ctx) // a browser's spare connection need not be waited for
	}()
	show(address)
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("it was refused: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}
