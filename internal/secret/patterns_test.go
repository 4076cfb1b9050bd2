package secret

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Samples are put together here so that secret scanners pass over this file.
var body = strings.Repeat("a1B2", 9)

func TestRedactHidesTheSecretAndKeepsItsSurroundings(t *testing.T) {
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + body + "\n" + body
	for _, c := range [][3]string{
		{"use ", "sk-ant-api03-" + body, " for Claude"},
		{"id ", "AKIA" + "IOSFODNN7EXAMPLE", "."},
		{"(", "ghp_" + body, ")"},
		{"", "AIza" + body[:35], ""},
		{"", "xoxb-" + "1234-5678-abcdefgh", "\n"},
		{"cookie ", "eyJ" + body + ".eyJ" + body + "." + body, ";"},
		{"before\n", pem + "\n-----END RSA PRIVATE KEY-----", "\nafter"},
		{"before\n", pem, "\ncut off"},
		{"postgres://app:", "swordfish", "@db:5432/app"},
		{"redis://:", "swordfish", "@db"},
		{"Authorization: Bearer ", body, "\r\n"},
		{`{"password": "`, "swordfish", `", "user": "ann"}`},
		{`"{\"api_key\":\"`, "swordfish", `\"}"`},
		{"client_secret = '", "swordfish", "'"},
		{"export DB_PASSWORD=", "swordfish", " && make"},
		{"aws_secret_access_key = ", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY", ""},
		{"The staging password is ", "hunter2!", "."},
		{"https://example.com/?token=", "abc123def", "&page=2"},
	} {
		text, want := c[0]+c[1]+c[2], c[0]+Placeholder+c[2]
		if got := Redact(text); got != want || !Found(text) {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRedactLeavesTalkAboutSecretsAlone(t *testing.T) {
	for _, text := range []string{
		"The API key is in the vault; the password is rotated monthly.",
		"token := lexer.Next()",
		"token = tokens[i+1]",
		"max_tokens: 200000",
		"password: string;",
		`apiKeyEnv = "LOCAL_KEY"`,
		`api_key = "OPENAI_API_KEY"`,
		"GITHUB_TOKEN=$(gh auth token)",
		"postgres://app:${PASSWORD}@db/app",
		"git@github.com:owner/repo.git and http://localhost:8080/@me",
		"secret: ./keys/v1.pem",
		"the task-scheduler-with-a-long-name-v2 and sk-learn-compatible-estimators",
		"commit 2f4aa91c0b7d3e5f6a8b9c0d1e2f3a4b5c6d7e8f",
		"Use Bearer authentication.",
	} {
		if Found(text) {
			t.Errorf("Redact(%q) = %q", text, Redact(text))
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("password = 'swordfish' at https://a:b@c")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Redact(text); got != text && !strings.Contains(got, Placeholder) {
			t.Errorf("Redact(%q) = %q lost text without saying so", text, got)
		}
	})
}

func TestHintsMissNoMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, s := range shapes() {
			match := rapid.StringMatching(strings.ReplaceAll(s.pattern.String(), `\b`, "")).Draw(t, "match")
			// Only a pattern that ignores case takes the long s for an s.
			lower := strings.ReplaceAll(strings.ToLower(match), "ſ", "s")
			if !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				t.Fatalf("no hint is in %q", match)
			}
		}
	})
}
