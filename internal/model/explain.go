package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
)

var headlines = map[cause]string{
	other:          "failed",
	badKey:         "refused the key",
	forbidden:      "denied access",
	blocked:        "stopped the request under its safety policy",
	noQuota:        "has no quota left for this model",
	overAllowance:  "allows this account fewer tokens a minute than the request has",
	noEncryption:   "has no reasoning to keep for this model",
	oldLimit:       "refused max_tokens",
	needsResponses: "wants the Responses API for this model",
	noCredit:       "says that the account has no credit",
	unknownModel:   "does not know the model",
	wrongAddress:   "has no such API",
	rateLimited:    "is limiting the rate of requests",
	overloaded:     "is in trouble",
	overflow:       "says that the request is too long",
	unbound:        "refused earlier reasoning",
	badImage:       "refused an image",
	badLevel:       "refused the thinking level",
	noSummaries:    "refused to show the reasoning",
	noTools:        "cannot call tools with this model",
	malformedCall:  "made a malformed tool call",
	interrupted:    "broke off before the answer ended",
	stalled:        "stalled",
	unreachable:    "cannot be reached",
	badProxy:       "cannot be reached through the proxy",
	badCertificate: "has a certificate that is not trusted",
}

// summary says in one line who failed and how.
func (l *link) summary(f *failure) string {
	text := l.name + " " + headlines[f.cause]
	if f.status > http.StatusOK {
		text += fmt.Sprintf(" (HTTP %d)", f.status)
	}
	if message := plain(l.hide(f.message)); message != "" {
		text += ": " + strings.TrimSuffix(message, ".")
	}
	return text
}

// explain turns the last failure into the error that a person reads.
func (l *link) explain(f *failure) error {
	switch f.cause {
	case overflow:
		return fmt.Errorf("%w: %s", ErrOverflow, l.summary(f))
	case unbound:
		return fmt.Errorf("%w: %s", ErrUnbound, l.summary(f))
	}
	return errors.New(l.summary(f) + ". " + l.advice(f))
}

func (l *link) advice(f *failure) string {
	switch f.cause {
	case badKey:
		return l.key.advice
	case forbidden:
		return "The key may be wrong, or not allowed this model or region. " + l.key.advice
	case noCredit:
		return "Add credit or raise the spending limit there, or choose another provider with /model."
	case blocked:
		return "It is not sent again. Look over what the session has done, then /rewind or start a /new one."
	case noQuota:
		return "A short wait will not help: turn on billing or raise the quota there, or choose another model with /model."
	case overAllowance:
		return fmt.Sprintf("No wait will help: /compact, set %s and maxOutput below that limit, or have the limit raised there.", l.setting("contextWindow"))
	case needsResponses:
		return fmt.Sprintf("Set %s to \"responses\", or choose another model with /model.", l.setting("protocol"))
	case unknownModel:
		return fmt.Sprintf("`/model %s` lists the models on offer. The request went to %s.", l.name, cmp.Or(f.url, l.address()))
	case noTools:
		return "An agent needs them: start the server as it says, or choose another model with /model."
	case wrongAddress:
		return fmt.Sprintf("The request went to %s. Check %s: it must end at the version, as in http://127.0.0.1:8080/v1.", cmp.Or(f.url, l.address()), l.urlSource)
	case stalled:
		return fmt.Sprintf("/retry asks again. If the model is just slow, raise %s.", l.setting("idleTimeout"))
	case unreachable:
		return fmt.Sprintf("%s, or check %s, which is %s.", cmp.Or(l.builtin.start, "Make sure that the server runs and the network is up"), l.urlSource, l.address())
	case badProxy:
		return "Check HTTPS_PROXY and HTTP_PROXY, or add the host to NO_PROXY."
	case badCertificate:
		return fmt.Sprintf("If your network signs its own certificates, set %s to its root certificate.", l.setting("caFile"))
	}
	if f.wait > 0 {
		return fmt.Sprintf("It asks for a wait of %v; then /retry, or choose another model with /model.", f.wait.Round(time.Second))
	}
	return "/retry asks again, and /model chooses another model."
}

// plain makes a server's text safe to show: one short line with no control characters.
func plain(text string) string {
	const longest = 600
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if runes := []rune(strings.Join(words, " ")); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.ToValidUTF8(strings.Join(words, " "), "")
}
