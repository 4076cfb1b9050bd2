package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

var (
	twoReads = []scripted.Call{{Name: "read", Args: object{"path": "a"}}, {Name: "read", Args: object{"path": "é"}}}
	oneRetry = settings.Provider{Retries: new(1)}
	fine     = scripted.Reply{Say: "fine"}
)

func calls(m *Message) (calls []string) {
	for _, part := range m.Parts {
		if part.Kind == CallPart {
			calls = append(calls, part.Name+part.Args)
		}
	}
	return calls
}

// W02: the calls count though the reply ends with a plain stop.
func TestStreamsTextReasoningAndParallelCalls(t *testing.T) {
	priced := settings.Provider{Prices: settings.Prices{InputPrice: new(10.0), CachedPrice: new(1.0), OutputPrice: new(50.0)}}
	eachProtocol(t, priced, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Think: "let me see", Say: "I will look", Calls: twoReads, Finish: "stop", Usage: &scripted.Usage{Input: 1000, Cached: 900, Output: 20}})
		var pieces []string
		reply, err := c.Stream(t.Context(), &Request{Messages: []*Message{Say(User, "hi")}}, func(p Progress) {
			pieces = append(pieces, p.Reasoning+"|"+p.Text)
		})
		if err != nil {
			t.Fatal(err)
		}
		if want := []string{"let |", "me |", "see|", "|I ", "|will ", "|look"}; !slices.Equal(pieces, want) {
			t.Errorf("streamed %q", pieces)
		}
		if got := calls(reply.Message); !slices.Equal(got, []string{`read{"path":"a"}`, `read{"path":"é"}`}) || reply.Stop != Finished {
			t.Errorf("got %q, stop %v", got, reply.Stop)
		}
		if u := reply.Usage; u.Input != 1000 || u.Cached != 900 || u.Output != 20 || math.Abs(u.Cost-0.0029) > 1e-9 {
			t.Errorf("usage is %+v", u)
		}
	})
}

func TestLengthStopsAndRefusals(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Say: "long", Finish: "length"}, scripted.Reply{Calls: twoReads, Finish: "refusal"})
		if reply, _, err := ask(t, c); err != nil || reply.Stop != Truncated || reply.Message.Text() != "long" {
			t.Errorf("got %+v, %v", reply, err)
		}
		if reply, retries, err := ask(t, c); err != nil || reply.Stop != Refused || reply.Reason == "" || retries != nil || calls(reply.Message) != nil {
			t.Errorf("got %+v, %q, %v", reply, retries, err)
		}
	})
}

func TestARefusedLevelDoesNotEndTheSession(t *testing.T) {
	for _, c := range []struct{ protocol, field, complaint, notice string }{
		{"chat", "reasoning_effort", `{"message":"` + "`reasoning_effort`" + ` is not supported with this model"}`, "own level"},
		{"responses", "effort", `{"message":"Unsupported value: 'low' is not supported","param":"reasoning.effort"}`, "own level"},
		{"responses", "summary", `{"message":"Your organization must be verified","param":"reasoning.summary"}`, "show the reasoning"},
		{"anthropic", "budget_tokens", `{"message":"\"thinking.type.enabled\" is not supported for this model."}`, "own level"},
		{"gemini", "thinkingLevel", `{"message":"Thinking level LOW is not supported for this model."}`, "own level"},
	} {
		s := serve(t, scripted.Reply{When: c.field, Status: 400, Body: `{"error":` + c.complaint + "}", Repeat: true}, scripted.Reply{Say: "fine", Repeat: true})
		client, notices := connect(t, s, c.protocol, settings.Provider{}), ""
		for range 2 {
			if _, err := client.Stream(t.Context(), &Request{Messages: []*Message{Say(User, "hi")}, Thinking: "low"}, func(p Progress) { notices += p.Retry }); err != nil {
				t.Fatal(err)
			}
		}
		if strings.Count(notices, c.notice) != 1 || len(s.Requests()) != 3 {
			t.Errorf("%s: %d requests, and the notices %q", c.field, len(s.Requests()), notices)
		}
		wantText(t, requestOf(t, client, &Request{Thinking: "high"}), strings.Replace(c.field, "summary", `"reasoning":{"effort":"high"}`, 1))
	}
}

