package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func TestWhatTheAPIRefuses(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	text := func(n int) string { return `{"text":"@ada ` + strings.Repeat("x", n-5) + `"}` }
	for _, c := range []struct {
		request, bearer, body, header string
		want                          int
	}{
		{"GET /api/messages", "", "", "", 401},
		{"GET /api/stream", "wrong", "", "", 401},
		{"GET /api/room", r.Human, "", "", 401},
		{"POST /api/messages", r.Human, text(9), "", 401},
		{"POST /api/join", ada.Token, `{"name":"x"}`, "", 401},
		{"POST /api/join", "", `{"name":"x"}`, "", 401},
		{"POST /api/join", r.Agent, `{"name":"x","kind":"human"}`, "", 403},
		{"POST /api/join", r.Human, `{"name":"<b>"}`, "", 400},
		{"POST /api/join", r.Human, `{"name":" "}`, "", 400},
		{"POST /api/messages", ada.Token, text(9), "Origin http://elsewhere.example", 403},
		{"POST /api/messages", ada.Token, text(9), "Origin null", 403},
		{"GET /api/messages", ada.Token, "", "Host elsewhere.example", 403},
		{"GET /", "", "", "Host elsewhere.example", 403},
		{"POST /api/messages", ada.Token, text(64<<10 + 1), "", 413},
		{"POST /api/messages", ada.Token, text(400 << 10), "", 413},
		{"POST /api/messages", ada.Token, `{"text":" "}`, "", 400},
		{"POST /api/messages", ada.Token, `text=hello`, "", 400},
		{"POST /api/messages", ada.Token, `{"text":"❓","card":"question"}`, "", 400},
		{"GET /api/messages?after=-1", ada.Token, "", "", 400},
		{"GET /api/stream?after=9", ada.Token, "", "", 409},
		{"GET /api/messages?after=9223372036854775807", ada.Token, "", "", 200},
		{"POST /api/messages", ada.Token, text(64 << 10), "Origin " + r.URL, 200},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		status, body := r.Call(method, path, c.bearer, c.body, strings.Fields(c.header)...)
		equal(t, c.request+" "+c.header+" "+body, status, c.want)
	}
	equal(t, "messages stored", len(ada.After(0)), 1)
	for name, want := range map[string]string{"ADA": "ADA-2", "ｒａｄｉａｎ": "radian-2", "room": "room-2", "Grace  Hopper": "Grace Hopper"} {
		equal(t, "the name for "+name, r.Join(r.Human, name).Name, want)
	}
}

func TestTheRateLimitIsPerMember(t *testing.T) {
	r, ada := withAda(newWorld(t))
	sent := 0
	for status := 0; status != http.StatusTooManyRequests; sent++ {
		if status, _ = r.Call("POST", "/api/messages", ada.Token, `{"text":"@ada again"}`); sent > 1000 {
			t.Fatal("no limit")
		}
	}
	equal(t, "a burst of 40 passed", sent > 40, true)
	equal(t, "another's next seq", r.Join(r.Human, "grace").Say("@ada enough"), sent)
}

func TestReconnectingMissesAndRepeatsNothing(t *testing.T) {
	w := newWorld(t)
	r, ada := withAda(w)
	const speakers, each = 4, 20
	var all sync.WaitGroup
	for i := range speakers {
		m := r.Join(r.Agent, fmt.Sprint("bot", i))
		all.Go(func() {
			for n := range each {
				// Each is sent twice, as after an answer that was lost.
				for range 2 {
					r.Call("POST", "/api/messages", m.Token, fmt.Sprintf(`{"text":"%d","key":"k%[1]d"}`, n))
				}
			}
		})
	}
	var streamed strings.Builder
	counts := map[string]int{}
	for seq := 0; seq < speakers*each; {
		next, hangUp := ada.Stream(seq)
		for range 10 {
			m, err := next()
			if seq++; err != nil || m.Seq != seq || m.Text != fmt.Sprint(counts[m.Author]) {
				t.Fatalf("got %+v (%v) as message %d", m, err, seq)
			}
			counts[m.Author]++
			fmt.Fprintln(&streamed, m)
		}
		hangUp()
	}
	all.Wait()

	r.Kill()
	logs, _ := filepath.Glob(w.State("rooms", "*", "messages.jsonl"))
	stored, _ := os.ReadFile(logs[0])
	write(t, logs[0], string(stored)+`{"seq":81,"author":"cut sh`)
	ada.Room = w.Host()
	equal(t, "the invitation", ada.Room.Human, r.Human)
	equal(t, "the room after a crash", ada.String(), streamed.String())
	equal(t, "the next seq", ada.Say("@ada back"), speakers*each+1)
	_, page := ada.Room.Call("GET", "/api/messages?after=10&limit=2", ada.Token, "")
	equal(t, "a page", strings.Count(page, `"seq"`), 2)
	charter, _ := os.ReadFile(filepath.Join(filepath.Dir(logs[0]), "room.json"))
	lacks(t, string(charter), ada.Token)

	ada.Room.Stop()
	for want, text := range map[string]string{
		"damaged at line 3": strings.Replace(string(stored), `{"seq":2,`, `{"seq":2`, 1),
		"newer version":     strings.Replace(string(stored), `{"version":1}`, `{"version":2}`, 1) + "{",
	} {
		write(t, logs[0], text)
		has(t, finish(t, w, 1, "host"), want)
		after, _ := os.ReadFile(logs[0])
		equal(t, "the file is as it was", string(after) == text, true)
	}
}

func TestTLS(t *testing.T) {
	w := newWorld(t)
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	der, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	key := write(t, filepath.Join(w.Root, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	cert := write(t, filepath.Join(w.Root, "cert.pem"), "\uFEFF"+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	r := w.Host("--cert", cert, "--key", key)
	has(t, r.URL, "https://127.0.0.1:")
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	r.Client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	ada := r.Join(r.Human, "ada")

	far := e2e.NewWorld(t)
	has(t, finish(t, far, 1, "join", r.URL+"/#"+r.Agent, "--name", "bob"), "--ca")
	far.Env = append(far.Env, "RADIAN_ROOM_INVITATION="+r.Agent)
	far.StartRoom("join", r.URL, "--name", "bob", "--ca", cert).AwaitTold("answers to @bob")
	ada.Say("@bob /help")
	ada.Await("bob: /")
}
