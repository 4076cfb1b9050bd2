package model

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A cause is a kind of failure that has its own way out.
type cause int

const (
	other cause = iota
	badKey
	forbidden
	noCredit
	unknownModel
	wrongAddress
	rateLimited
	overloaded
	overflow
	unbound
	badImage
	badLevel
	noSummaries
	noTools
	malformedCall
	interrupted
	stalled
	unreachable
	badProxy
	badCertificate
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
	if verdict, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil && f.cause != noCredit {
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
	f := &failure{status: status, message: c.Message, cause: causeOf(status, strings.ToLower(string(text)))}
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

// causeOf goes by wording as well as status: providers disagree on statuses,
// and an error inside a stream has none. The order matters.
func causeOf(status int, text string) cause {
	switch {
	case status == 402 || holds(text, noCreditWording...):
		return noCredit
	case status == 429 || holds(text, "rate_limit", "rate limit", "too many requests", "resource_exhausted"):
		return rateLimited
	case status == 413 || holds(text, overflowWording...) || holds(text, "input token count") && holds(text, "exceeds the maximum"):
		return overflow
	case holds(text, unboundWording...):
		return unbound
	case status == 407:
		return badProxy
	case status == 401 || holds(text, "api_key_invalid", "invalid_api_key", "incorrect api key", "authentication_error"):
		return badKey
	case status == 400 && holds(text, "reasoning.summary"):
		return noSummaries
	case (status == 400 || status == 422) && holds(text, badLevelWording...):
		return badLevel
	case holds(text, "does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"):
		return noTools
	case status < 500 && holds(text, "model") && holds(text, "not found", "not_found", "not exist", "not a valid model", "invalid model", "unknown model"):
		return unknownModel
	case status <= 500 && holds(text, "image") && holds(text, "support", "invalid", "exceed", "could not process", "unable to process", "unknown variant"):
		return badImage
	case status == 403:
		return forbidden
	case status == 404 || status == 405:
		return wrongAddress
	case status == 408 || status == 409 || status >= 500:
		return overloaded
	case status == 200 && holds(text, "overload", "server_error", "server error", "api_error", "internal", "unavailable", "timeout", "timed out", "try again"):
		return overloaded
	}
	return other
}

// Several of these come with 429, and no wait would help.
var noCreditWording = []string{
	"insufficient_quota", "credit balance is too low", "insufficient balance", "arrearage",
	"credits are depleted", "used all available credits", "api usage limits", "spend_limit_reached",
}

var unboundWording = []string{
	"bound to a different conversation", "invalid `signature`", "assistant message cannot be modified",
	"invalid_encrypted_content", "corrupted thought signature",
}

var badLevelWording = []string{
	"reasoning_effort", "reasoning.effort", "reasoningeffort", "reasoning is mandatory", "enable_thinking",
	"thinking.type", "output_config", "thinking level", "thinking budget", "does not support thinking",
}

var overflowWording = []string{
	"context_length_exceeded", "exceeds the context window", "maximum context length",
	"prompt is too long", "request_too_large", "exceed context limit", "model_context_window_exceeded",
	"maximum prompt length is", "reduce the length of the messages",
	"range of input length should be", "exceeded model token limit",
	"prompt too long", "context window exceeds limit", "prompt token count of", "input is too long",
	"exceed_context_size_error", "exceeds the available context size", "greater than the context length",
}

func holds(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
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
