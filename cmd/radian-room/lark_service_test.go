package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"
	"github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

const larkSecret = "lark-secret-0123456789"

// A larkService stands in for Lark. Its handshake and frames follow the SDK's
// source, and its limits and errors the vendor's documentation.
type larkService struct {
	*httptest.Server
	t *testing.T

	mu          sync.Mutex
	socket      *websocket.Conn
	connections int
	events      int
	acks        int
	uuids       map[string]bool
	// said holds what the bot has sent, each as "chat text", and read how many of them a test has passed.
	said []string
	read int
	// faults answer the next messages: "limit", "lost" (stored, but the answer is 502) or "refuse".
	faults []string
	// notBefore is the end of the wait that a 429 asked for.
	notBefore time.Time
	times     []time.Time
}

func startLark(t *testing.T, w *e2e.World) *larkService {
	l := &larkService{t: t, uuids: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /callback/ws/endpoint", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"AppSecret":"`+larkSecret+`"`) {
			fmt.Fprint(w, `{"code":1000040345,"msg":"app_id or app_secret is invalid"}`)
			return
		}
		fmt.Fprintf(w, `{"code":0,"data":{"URL":"ws://%s/ws?device_id=1&service_id=1",
			"ClientConfig":{"ReconnectCount":-1,"ReconnectInterval":1,"PingInterval":120}}}`, r.Host)
	})
	mux.HandleFunc("POST /open-apis/auth/v3/tenant_access_token/internal", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"code":0,"tenant_access_token":"t-1","expire":7200}`)
	})
	mux.HandleFunc("GET /ws", l.accept)
	mux.HandleFunc("POST /open-apis/im/v1/messages", l.create)
	l.Server = httptest.NewServer(mux)
	t.Cleanup(l.Close)
	w.Env = append(w.Env, "LARK_APP_ID=cli_test", "LARK_APP_SECRET="+larkSecret)
	return l
}

func (l *larkService) with(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

func (l *larkService) until(what string, holds func() bool) {
	l.t.Helper()
	e2e.Eventually(l.t, what, func() (ok bool) {
		l.with(func() { ok = holds() })
		return ok
	})
}

func (l *larkService) accept(w http.ResponseWriter, r *http.Request) {
	socket, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	l.with(func() { l.socket, l.connections = socket, l.connections+1 })
	for {
		var frame ws.Frame
		if _, data, err := socket.ReadMessage(); err != nil || frame.Unmarshal(data) != nil {
			return
		}
		if strings.Contains(string(frame.Payload), `"code":200`) {
			l.with(func() { l.acks++ })
		}
	}
}

func (l *larkService) create(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	raw, _ := io.ReadAll(r.Body)
	var body map[string]string
	var content map[string]map[string][][]map[string]string
	if json.Unmarshal(raw, &body) != nil || json.Unmarshal([]byte(body["content"]), &content) != nil || len(raw) > 30_000 || body["msg_type"] != "post" ||
		len(body["uuid"]) > 50 || r.Header.Get("Authorization") != "Bearer t-1" || r.URL.Query().Get("receive_id_type") != "chat_id" {
		l.t.Errorf("Lark would refuse these %d bytes: %.300s", len(raw), raw)
		return
	}
	if time.Now().Before(l.notBefore) {
		l.t.Error("a message came during the wait that Lark had asked for")
	}
	fault := ""
	if l.times = append(l.times, time.Now()); len(l.times) > 5 && time.Since(l.times[len(l.times)-6]) < time.Second {
		l.t.Error("more than 5 messages came in a second")
	}
	if len(l.faults) > 0 {
		fault, l.faults = l.faults[0], l.faults[1:]
	}
	w.Header().Set("Content-Type", "application/json")
	switch fault {
	case "limit":
		l.notBefore = time.Now().Add(time.Second)
		w.Header().Set("x-ogw-ratelimit-reset", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"code":99991400,"msg":"request trigger frequency limit"}`)
		return
	case "refuse":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"code":230002,"msg":"The bot can not be outside the group."}`)
		return
	}
	if element := content["zh_cn"]["content"][0][0]; !l.uuids[body["uuid"]] && element["tag"] == "text" {
		l.uuids[body["uuid"]], l.said = true, append(l.said, body["receive_id"]+" "+element["text"])
	}
	if fault == "lost" {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	fmt.Fprint(w, `{"code":0,"msg":"success","data":{"message_id":"om_sent"}}`)
}

// message makes an event. @_user_1 in its content mentions the bot, and @_user_2 a colleague.
func (l *larkService) message(user, chat, kind string, content args) []byte {
	l.events++
	inner, _ := json.Marshal(content)
	event, _ := json.Marshal(args{
		"schema": "2.0", "header": args{"event_id": fmt.Sprint("e", l.events), "event_type": "im.message.receive_v1"},
		"event": args{
			"sender": args{"sender_id": args{"open_id": user}, "sender_type": "user"},
			"message": args{
				"message_id": fmt.Sprint("om_", l.events), "chat_id": chat, "chat_type": "group", "create_time": fmt.Sprint(1_700_000_000_000 + l.events),
				"message_type": kind, "content": string(inner),
				"mentions": []args{{"key": "@_user_1", "name": "Helper", "mentioned_type": "bot"}, {"key": "@_user_2", "name": "Wen", "mentioned_type": "user"}},
			},
		},
	})
	return event
}

func (l *larkService) text(user, chat, text string) []byte {
	return l.message(user, chat, "text", args{"text": "@_user_1 " + text})
}

// deliver sends events back to back, and waits until each is acknowledged.
func (l *larkService) deliver(events ...[]byte) {
	l.t.Helper()
	var want int
	l.with(func() {
		want = l.acks + len(events)
		for _, event := range events {
			frame := ws.Frame{Method: int32(ws.FrameTypeData), Payload: event, Headers: ws.Headers{{Key: "type", Value: "event"}, {Key: "sum", Value: "1"}}}
			data, _ := frame.Marshal()
			if err := l.socket.WriteMessage(websocket.BinaryMessage, data); err != nil {
				l.t.Error(err)
			}
		}
	})
	l.until("the acknowledgements", func() bool { return l.acks == want })
}

func (l *larkService) awaitConnection(n int) {
	l.t.Helper()
	l.until("a connection", func() bool { return l.connections == n })
}

// next returns the next thing that the bot says.
func (l *larkService) next() (said string) {
	l.t.Helper()
	l.until("the bot to speak", func() bool { return len(l.said) > l.read })
	l.with(func() { said, l.read = l.said[l.read], l.read+1 })
	return said
}

func (l *larkService) expect(starts ...string) {
	l.t.Helper()
	for _, start := range starts {
		if said := l.next(); !strings.HasPrefix(said, start) {
			l.t.Fatalf("the bot said %q, not %q", said, start)
		}
	}
}
