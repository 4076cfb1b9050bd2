package model

import (
	"slices"
	"strings"
)

// A cause is a kind of failure that has its own way out.
type cause int

const (
	other cause = iota
	badKey
	forbidden
	blocked
	noCredit
	noQuota
	overAllowance
	unknownModel
	wrongAddress
	rateLimited
	overloaded
	overflow
	unbound
	badImage
	badLevel
	noSummaries
	noEncryption
	oldLimit
	needsResponses
	noTools
	malformedCall
	interrupted
	stalled
	unreachable
	badProxy
	badCertificate
)

// final is true where no header's word makes another try worthwhile.
func (c cause) final() bool { return c == noCredit || c == blocked }

// causeOf goes by wording as well as status: providers disagree on statuses,
// and an error inside a stream has none. The order matters.
func causeOf(status int, text string) cause {
	if status == 407 { // The text is the proxy's own page.
		return badProxy
	}
	for _, find := range []func(int, string) cause{accountCause, requestCause, serverCause} {
		if c := find(status, text); c != other {
			return c
		}
	}
	return other
}

// accountCause finds what the account or its key may not do.
func accountCause(status int, text string) cause {
	switch {
	case holds(text, blockedWording...):
		return blocked
	case status == 402 || holds(text, noCreditWording...):
		return noCredit
	// Gemini asks for a wait of seconds even where the quota is nil, or is a day's.
	case holds(text, "limit: 0,", "perdayperproject"):
		return noQuota
	case holds(text, "request too large for") && holds(text, "tokens per min"):
		return overAllowance
	case status == 429 || holds(text, "rate_limit", "rate limit", "too many requests", "resource_exhausted", "slow_down"):
		return rateLimited
	// These come with 401, though the key is a good one.
	case holds(text, "missing scopes", "not allowed to access model"):
		return forbidden
	case status == 401 && holds(text, `"modelerror"`):
		return unknownModel
	case status == 401 || holds(text, "api_key_invalid", "invalid_api_key", "incorrect api key", "authentication_error"):
		return badKey
	}
	return other
}

// requestCause finds the part of a request that the server does not take.
func requestCause(status int, text string) cause {
	switch {
	case status == 413 || holds(text, overflowWording...) || holds(text, "input token count") && holds(text, "exceeds the maximum"):
		return overflow
	case holds(text, unboundWording...):
		return unbound
	case holds(text, "use /v1/responses", "only supported in v1/responses"):
		return needsResponses
	case holds(text, "encrypted content is not supported"):
		return noEncryption
	case holds(text, "use 'max_completion_tokens'"):
		return oldLimit
	case status == 400 && holds(text, "reasoning.summary"):
		return noSummaries
	case (status == 400 || status == 422) && holds(text, badLevelWording...):
		return badLevel
	case holds(text, "does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"):
		return noTools
	case status < 500 && holds(text, "model", "deployment") && holds(text, unknownModelWording...):
		return unknownModel
	case status <= 500 && holds(text, "image") && holds(text, badImageWording...):
		return badImage
	}
	return other
}

func serverCause(status int, text string) cause {
	switch {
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

// OpenAI's codes, and Azure's. Their messages may say "try again", and its docs say not to.
var blockedWording = []string{"misalignment_policy_violation", "bio_policy", "cyber_policy", "violating our usage policy", "responsibleaipolicyviolation"}

// Several of these come with 429, and no wait would help.
var noCreditWording = []string{
	"insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded",
	"credit balance is too low", "api usage limits", "spend_limit_reached", "billing_error",
	"insufficient balance", "arrearage", "credits are depleted", "used all available credits",
}

var unboundWording = []string{
	"bound to a different conversation", "invalid `signature`", "assistant message cannot be modified",
	"invalid_encrypted_content", "without its required", "corrupted thought signature",
}

var badLevelWording = []string{
	"reasoning_effort", "reasoning.effort", "reasoningeffort", "reasoning is mandatory", "enable_thinking",
	"thinking.type", "output_config", "adaptive thinking is not supported", "to turn thinking off",
	"thinking level", "thinking budget", "does not support thinking",
}

var unknownModelWording = []string{"not found", "not_found", "not exist", "not a valid model", "invalid model", "unknown model"}

var badImageWording = []string{
	"support", "invalid", "exceed", "could not process", "unable to process", "unknown variant",
	"image_too_", "image_file", "image_parse_error", "image_content_policy",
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
