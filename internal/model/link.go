package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A link is the connection to one provider.
type link struct {
	endpoint
	base     *url.URL
	protocol protocol
	key      *key
	http     *http.Client
}

func newLink(e endpoint, k *key) (*link, error) {
	base, err := url.Parse(e.BaseURL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.RawQuery != "" {
		return nil, event.Errorf(event.CodeSettings, "%s must be an http:// or https:// URL with no query, such as http://127.0.0.1:8080/v1", e.urlSource)
	}
	roots, err := e.roots()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		OnProxyConnectResponse: checkTunnel,
		DialContext:            (&net.Dialer{Timeout: 20 * time.Second}).DialContext,
		TLSClientConfig:        &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout:    20 * time.Second,
		ForceAttemptHTTP2:      true,
		// Without pings a retry would wait on the same dead connection.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		IdleConnTimeout:     5 * time.Minute,
		MaxIdleConnsPerHost: 8,
		WriteBufferSize:     32 << 10,
		ReadBufferSize:      32 << 10,
		// A compressor on the way would hold deltas back.
		DisableCompression: true,
	}
	return &link{e, base, protocols[e.Protocol], k, &http.Client{Transport: transport, CheckRedirect: checkRedirect}}, nil
}

// roots is nil for the system's own.
func (e *endpoint) roots() (*x509.CertPool, error) {
	if e.CAFile == "" {
		return nil, nil
	}
	pem, err := store.ReadText(e.CAFile)
	if err != nil {
		return nil, event.Errorf(event.CodeSettings, "cannot read %s: %v", e.setting("caFile"), err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, event.Errorf(event.CodeSettings, "%s, which is %s, holds no certificate in PEM form", e.setting("caFile"), e.CAFile)
	}
	return roots, nil
}

func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return &failure{cause: badProxy, message: "it answered " + response.Status}
	}
	return nil
}

// checkRedirect keeps the key and the conversation at the address that the user chose.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if !sameOrigin(next.URL.String(), via[0].URL.String()) || next.Method != via[0].Method || len(via) > 5 {
		return &failure{cause: wrongAddress, url: via[0].URL.Redacted(), message: "it redirects to " + next.URL.Redacted() + ", where we do not follow"}
	}
	return nil
}

func sameOrigin(a, b string) bool {
	u, err := url.Parse(a)
	if err != nil {
		return false
	}
	v, err := url.Parse(b)
	return err == nil && u.Scheme == v.Scheme && strings.EqualFold(u.Host, v.Host)
}

// send makes one signed request. Its errors are failures.
func (l *link) send(ctx context.Context, method, url string, b *body) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, &failure{cause: wrongAddress, message: err.Error()}
	}
	if b != nil {
		request.Body, _ = b.reader()
		request.GetBody, request.ContentLength = b.reader, b.size
		request.Header.Set("Content-Type", "application/json")
	}
	request.Header.Set("User-Agent", "radian-lsp")
	key := l.key.get()
	l.protocol.sign(request.Header, key)
	if key != "" && l.azure() {
		request.Header.Set("Api-Key", key)
	}
	for name, value := range l.Headers {
		request.Header.Set(name, value)
	}
	response, err := l.http.Do(request)
	if err != nil {
		return nil, unsent(err)
	}
	return response, nil
}

// fetch reads a JSON document. With a question, it posts that.
func (l *link) fetch(ctx context.Context, url string, question object, into any) error {
	method, b := http.MethodGet, (*body)(nil)
	if question != nil {
		method, b = http.MethodPost, &body{}
		b.write(marshal(question))
	}
	response, err := l.send(ctx, method, url, b)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return rejection(response, response.Body)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return unsent(err)
	}
	if unmarshal(text, into) != nil {
		return &failure{cause: wrongAddress, url: response.Request.URL.Redacted(), message: "the answer is not the JSON that was expected"}
	}
	return nil
}

// address is the base URL as it may be shown.
func (l *link) address() string { return l.base.Redacted() }

func (l *link) azure() bool {
	return l.name == "azure" || strings.HasSuffix(l.base.Hostname(), ".azure.com")
}

// openAI is true at OpenAI's own addresses, such as eu.api.openai.com, and at Azure.
func (l *link) openAI() bool {
	return strings.HasSuffix("."+l.base.Hostname(), ".api.openai.com") || l.azure()
}

func (l *link) local() bool {
	host := l.base.Hostname()
	return l.server != noServer || host == "localhost" || net.ParseIP(host).IsLoopback()
}

// idleLimit is longer for a local server, which may read a prompt for minutes.
func (l *link) idleLimit() time.Duration {
	limit := 5 * time.Minute
	if l.local() {
		limit = 15 * time.Minute
	}
	const longest = 24 * 60 * 60
	return cmp.Or(time.Duration(min(l.IdleTimeout, longest)*float64(time.Second)), limit)
}

// hide masks the keys that this server gets, and so may quote.
func (l *link) hide(text string) string {
	return secret.NewMask(append(secretHeaders(l.Headers), l.key.get())...).Hide(text)
}
