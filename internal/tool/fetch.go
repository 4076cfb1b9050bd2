package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

//go:embed fetch.md
var fetchDescription string

const fetchSchema = `{"type":"object","properties":{"url":{"type":"string"}},"required":["url"]}`

const (
	fetchTimeout = 30 * time.Second
	// maxFetchedBytes bounds a page after it has been decompressed.
	maxFetchedBytes = 10 << 20
	maxRedirects    = 10
)

// Fetch returns the tool that reads a web page.
func Fetch(env *Env) Tool {
	prepare := func(_ context.Context, call *Call) (*Action, error) {
		var in struct {
			URL string `json:"url"`
		}
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		address, err := webAddress(in.URL)
		if err != nil {
			return nil, err
		}
		return &Action{
			Title:  "fetch " + address.Redacted(),
			Effect: Effect{Host: webHost(address)},
			Run: func(ctx context.Context) (Result, error) {
				text, err := fetchPage(ctx, address)
				return Result{Text: shorten(env, env.Mask().Hide(text))}, err
			},
		}, nil
	}
	return Tool{Name: "fetch", Description: strings.TrimSpace(fetchDescription), Schema: jsontext.Value(fetchSchema), Parallel: true, Prepare: prepare}
}

func webAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, fmt.Errorf("%q is not a web address; give one that starts with https:// or http://", text)
	}
	return address, nil
}

// webHost is what a person approves. It keeps an unusual port, because on one
// machine each port is a different service.
func webHost(address *url.URL) string {
	usual := ":443"
	if address.Scheme == "http" {
		usual = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(address.Host), usual)
}

func fetchPage(ctx context.Context, address *url.URL) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("%s did not answer within %s", address.Host, fetchTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", "radian-lsp")
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, */*;q=0.5")
	response, err := (&http.Client{CheckRedirect: stayOnHost}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if target, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return fmt.Sprintf("This page redirects to %s, which needs its own approval. Fetch that address to follow.", target), nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxFetchedBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", address.Redacted(), err)
	}
	if len(body) > maxFetchedBytes {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB; download it with shell", address.Redacted(), maxFetchedBytes>>20)
	}
	text, err := pageText(body, response.Header.Get("Content-Type"), response.Request.URL)
	if response.StatusCode/100 != 2 {
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s answered %s\n%.1000s", address.Redacted(), response.Status, text)))
	}
	return text, err
}

// stayOnHost follows a redirect only within the approved host.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if webHost(next.URL) != webHost(via[0].URL) {
		return http.ErrUseLastResponse
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	return nil
}
