package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Redact replaces what looks like a secret with the Placeholder, and keeps the
// words around it, so that a reader still sees which setting held one. It is a
// guess from shapes, for text that leaves a session; keys that we hold are the
// Mask's job.
func Redact(text string) string {
	lower := strings.ToLower(text)
	for _, s := range shapes() {
		if slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = s.redact(text)
		}
	}
	return text
}

// Found reports whether text holds what looks like a secret, or the
// Placeholder that stands for one.
func Found(text string) bool {
	return strings.Contains(Redact(text), Placeholder)
}

// A shape is one way in which secrets are written. The first group of its
// pattern that takes part in a match is the secret.
type shape struct {
	pattern *regexp.Regexp
	likely  func(value string) bool // nil where the pattern alone is proof
	// Every match holds one of the hints, in lower case. Looking for those is far
	// quicker than the pattern.
	hints []string
}

// Keys whose issuers mark them with a prefix.
var issued = []string{
	`(?:AKIA|ASIA)[0-9A-Z]{16}\b`,                       // AWS
	`gh[pousr]_[A-Za-z0-9]{30,}`,                        // GitHub
	`github_pat_\w{30,}`,                                // GitHub, fine-grained
	`glpat-[\w-]{20,}`,                                  // GitLab
	`AIza[\w-]{35}`,                                     // Google
	`ya29\.[\w-]{30,}`,                                  // Google OAuth
	`xox[abeprs]-[A-Za-z0-9-]{10,}`,                     // Slack
	`[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`,              // Stripe
	`(?:npm|hf|gsk)_[A-Za-z0-9]{30,}`,                   // npm, Hugging Face, Groq
	`xai-[A-Za-z0-9]{30,}`,                              // xAI
	`pypi-AgE[\w-]{30,}`,                                // PyPI
	`SG\.[\w-]{20,}\.[\w-]{30,}`,                        // SendGrid
	`AGE-SECRET-KEY-1[0-9A-Z]{50,}`,                     // age
	`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`,             // JSON Web Token
	`hooks\.slack\.com/services/T\w+/B\w+/[A-Za-z0-9]+`, // Slack webhook
}

var (
	issuedHints = strings.Fields(`akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- aiza ya29. xox k_live_ k_test_
		npm_ hf_ gsk_ xai- pypi- sg. age-secret- eyj hooks.slack.com`)
	nameHints = []string{"pass", "secret", "token", "key"}
)

const (
	secretName = `(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|private|secret)[_ -]?key)`
	// A quote may be escaped, as it is in the JSON of a tool call.
	quotedValue = `\\?"([^"\\\n]{6,})\\?"|'([^'\n]{6,})'`
	bareValue   = "([^\\s\"'`\\\\,;&]{5,}[^\\s\"'`\\\\,;&.)])"
)

var shapes = sync.OnceValue(func() []shape {
	return []shape{
		// A block that was cut off before its END line is hidden as far as it goes.
		{pattern: regexp.MustCompile(`(-----BEGIN[A-Z ]* PRIVATE KEY[A-Z ]*-----` +
			`(?:(?s:.*?)-----END[A-Z ]* PRIVATE KEY[A-Z ]*-----|(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+))`), hints: []string{"-----begin"}},
		{pattern: regexp.MustCompile(`\b(` + strings.Join(issued, "|") + `)`), hints: issuedHints},
		{regexp.MustCompile(`\b(sk-[\w-]{20,})`), generated, []string{"sk-"}}, // OpenAI, Anthropic and many more
		{regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`), literal, []string{"://"}},
		{regexp.MustCompile(`(?i)\b(?:bearer|authorization["']?:\s*["']?(?:basic|token))\s+([\w.~+/-]{12,}=*)`), generated, []string{"bearer", "authorization"}},
		{regexp.MustCompile(`(?i)` + secretName + `\\?["']?[ \t]*(?::=|=>|[:=]| is )[ \t]*(?:` + quotedValue + `)`), quoted, nameHints},
		{regexp.MustCompile(`(?i)` + secretName + `\\?["']?[ \t]*(?:[:=]| is )[ \t]*` + bareValue), bare, nameHints},
		// In an environment variable or a flag, even a plain word is the secret itself.
		{regexp.MustCompile(`(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY|--password)=` + bareValue), literal, nameHints},
	}
})

func (s shape) redact(text string) string {
	var out strings.Builder
	copied := 0
	for _, match := range s.pattern.FindAllStringSubmatchIndex(text, -1) {
		group := match[2:]
		for group[0] < 0 {
			group = group[2:]
		}
		if s.likely == nil || s.likely(text[group[0]:group[1]]) {
			out.WriteString(text[copied:group[0]])
			out.WriteString(Placeholder)
			copied = group[1]
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// literal rejects what only stands for a secret: $TOKEN, <password>, {{key}}, ****.
func literal(value string) bool {
	return !strings.ContainsAny(value[:1], "$<{%*[") && !strings.Contains(value, "...")
}

// generated tells a key from a long name: names seldom mix letters and digits.
func generated(value string) bool {
	return strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter)
}

// quoted rejects prose and the names of environment variables.
func quoted(value string) bool {
	variable := strings.Contains(value, "_") && value == strings.ToUpper(value)
	return literal(value) && !variable && !strings.Contains(value, " ")
}

// bare also rejects code and paths: token = next(2), secret: ./v1/key.pem.
func bare(value string) bool {
	return quoted(value) && generated(value) && !strings.ContainsAny(value, "([") &&
		!strings.ContainsAny(value[:1], "/~.") && !strings.Contains(value, "://")
}
