// Package scripted is a model for tests, benchmarks and the demo: an HTTP
// server on loopback that plays a script, and rejects what real APIs reject.
// It shares no code with the adapters that it checks.
package scripted

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Server plays replies over every protocol.
type Server struct {
	// URL is the base URL, with its version segment.
	URL string

	listener net.Listener
	http     *http.Server
	calls    atomic.Int64 // numbers the tool calls
	fast     atomic.Bool

	mu       sync.Mutex
	key      string
	public   bool
	visits   []string
	script   []*cue
	requests []string
	headers  []http.Header
	faults   []string
	holds    map[string]*hold
}

// A protocol is one API. An answer is streamed as opening, calls and finish.
type protocol struct {
	check   func(request []byte) error
	opening func(*stream, *Reply)
	calls   func(*stream, *Reply, []Call)
	finish  func(*stream, *Reply, Usage)
	fail    func(*stream, *Failure)
}

// A cue is a reply with what can be worked out before a request comes.
type cue struct {
	Reply
	escaped  []byte // When, as it stands in a JSON string
	openings map[*protocol]func() []byte
}

type hold struct {
	reached, released chan struct{}
	reach, release    func()
}

// Start serves the replies on a free port. It panics if there is none.
func Start(replies ...Reply) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Sprintf("scripted: %v", err))
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/v1", listener: listener, holds: map[string]*hold{}}
	mux := http.NewServeMux()
	for pattern, p := range protocols {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.answer(w, r, p) })
	}
	mux.HandleFunc("GET /v1/models", s.listModels)
	s.control(mux)
	s.http = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.visit(r)
		mux.ServeHTTP(w, r)
	})}
	s.Add(replies...)
	go func() { _ = s.http.Serve(listener) }() // It returns only on Close.
	return s
}

var protocols = map[string]*protocol{
	"POST /v1/chat/completions": &chat,
	"POST /v1/responses":        &responses,
	"POST /v1/messages":         &anthropic,
	"POST /v1/models/{model}":   &gemini,
}

// Close ends every stream and stops the server.
func (s *Server) Close() {
	_ = s.http.Close()
	_ = s.listener.Close() // Serve may not have taken it over yet.
}

// Fast is for benchmarks: from now on requests are neither checked nor
// recorded, and Add encodes its replies at once.
func (s *Server) Fast() { s.fast.Store(true) }

// RequireKey answers 401 to any request that lacks this key.
func (s *Server) RequireKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// PublishModels shows the list of models to anyone, as many gateways do.
func (s *Server) PublishModels() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.public = true
}

// Add appends to the script. A request gets the first reply whose When it holds.
func (s *Server) Add(replies ...Reply) {
	for _, reply := range replies {
		quoted := encode(reply.When)
		c := &cue{Reply: reply, escaped: quoted[1 : len(quoted)-1], openings: map[*protocol]func() []byte{}}
		for _, p := range protocols {
			c.openings[p] = sync.OnceValue(func() []byte {
				var out stream
				p.opening(&out, &c.Reply)
				return out.Bytes()
			})
			if s.fast.Load() {
				c.openings[p]()
			}
		}
		s.mu.Lock()
		s.script = append(s.script, c)
		s.mu.Unlock()
	}
}

// Requests returns the body of every request for an answer, oldest first.
func (s *Server) Requests() []string { return snapshot(s, &s.requests) }

// Visits returns the method and path of every request of any kind, oldest first.
func (s *Server) Visits() []string { return snapshot(s, &s.visits) }

func (s *Server) visit(r *http.Request) {
	if !s.fast.Load() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.visits = append(s.visits, r.Method+" "+r.URL.Path)
	}
}

// Headers returns the headers of every request for an answer.
func (s *Server) Headers() []http.Header { return snapshot(s, &s.headers) }

// Faults says why requests were rejected as a real API would reject them.
func (s *Server) Faults() []string { return snapshot(s, &s.faults) }

// Unused returns the replies that no request has taken, but for repeating ones.
func (s *Server) Unused() (replies []Reply) {
	for _, c := range snapshot(s, &s.script) {
		if !c.Repeat {
			replies = append(replies, c.Reply)
		}
	}
	return replies
}

func snapshot[T any](s *Server, list *[]T) []T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(*list)
}