func TestW01ACutStreamIsRetriedAndThenFails(t *testing.T) {
	eachProtocol(t, oneRetry, func(t *testing.T, s *scripted.Server, c *client) {
		cut := scripted.Reply{Say: "half", Calls: twoReads, Cut: true}
		s.Add(cut, cut, cut, fine)
		reply, retries, err := ask(t, c)
		wantError(t, err, "broke off", "/retry")
		if reply.Message != nil || len(retries) != 1 || len(s.Requests()) != 2 {
			t.Errorf("got %+v after %q", reply, retries)
		}
		if reply, _, err = ask(t, c); err != nil || len(reply.Message.Parts) != 1 || reply.Message.Text() != "fine" {
			t.Errorf("the second try gave %+v, %v", reply.Message, err)
		}
	})
}

func TestW03CutArgumentsAreNeverRepaired(t *testing.T) {
	const cut = `{"path":"a","content":"pack`
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		for _, finish := range []string{"length", "stop"} {
			s.Add(scripted.Reply{Calls: []scripted.Call{{Name: "write", Raw: cut}}, Finish: finish})
		}
		reply, retries, err := ask(t, c)
		if c.Protocol == "gemini" { // It reports such a call in place of passing it on.
			wantError(t, err, "malformed tool call")
			if len(retries) != 1 {
				t.Errorf("retried %q", retries)
			}
			return
		}
		second, _, _ := ask(t, c)
		if want := []string{"write" + cut}; reply.Stop != Truncated || !slices.Equal(calls(reply.Message), want) || !slices.Equal(calls(second.Message), want) {
			t.Errorf("got %+v and %+v", reply.Message, second.Message)
		}
	})
}

func TestW04AStallEndsThoughCommentsKeepComing(t *testing.T) {
	eachProtocol(t, settings.Provider{IdleTimeout: 0.2, Retries: new(1)}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Say: "silent", Hold: "for ever"}, scripted.Reply{Say: "comments", Stall: true, Repeat: true})
		_, retries, err := ask(t, c)
		wantError(t, err, "stalled", "idleTimeout")
		wantText(t, fmt.Sprint(retries), "stalled", "retry 1 of 1")
	})
}

func TestW04CancelWorksInAStreamAndInAWait(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Say: "a", Stall: true}, scripted.Reply{Status: 429, Headers: map[string]string{"Retry-After": "290"}})
		for range 2 {
			ctx, cancel := context.WithCancel(t.Context())
			if _, err := c.Stream(ctx, &Request{Messages: []*Message{Say(User, "hi")}}, func(Progress) { cancel() }); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestW05RetryAfterIsKeptAndShown(t *testing.T) {
	t.Parallel()
	s := serve(t, scripted.Reply{Status: 429, Body: `{"error":{"message":"Slow down"}}`, Headers: map[string]string{"Retry-After": "3"}}, fine)
	start := time.Now()
	_, retries, err := ask(t, connect(t, s, "chat", settings.Provider{}))
	// Load can only lengthen the wait, so this bound cannot fail by chance.
	if err != nil || time.Since(start) < 3*time.Second || len(s.Requests()) != 2 {
		t.Errorf("got %v after %v", err, time.Since(start))
	}
	wantText(t, fmt.Sprint(retries), "HTTP 429", "Slow down", "retry 1 of 4 in 3s")
}

func TestEveryFormOfRetryAfter(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		1500 * time.Millisecond: {"Retry-After-Ms": {"1500"}, "Retry-After": {"2"}},
		time.Hour:               {"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}},
		0:                       {"Retry-After": {"soon"}},
	} {
		if got := retryAfter(header); got > want || got < want*9/10 {
			t.Errorf("%v gives %v", header, got)
		}
	}
	if f := classify(429, []byte(`{"error":{"code":429,"message":"You exceeded your current quota","details":[{},{"retryDelay":"37s"}]}}`)); f.wait != 37*time.Second || !f.transient {
		t.Errorf("Gemini's retryDelay gives %+v", f)
	}
}

func TestW06AnErrorInsideAStream(t *testing.T) {
	eachProtocol(t, oneRetry, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Calls: twoReads, Error: &scripted.Failure{Type: "overloaded_error", Message: "Overloaded"}},
			scripted.Reply{Calls: twoReads, Error: &scripted.Failure{Type: "invalid_request_error", Message: "Not on my watch"}})
		reply, retries, err := ask(t, c)
		wantError(t, err, "Not on my watch")
		wantText(t, fmt.Sprint(retries), "Overloaded")
		if reply.Message != nil {
			t.Errorf("got %+v", reply.Message)
		}
	})
}

