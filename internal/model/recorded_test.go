package model

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// decodeStream runs a body through the same reader as a response from the network.
func decodeStream(protocol string, body io.Reader) (a *answer, shown Progress, err error) {
	a = &answer{progress: func(p Progress) { shown.Text += p.Text; shown.Reasoning += p.Reasoning }}
	_, w := watch(context.Background(), time.Hour)
	defer w.stop()
	request, _ := http.NewRequest(http.MethodPost, "http://127.0.0.1/v1", nil)
	response := &http.Response{StatusCode: 200, Body: io.NopCloser(body), Request: request}
	err = readStream(response, w, a, protocols[settings.Protocol(protocol)].decoder(a))
	return a, shown, err
}

// splinters returns its bytes in pieces of random sizes.
type splinters struct {
	io.Reader
	random  *rand.Rand
	longest int
}

func (s splinters) Read(p []byte) (int, error) {
	return s.Reader.Read(p[:min(len(p), 1+s.random.IntN(s.longest))])
}

type recorded struct {
	Text      string         `json:"text"`
	Reasoning string         `json:"reasoning"`
	Calls     []recordedCall `json:"tool_calls"`
	Error     bool           `json:"error"`
}

type recordedCall struct {
	Name      string `json:"name"`
	Arguments any    `json:"arguments"`
}

func recordings(t *testing.T) string {
	if os.Getenv("RADIAN_SHARED") == "" {
		t.Skip("RADIAN_SHARED does not name the folder that holds the recorded streams")
	}
	return filepath.Join(os.Getenv("RADIAN_SHARED"), "streams")
}

