//go:build live

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// startLlama serves the model in RADIAN_GGUF, and returns the base URL. The
// model may still be loading, which the product must wait for.
func startLlama(t *testing.T, window string, env ...string) string {
	if os.Getenv("RADIAN_GGUF") == "" {
		t.Fatal("set RADIAN_GGUF to a chat model's file; docs/models.md names one")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().(*net.TCPAddr)
	must(t, listener.Close())
	server := exec.CommandContext(t.Context(), "llama-server", "-m", os.Getenv("RADIAN_GGUF"), "--jinja", "-c", window, "-np", "1", "--temp", "0", "--port", fmt.Sprint(address.Port))
	server.Env = append([]string{"HOME=" + t.TempDir()}, env...)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	url := "http://" + address.String() + "/v1"
	Eventually(t, "llama-server", func() bool {
		response, err := http.Get(url + "/models")
		return err == nil && response.Body.Close() == nil
	})
	return url
}

func TestLiveOnThreeProtocols(t *testing.T) {
	url := startLlama(t, "8192")
	w := NewWorld(t)
	for i, step := range [][3]string{{"chat", "France", "Paris"}, {"responses", "Italy", "Rome"}, {"anthropic", "Japan", "Tokyo"}} {
		w.Configure(fmt.Sprintf("model = \"llamacpp\"\nmaxCost = 1\n[providers.llamacpp]\nprotocol = %q\nbaseUrl = %q\nmaxOutput = 60\n", step[0], url))
		// Each protocol goes on with the history that the one before has left.
		args := []string{"-p", "What is the capital of " + step[1] + "?", "--continue"}
		answer := w.Run(args[:min(2+i, 3)]...)
		if t.Logf("%s: %s", step[0], answer); !strings.Contains(answer, step[2]) {
			t.Errorf("want %s", step[2])
		}
	}
	editor := w.Start(EditorOptions{})
	if state := editor.Turn("What is the capital of Spain?"); state.Outcome != event.Done || state.Window != 8192 || state.Usage == "" {
		t.Errorf("the state is %+v", state)
	}
}

// llama-server shows its models to anyone, whatever key it wants for an answer.
func TestLiveLogin(t *testing.T) {
	url := startLlama(t, "8192", "LLAMA_API_KEY=the-right-key")
	Eventually(t, "the model", func() bool {
		response, err := http.Get(url + "/models")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	w := NewWorld(t)
	for _, protocol := range []string{"chat", "responses", "anthropic"} {
		for key, want := range map[string]string{"the-wrong-key": "refused the key", "the-right-key": "Logged in to mine. `/model"} {
			login := w.Command("login", "custom", "mine", protocol, url)
			login.Stdin = strings.NewReader(key)
			if output, _ := login.CombinedOutput(); !strings.Contains(string(output), want) {
				t.Errorf("%s with %s: %s", protocol, key, output)
			}
		}
	}
}

func TestLiveASmallWindowIsRefused(t *testing.T) {
	w := NewWorld(t)
	must(t, os.Remove(w.State("config.toml")))
	w.Env = append(w.Env, "RADIAN_BASE_URL="+startLlama(t, "2048"))
	if output, err := w.Command("-p", "hello").CombinedOutput(); err == nil || !strings.Contains(string(output), "-c 32768") {
		t.Errorf("got %v: %s", err, output)
	}
}
