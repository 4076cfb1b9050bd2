package model

import (
	"cmp"
	"flag"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// No test may pick up a key, an address or a proxy from the machine.
func TestMain(m *testing.M) {
	for _, b := range builtins {
		os.Unsetenv(b.keyVariable)
		os.Unsetenv(b.urlVariable)
	}
	for _, name := range []string{"RADIAN_MODEL", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		os.Unsetenv(name)
	}
	_ = flag.Set("rapid.seed", "1") // The command line may give another.
	os.Exit(m.Run())
}

var protocolNames = []string{"chat", "responses", "anthropic", "gemini"}

func providers(name string, p settings.Provider) settings.Models {
	return settings.Models{Providers: map[string]settings.Provider{name: p}}
}

func mustOpen(t *testing.T, s settings.Models, name string) *client {
	t.Helper()
	c, err := NewRegistry(t.TempDir()).Open(t.Context(), s, name)
	if err != nil {
		t.Fatal(err)
	}
	return c.(*client)
}

// offline returns a client whose requests are only ever built.
func offline(t *testing.T, protocol, name, url string) *client {
	t.Helper()
	provider, id, _ := strings.Cut(name, "/")
	e := endpoint{name: provider, Provider: settings.Provider{Protocol: settings.Protocol(protocol), BaseURL: cmp.Or(url, "http://gateway.invalid/v1")}}
	l, err := newLink(e, &key{})
	if err != nil {
		t.Fatal(err)
	}
	return newClient(l, name, traits{id: id})
}

func requestOf(t *testing.T, c *client, r *Request) string {
	t.Helper()
	b := c.protocol.request(c, r, c.history(r))
	reader, _ := b.reader()
	text, _ := io.ReadAll(reader)
	if !jsontext.Value(text).IsValid(lenient) || int64(len(text)) != b.size {
		t.Fatalf("the request is not %d bytes of JSON: %s", b.size, text)
	}
	return string(text)
}

// serve starts a scripted model that must find no fault in what it is sent.
func serve(t *testing.T, replies ...scripted.Reply) *scripted.Server {
	s := scripted.Start(replies...)
	t.Cleanup(func() {
		s.Close()
		if faults := s.Faults(); len(faults) > 0 {
			t.Errorf("the model rejected %q", faults)
		}
	})
	return s
}

// connect opens the model PROTOCOL/m at the server.
func connect(t *testing.T, s *scripted.Server, protocol string, p settings.Provider) *client {
	t.Helper()
	p.Protocol, p.BaseURL = settings.Protocol(protocol), s.URL
	return mustOpen(t, providers(protocol, p), protocol+"/m")
}

// eachProtocol runs a test against a new scripted model for every protocol.
func eachProtocol(t *testing.T, p settings.Provider, test func(*testing.T, *scripted.Server, *client)) {
	for _, protocol := range protocolNames {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			s := serve(t)
			test(t, s, connect(t, s, protocol, p))
		})
	}
}

// ask sends the messages, or else a greeting, and collects the notices of retries.
func ask(t *testing.T, c Client, messages ...*Message) (reply Reply, retries []string, err error) {
	if messages == nil {
		messages = []*Message{Say(User, "hi")}
	}
	reply, err = c.Stream(t.Context(), &Request{System: "Be brief.", Messages: messages}, func(p Progress) {
		if p.Retry != "" {
			retries = append(retries, p.Retry)
		}
	})
	return reply, retries, err
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
	}
	wantText(t, err.Error(), phrases...)
}

// wantText checks that text holds each phrase, and none that starts with "!".
func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			t.Errorf("%q: want absent %v, in: %.1500s", phrase, absent, text)
		}
	}
}
