package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A failure is one request gone wrong.
type failure struct {
	cause     cause
	transient bool
	status    int
	// message is the provider's or the network's own account.
	message string
	url     string
	// wait is how long the provider asked us to hold off.
	wait time.Duration
}

func (f *failure) Error() string { return f.message }

// rejection reads a response that is not the stream or the document asked for.
func rejection(response *http.Response, body io.Reader) *failure {
	text, _ := io.ReadAll(io.LimitReader(body, 64<<10)) // Whatever came is worth showing.
	f := classify(response.StatusCode, text)
	f.url = response.Request.URL.Redacted()
	if response.StatusCode == http.StatusOK && !holds(string(text), `"error"`) {
		f.cause, f.transient, f.message = wrongAddress, false, "the answer is not an event stream"
	}
	f.wait = cmp.Or(retryAfter(response.Header), f.wait)
	if verdict, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil && !f.cause.final() {
		f.transient = verdict
	}
	return f
}

// reported reads an error that came inside a stream.
func reported(data []byte) *failure { return classify(http.StatusOK, data) }

// A complaint is an error object. Providers nest one in another, or in its
// place put a string.
type complaint struct {
	Error   jsontext.Value `json:"error"`
	Message string         `json:"message"`
	Detail  any            `json:"detail"`
	Code    any            `json:"code"`
	Details []struct {
		RetryDelay string `json:"retryDelay"`
	} `json:"details"`
	// OpenRouter keeps the account of the provider behind it here.
	Metadata struct {
		Raw string `json:"raw"`
	} `json:"metadata"`
}

func readComplaint(text []byte) (c complaint) {
	// Google may put it in a list.
	if list := []jsontext.Value{}; unmarshal(text, &list) == nil && len(list) > 0 {
		text = list[0]
	}
	_ = unmarshal(text, &c) // What has no known form is shown as it came.
	switch c.Error.Kind() {
	case '{':
		return readComplaint(c.Error)
	case '"':
		if c.Message == "" {
			_ = unmarshal(c.Error, &c.Message)
		}
	}
	detail, _ := c.Detail.(string)
	c.Message = strings.TrimSpace(cmp.Or(c.Message, detail, string(text)) + " " + c.Metadata.Raw)
	return c
}

func classify(status int, text []byte) *failure {
	c := readComplaint(text)
	if code, ok := c.Code.(float64); ok && status == http.StatusOK && code >= 400 && code < 600 {
		status = int(code)
	}
	f := &failure{status: status, message: c.Message, cause: causeOf(status, strings.ToLower(string(text))), wait: askedWait(c.Message)}
	if strings.HasPrefix(f.message, "<") {
		f.message = "a web page came back"
	}
	f.transient = f.cause == overloaded || f.cause == rateLimited && (status == 429 || status/100 != 4)
	for _, detail := range c.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil {
			f.wait = wait
		}
	}
	return f
}

// askedWait reads "Please try again in 1.2s." An error inside a stream has no header to say so.
func askedWait(message string) time.Duration {
	_, rest, _ := strings.Cut(strings.ToLower(message), "try again in ")
	word, _, _ := strings.Cut(strings.NewReplacer(" seconds", "s", " second", "s").Replace(rest), " ")
	wait, _ := time.ParseDuration(strings.TrimSuffix(word, "."))
	return max(wait, 0)
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return max(wait, 0)
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// unsent describes a request that got no response.
func unsent(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	f := &failure{cause: interrupted, message: cmp.Or(errors.Unwrap(err), err).Error()}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		f.cause = badCertificate
	case op != nil && op.Op == "proxyconnect":
		f.cause = badProxy
	case op != nil && op.Op == "dial", errors.Is(err, http.ErrSchemeMismatch):
		f.cause = unreachable
	default:
		f.transient = true
	}
	return f
}