// Held is closed once a reply has reached the hold of this name.
func (s *Server) Held(name string) <-chan struct{} { return s.hold(name).reached }

// Release ends the hold of this name for good, even before it is reached.
func (s *Server) Release(name string) { s.hold(name).release() }

func (s *Server) hold(name string) *hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holds[name] == nil {
		h := &hold{reached: make(chan struct{}), released: make(chan struct{})}
		h.reach = sync.OnceFunc(func() { close(h.reached) })
		h.release = sync.OnceFunc(func() { close(h.released) })
		s.holds[name] = h
	}
	return s.holds[name]
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, p *protocol) {
	body := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, body); err != nil || !s.admit(w, r) {
		return
	}
	if err := s.record(r, body, p); err != nil {
		refuse(w, http.StatusBadRequest, "invalid_request_error", err.Error())
		return
	}
	c := s.take(body)
	if c == nil {
		refuse(w, http.StatusBadRequest, "script_ended", "the scripted model has no reply left for this request")
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if c.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range c.Headers {
		w.Header().Set(name, value)
	}
	if c.Status != 0 || c.SSE != "" {
		w.WriteHeader(cmp.Or(c.Status, http.StatusOK))
		_, _ = io.WriteString(w, c.Body+c.SSE)
		return
	}
	s.play(w, r, p, c, len(body))
}

func (s *Server) admit(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	given := cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), bearer)
	if s.key != "" && given != s.key && (!s.public || r.Method != http.MethodGet) {
		refuse(w, http.StatusUnauthorized, "authentication_error", "Incorrect API key provided: "+given)
		return false
	}
	return true
}

func (s *Server) record(r *http.Request, body []byte, p *protocol) error {
	if s.fast.Load() {
		return nil
	}
	err := p.check(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.headers = append(s.requests, string(body)), append(s.headers, r.Header)
	if err != nil {
		s.faults = append(s.faults, fmt.Sprintf("request %d: %v", len(s.requests), err))
	}
	return err
}

func (s *Server) take(body []byte) *cue {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, repeat := range []bool{false, true} {
		for i, c := range s.script {
			if c.Repeat == repeat && (bytes.Contains(body, c.escaped) || bytes.Contains(body, []byte(c.When))) {
				if !repeat {
					s.script = slices.Delete(s.script, i, i+1)
				}
				return c
			}
		}
	}
	return nil
}

// play streams a reply. A failed write means that the client has left.
func (s *Server) play(w http.ResponseWriter, r *http.Request, p *protocol, c *cue, requestSize int) {
	flush := http.NewResponseController(w).Flush
	_, _ = w.Write(c.openings[p]())
	if c.Hold != "" {
		_ = flush()
		h := s.hold(c.Hold)
		h.reach()
		select {
		case <-h.released:
		case <-r.Context().Done():
			return
		}
	}
	var rest stream
	p.calls(&rest, &c.Reply, s.number(c.Calls))
	switch {
	case c.Error != nil:
		p.fail(&rest, c.Error)
	case !c.Cut && !c.Stall:
		estimate := Usage{Input: requestSize / 4, Output: (len(c.Think)+len(c.text()))/4 + 1}
		p.finish(&rest, &c.Reply, *cmp.Or(c.Usage, &estimate))
	}
	_, _ = w.Write(rest.Bytes())
	for c.Stall && flush() == nil {
		select {
		case <-time.After(50 * time.Millisecond):
			_, _ = io.WriteString(w, ": keepalive\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

// number returns the calls with ID and Raw filled in.
func (s *Server) number(calls []Call) []Call {
	calls = slices.Clone(calls)
	for i, call := range calls {
		calls[i].ID = cmp.Or(call.ID, fmt.Sprintf("call_%d", s.calls.Add(1)))
		if call.Args != nil {
			calls[i].Raw = string(encode(call.Args))
		} else {
			calls[i].Raw = cmp.Or(call.Raw, "{}")
		}
	}
	return calls
}

func (s *Server) listModels(w http.ResponseWriter, r *http.Request) {
	if s.admit(w, r) {
		_, _ = w.Write(encode(object{"data": []object{{"id": "scripted"}}, "models": []object{{"name": "models/scripted"}}}))
	}
}

func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(object{"error": Failure{kind, message}}))
}