func TestW07CallsAreToldApart(t *testing.T) {
	for name, pieces := range map[string][]string{
		"no index":    {`{"id":"a","function":{"name":"f","arguments":"{\"x\""}}`, `{"function":{"arguments":":1}"}}`, `{"id":"b","function":{"name":"g"}}`},
		"interleaved": {`{"id":"a","function":{"name":"f","arguments":"{\"x\""}}`, `{"id":"b","function":{"name":"g"}}`, `{"id":"a","function":{"name":"f","arguments":":1}"}}`},
		"always 0":    {`{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\":1}"}}`, `{"index":0,"id":"b","function":{"name":"g","arguments":"{}"}}`},
		"one id":      {`{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\":1}"}}`, `{"index":1,"id":"a","function":{"name":"g"}}`},
		"nothing":     {`{"function":{"name":"f","arguments":{"x":1}}}`, `{"function":{"name":"g","arguments":"{}"}}`},
	} {
		var stream strings.Builder
		for _, piece := range pieces {
			fmt.Fprintf(&stream, "data: {\"choices\":[{\"delta\":{\"tool_calls\":[%s]}}]}\n\n", piece)
		}
		a, _, err := decodeStream("chat", strings.NewReader(stream.String()+`data: {"choices":[{"finish_reason":"tool_calls"}]}`+"\n\n"))
		m := a.message("p/m", []*Message{{Parts: []Part{{Kind: CallPart, ID: "b"}}}})
		if err != nil || !slices.Equal(calls(m), []string{`f{"x":1}`, "g{}"}) || m.Parts[0].ID == m.Parts[1].ID || m.Parts[1].ID == "b" {
			t.Errorf("%s: got %+v, %v", name, m.Parts, err)
		}
	}
}

func TestSSEByTheStandard(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	stream := "\ufeff: hello\r\revent: novel\rdata: ???\r\rdata:{\"choices\":\r\ndata: [{\"delta\":{\"content\":\"" + long + "\"},\"finish_reason\":\"stop\"}]}\n\n"
	if _, shown, err := decodeStream("chat", strings.NewReader(stream)); err != nil || shown.Text != long {
		t.Errorf("got %d bytes, %v", len(shown.Text), err)
	}
	_, _, err := decodeStream("chat", strings.NewReader("data: {\"choices\":[{\"del\n\n"+stream))
	wantError(t, err, "unreadable")
}

func TestUsageIsEstimatedWhereNoneComes(t *testing.T) {
	s := serve(t, scripted.Reply{SSE: `data: {"choices":[{"delta":{"content":"12345678"},"finish_reason":"stop"}]}` + "\n\n"})
	reply, _, err := ask(t, connect(t, s, "chat", settings.Provider{}), Say(User, strings.Repeat("four", 1000)))
	if u := reply.Usage; err != nil || u.Input < 1000 || u.Input > 1010 || u.Output != 2 {
		t.Errorf("got %+v, %v", u, err)
	}
}

func TestRateWindows(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	header := http.Header{}
	for name, value := range map[string]string{
		"x-ratelimit-limit-requests": "60", "x-ratelimit-remaining-requests": "59", "x-ratelimit-reset-requests": "6m0s",
		"anthropic-ratelimit-input-tokens-limit": "1000", "anthropic-ratelimit-input-tokens-remaining": "0",
		"anthropic-ratelimit-input-tokens-reset": "2030-01-01T00:00:30Z", "x-ratelimit-remaining-tokens": "many",
	} {
		header.Set(name, value)
	}
	want := []Limit{{"input tokens", 1000, 0, now.Add(30 * time.Second), "p"}, {"requests", 60, 59, now.Add(6 * time.Minute), "p"}}
	if got := limits("p", header, now); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestTheConnectionIsKeptAndMessagesAreEncodedOnce(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Say: "fine", Repeat: true})
		reused, encodings := 0, map[*encoding]bool{}
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
			if info.Reused {
				reused++
			}
		}})
		r := &Request{Messages: []*Message{Say(User, "hi")}}
		for range 5 {
			if _, err := c.Stream(ctx, r, func(Progress) {}); err != nil {
				t.Fatal(err)
			}
			encodings[r.Messages[0].sent.Load()] = true
		}
		if length := s.Headers()[0].Get("Content-Length"); reused == 0 || len(encodings) != 1 || length != fmt.Sprint(len(s.Requests()[0])) {
			t.Errorf("%d reused connections, %d encodings, Content-Length %q", reused, len(encodings), length)
		}
	})
}
