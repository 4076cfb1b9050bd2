package sdkcheck

import (
	"bufio"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the files in ../testdata/sdk")

// The conversation. ../sdk_test.go has the same.
const (
	key         = "test-key"
	system      = "Be brief."
	greeting    = "Hello."
	question    = "What is this?"
	imageBase64 = "iVBORw=="
	description = "Read a file."
	found       = "package a"
	missing     = "no such file"
	followUp    = "Go on."
	cacheKey    = "session-1"
)

var (
	image      = []byte("\x89PNG")
	properties = map[string]any{"path": map[string]any{"type": "string"}}
	schema     = map[string]any{"type": "object", "properties": properties, "required": []string{"path"}}
)

// A request is what the comparison covers.
type request struct {
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers"`
	Body    any               `json:"body"`
}

// A recorder keeps the last request that passed through it.
type recorder struct{ last request }

func (r *recorder) RoundTrip(out *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(out.Body)
	if err != nil {
		return nil, err
	}
	r.last = request{Path: out.URL.RequestURI(), Headers: map[string]string{}}
	for _, name := range []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Anthropic-Version", "Content-Type"} {
		if value := out.Header.Get(name); value != "" {
			r.last.Headers[name] = value
		}
	}
	if err := json.Unmarshal(body, &r.last.Body); err != nil {
		return nil, err
	}
	out.Body = io.NopCloser(strings.NewReader(string(body)))
	return http.DefaultTransport.RoundTrip(out)
}

func TestSDKs(t *testing.T) {
	serve := filepath.Join(t.TempDir(), "serve")
	build := exec.Command("go", "build", "-o", serve, "./internal/scripted/serve")
	build.Dir = "../../.."
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	os.Clearenv() // The SDKs send what they find in the environment.
	for protocol, converse := range map[string]func(t *testing.T, url string, client *http.Client){
		"chat": withChat, "responses": withResponses, "anthropic": withAnthropic, "gemini": withGemini,
	} {
		t.Run(protocol, func(t *testing.T) {
			var r recorder
			converse(t, start(t, serve), &http.Client{Transport: &r})
			got, err := json.MarshalIndent(r.last, "", "  ")
			check(t, err)
			path := "../testdata/sdk/" + protocol + ".json"
			if *update {
				check(t, os.WriteFile(path, append(got, '\n'), 0o644))
			}
			want, err := os.ReadFile(path)
			check(t, err)
			if string(got) != strings.TrimSpace(string(want)) {
				t.Errorf("the SDK's request is not the one in %s:\n%s", path, got)
			}
		})
	}
}

// start runs the scripted model and returns its address, without the version.
func start(t *testing.T, serve string) string {
	server := exec.CommandContext(t.Context(), serve, "../testdata/sdk/script.jsonl")
	output, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	url, err := bufio.NewReader(output).ReadString('\n')
	check(t, err)
	return strings.TrimSuffix(url, "v1\n")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