func readFile(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestRecordedStreams(t *testing.T) {
	dir := recordings(t)
	for protocol := range protocols {
		paths, _ := filepath.Glob(filepath.Join(dir, string(protocol), "*.sse"))
		if len(paths) == 0 {
			t.Errorf("no recordings of %s", protocol)
		}
		for _, path := range paths {
			t.Run(string(protocol)+"/"+filepath.Base(path), func(t *testing.T) {
				var want recorded
				if err := unmarshal(readFile(t, strings.TrimSuffix(path, "sse")+"json"), &want); err != nil {
					t.Fatal(err)
				}
				stream := readFile(t, path)
				checkRecording(t, string(protocol), bytes.NewReader(stream), want)
				for seed, longest := range []int{3, 17, 100, 1000} {
					checkRecording(t, string(protocol), splinters{bytes.NewReader(stream), rand.New(rand.NewPCG(uint64(seed), 1)), longest}, want)
				}
				if _, _, err := decodeStream(string(protocol), bytes.NewReader(stream[:len(stream)/3])); err == nil {
					t.Error("the first third passed for a whole answer")
				}
			})
		}
	}
}

func checkRecording(t *testing.T, protocol string, stream io.Reader, want recorded) {
	t.Helper()
	a, shown, err := decodeStream(protocol, stream)
	got := recorded{Error: err != nil, Calls: []recordedCall{}}
	m := a.message("p/m", nil)
	got.Text = m.Text()
	for _, part := range m.Parts {
		switch part.Kind {
		case ReasoningPart:
			got.Reasoning += part.Text
		case CallPart:
			call := recordedCall{Name: part.Name}
			if err := unmarshal([]byte(part.Args), &call.Arguments); err != nil || part.ID == "" {
				t.Errorf("the call %+v is unusable: %v", part, err)
			}
			got.Calls = append(got.Calls, call)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v (%v)\nwant %+v", got, err, want)
	}
	// That one recording lost most of its deltas.
	if !strings.Contains(t.Name(), "openai-phase") && (shown.Text != want.Text || shown.Reasoning != want.Reasoning) {
		t.Fatalf("showed %+v", shown)
	}
}

func TestRecordedUsageAndStops(t *testing.T) {
	dir := recordings(t)
	for name, want := range map[string]struct {
		tokens tokens
		stop   Stop
	}{
		"chat/xai-reasoning-tool":                    {tokens{input: 291, cached: 290, output: 222}, Finished},
		"chat/llamacpp-reasoning-tool":               {tokens{input: 139, cached: 138, output: 41}, Finished},
		"chat/openrouter-gemini-encrypted-reasoning": {tokens{input: 157, output: 32, cost: 0.00008725}, Finished},
		"chat/deepseek-cut-by-length":                {tokens{input: 13, output: 400}, Truncated},
		"anthropic/late-input-tokens":                {tokens{input: 61, output: 2}, Finished},
		"anthropic/refusal":                          {tokens{input: 18, output: 5}, Refused},
		"gemini/parallel-tools":                      {tokens{input: 157, output: 470}, Finished},
		"responses/copilot-changing-ids":             {tokens{input: 19, output: 105}, Finished},
	} {
		a, _, err := decodeStream(filepath.Dir(name), bytes.NewReader(readFile(t, dir, name+".sse")))
		if err != nil || a.tokens != want.tokens || a.stop != want.stop {
			t.Errorf("%s: got %+v, stop %v, %v", name, a.tokens, a.stop, err)
		}
	}
}

// Whatever a recording signed goes back to its own model, and to no other.
func TestRecordedSignaturesAreReplayed(t *testing.T) {
	dir := recordings(t)
	for name, field := range map[string]string{
		"chat/openrouter-claude-signed-reasoning":    `"signature":"`,
		"chat/openrouter-gemini-encrypted-reasoning": `"data":"`,
		"anthropic/thinking-tool":                    `"signature":"`,
		"responses/openai-encrypted-reasoning-tool":  `"encrypted_content":"`,
		"responses/openai-reasoning-no-summary":      `"encrypted_content":"`,
		"gemini/signature-on-empty-part":             `"thoughtSignature":"`,
		"gemini/tool-signed":                         `"thoughtSignature":"`,
	} {
		protocol, stream := filepath.Dir(name), readFile(t, dir, name+".sse")
		final, _, _ := strings.Cut(string(stream), "response.completed")
		signature, _, _ := strings.Cut(final[strings.LastIndex(final, field)+len(field):], `"`)
		a, _, _ := decodeStream(protocol, bytes.NewReader(stream))
		r := &Request{Messages: []*Message{Say(User, "hi"), a.message("p/m", nil)}}
		if len(signature) < 20 || !strings.Contains(requestOf(t, offline(t, protocol, "p/m", ""), r), signature) {
			t.Errorf("%s: the signature %q was not sent back", name, signature)
		}
		if strings.Contains(requestOf(t, offline(t, protocol, "p/other", ""), r), signature) {
			t.Errorf("%s: the signature went to another model", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"a","reasoning_details":[{"type":"reasoning.text","text":"b"}],"tool_calls":[{"id":"1","function":{"name":"f","arguments":"{}"}}]},"finish_reason":"stop"}]}`)
	f.Add(`{"type":"content_block_start","content_block":{"type":"tool_use","id":"1","input":{}}}` + "\n" + `{"type":"message_stop"}`)
	f.Add(`{"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"x"}}` + "\n" + `{"type":"response.completed","response":{}}`)
	f.Add(`{"candidates":[{"content":{"parts":[{"functionCall":{"args":[]},"thoughtSignature":"x"}]},"finishReason":"STOP"}]}`)
	f.Add(`{"error":{"error":"x","code":429}}`)
	f.Fuzz(func(t *testing.T, events string) {
		stream := "data: " + strings.ReplaceAll(events, "\n", "\n\ndata: ") + "\n\n"
		for protocol := range protocols {
			if a, _, err := decodeStream(string(protocol), strings.NewReader(stream)); err == nil {
				requestOf(t, offline(t, string(protocol), "p/m", ""), &Request{Messages: []*Message{a.message("p/m", nil)}})
			}
		}
	})
}
