package mcp

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

var errLogin = errors.New("the server needs a login")

func webTransport(e endpoint, options Options) sdk.Transport {
	client := &http.Client{Transport: bounder{&authorizer{headers: e.Headers, login: loginFor(options, e.URL), url: e.URL}}}
	if strings.EqualFold(e.Type, "sse") || e.Type == "" && strings.HasSuffix(e.URL, "/sse") {
		return &sdk.SSEClientTransport{Endpoint: e.URL, HTTPClient: client, MaxEventSize: maxMessage}
	}
	return &sdk.StreamableClientTransport{Endpoint: e.URL, HTTPClient: client, MaxEventSize: maxMessage}
}

// A bounder limits the bodies that the SDK reads whole, which is all but a good stream of events.
type bounder struct{ http.RoundTripper }

func (b bounder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); kind != "text/event-stream" || response.StatusCode/100 != 2 {
		response.Body = boundedBody{http.MaxBytesReader(nil, response.Body, maxMessage)}
	}
	return response, nil
}

type boundedBody struct{ io.ReadCloser }

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		err = tooLarge()
	}
	return n, err
}

// An authorizer adds a server's headers and token to each request, and so must
// not let a redirect carry one to an address that the user did not configure.
type authorizer struct {
	url     string
	headers map[string]string
	login   login
}

func (a *authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if !sameOrigin(a.url, request.URL) {
		return nil, fmt.Errorf("the server points to %s://%s; set that as its url if you trust it", request.URL.Scheme, request.URL.Host)
	}
	request = request.Clone(request.Context())
	for name, value := range a.headers {
		request.Header.Set(name, value)
	}
	if request.Header.Get("Authorization") != "" {
		return http.DefaultTransport.RoundTrip(request)
	}
	return a.withToken(request, "")
}

// withToken tries again if a token that was rejected can be renewed.
func (a *authorizer) withToken(request *http.Request, rejected string) (*http.Response, error) {
	token, err := a.login.token(request.Context(), rejected)
	if err != nil {
		return nil, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	response.Body.Close()
	if token == "" || rejected != "" {
		return nil, errLogin
	}
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return a.withToken(request, token)
}

func sameOrigin(configured string, address *url.URL) bool {
	origin, err := url.Parse(configured)
	return err == nil && origin.Scheme == address.Scheme && strings.EqualFold(origin.Host, address.Host)
}
