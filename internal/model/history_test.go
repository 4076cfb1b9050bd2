package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

var picture = Part{Kind: ImagePart, Image: &event.Image{MIME: "image/png", Data: []byte("\x89PNG")}}

const pictureBase64 = "iVBORw=="

func text(text string) Part { return Part{Kind: TextPart, Text: text} }

// answered returns m, and a result with these parts for each of its calls.
func answered(m *Message, parts ...Part) []*Message {
	messages := []*Message{m}
	for _, part := range m.Parts {
		if part.Kind == CallPart {
			messages = append(messages, &Message{Role: Result, CallID: part.ID, Tool: part.Name, Parts: parts})
		}
	}
	return messages
}

// turn adds a prompt, a step with reasoning and two calls, and an answer. Each
// message goes through JSON, as it does in a journal.
func turn(t *testing.T, s *scripted.Server, c *client, history []*Message) []*Message {
	t.Helper()
	s.Add(scripted.Reply{Think: "plan it", Say: "looking", Calls: twoReads}, scripted.Reply{Think: "sum up", Say: "done"})
	history = append(history, &Message{Role: User, Parts: []Part{text("see"), picture}})
	for range 2 {
		reply, _, err := ask(t, c, history...)
		if err != nil {
			t.Fatal(err)
		}
		stored := &Message{}
		if err := unmarshal(marshal(reply.Message), stored); err != nil {
			t.Fatal(err)
		}
		history = append(history, answered(stored, text("a picture"), picture)...)
	}
	return history
}

func last(s *scripted.Server) string { return s.Requests()[len(s.Requests())-1] }

// signed counts the scripted model's signatures in its last request.
func signed(s *scripted.Server) int {
	return len(regexp.MustCompile(`"[0-9a-f]{64}"`).FindAllString(last(s), -1))
}

func TestAllTwelveSwitchesAndBack(t *testing.T) {
	for _, from := range protocolNames {
		for _, to := range slices.DeleteFunc(slices.Clone(protocolNames), func(to string) bool { return to == from }) {
			t.Run(from+" to "+to, func(t *testing.T) {
				s := serve(t)
				first, second := connect(t, s, from, settings.Provider{}), connect(t, s, to, settings.Provider{})
				history := turn(t, s, second, turn(t, s, first, nil))
				if images, answers := strings.Count(last(s), pictureBase64), strings.Count(last(s), "looking"); images != 6 || answers != 2 {
					t.Errorf("%d images and %d answers are in %s", images, answers, last(s))
				}
				turn(t, s, first, history)
			})
		}
	}
}

func TestSignedReasoningIsReplayedWithinItsEpoch(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		history := append(turn(t, s, c, nil), Say(User, "more"))
		s.Add(scripted.Reply{Say: "fine", Repeat: true})
		for epoch, want := range map[int]int{0: 2, 2: 1, len(history): 0} {
			if _, err := c.Stream(t.Context(), &Request{Messages: history, Epoch: epoch}, func(Progress) {}); err != nil {
				t.Fatal(err)
			}
			if c.Protocol == "chat" { // Its reasoning has no signature, and DeepSeek needs it.
				wantText(t, last(s), `"reasoning_content":"plan it"`)
			} else if signed(s) != want {
				t.Errorf("from message %d on, %d signatures are in %s", epoch, signed(s), last(s))
			}
		}
	})
}

func TestARequestOnlyGrows(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		turn(t, s, c, turn(t, s, c, nil))
		before := ""
		for _, request := range s.Requests() {
			request = strings.ReplaceAll(request, `,"cache_control":{"type":"ephemeral"}`, "")
			if !strings.HasPrefix(request, before) {
				t.Fatalf("%s\ndoes not start with\n%s", request, before)
			}
			before = strings.TrimSuffix(request, "]}")
		}
	})
}

func TestH02H03H04AFlawedHistoryIsMended(t *testing.T) {
	id := strings.Repeat("fc|a+b/=.", 50)
	history := slices.Concat(
		[]*Message{Say(User, "hi"), {Role: Assistant, Parts: []Part{{Kind: ReasoningPart, Text: "cancelled here"}, text(" \n")}}, {Role: Assistant}, Say(User, "again")},
		answered(&Message{Role: Assistant, Parts: []Part{text(""), {Kind: CallPart, ID: id + "1", Name: "f", Args: `{"cut`}, {Kind: CallPart, ID: id + "2", Name: "f", Args: "[]"}}}),
	)
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(fine, fine)
		for _, c := range []*client{c, connect(t, s, string(c.Protocol), settings.Provider{})} {
			if _, _, err := ask(t, c, history...); err != nil {
				t.Fatal(err)
			}
		}
		wantText(t, last(s), "!cancelled here", "!fc|", "!cut", "(no output)")
		if s.Requests()[0] != last(s) {
			t.Error("two clients mapped the ids differently")
		}
	})
}

func TestAnyHistoryIsAccepted(t *testing.T) {
	words := rapid.OneOf(rapid.SampledFrom([]string{"", " ", "\xff", "{}", `{"a":1}`, `"x"`}), rapid.String())
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{Say: "fine", Repeat: true})
		rapid.Check(t, func(r *rapid.T) {
			history := []*Message{Say(User, "hi")}
			for i := range rapid.IntRange(0, 5).Draw(r, "messages") {
				m := &Message{Role: Assistant, Model: rapid.SampledFrom([]string{c.info.Name, "other/m"}).Draw(r, "model")}
				for j, kind := range rapid.SliceOfN(rapid.SampledFrom([]PartKind{TextPart, ReasoningPart, CallPart}), 0, 4).Draw(r, "parts") {
					word := words.Draw(r, "word")
					m.Parts = append(m.Parts, Part{Kind: kind, Text: word, ID: fmt.Sprint(i, "-", j, "-", word), Name: "f" + word, Args: word})
				}
				output := []Part{text(words.Draw(r, "output")), picture}
				history = append(history, answered(m, output[:rapid.IntRange(0, 2).Draw(r, "outputs")]...)...)
				history = append(history, Say(User, words.Draw(r, "steer")))
			}
			if _, _, err := ask(t, c, history...); err != nil {
				r.Fatal(err)
			}
		})
	})
}

func TestARefusedImageDoesNotEndTheSession(t *testing.T) {
	eachProtocol(t, settings.Provider{}, func(t *testing.T, s *scripted.Server, c *client) {
		s.Add(scripted.Reply{When: pictureBase64, Status: 400, Body: "image input is not supported"}, fine, fine)
		m := &Message{Role: User, Parts: []Part{text("see"), picture}}
		_, retries, _ := ask(t, c, m)
		wantText(t, fmt.Sprint(retries), "without the images")
		if _, retries, err := ask(t, c, m); err != nil || retries != nil {
			t.Errorf("the next request gave %v after %q", err, retries)
		}
		wantText(t, last(s), "image is left out", "!"+pictureBase64)
	})
}

func TestServerQuirks(t *testing.T) {
	history := slices.Concat([]*Message{Say(User, "hi")},
		answered(&Message{Role: Assistant, Parts: []Part{{Kind: CallPart, ID: "functions.read:0", Name: "read", Args: "{}"}}}, text("ok")),
		[]*Message{Say(User, "steer")})
	const mark = `,"cache_control":{"type":"ephemeral"}}`
	for _, c := range []struct {
		protocol, host, model, level string
		want                         []string
	}{
		{"chat", "gateway.invalid", "m", "", []string{"!reasoning", "!max_", "!cache", "!store", "!tools", `"content":"steer"`}},
		{"chat", "api.openai.com", "gpt-5", "off", []string{`"prompt_cache_key":"k"`, `"reasoning_effort":"none"`}},
		{"chat", "eu.api.openai.com", "gpt-5", "", []string{`"prompt_cache_key":"k"`, `"store":false`}},
		{"chat", "openrouter.ai", "anthropic/claude-opus-5", "high", []string{`"reasoning":{"effort":"high"}`, `"sys","type":"text"` + mark, `"hi","type":"text"` + mark, `"steer","type":"text"` + mark}},
		{"chat", "api.deepseek.com", "deepseek-v4-pro", "off", []string{`"thinking":{"type":"disabled"}`, `"reasoning_content":" "`}},
		{"chat", "dashscope.aliyuncs.com", "qwen3.6-plus", "low", []string{`"enable_thinking":true`, `"thinking_budget":2048`}},
		{"chat", "localhost:9", "Qwen3-8B", "off", []string{`"chat_template_kwargs":{"enable_thinking":false}`}},
		{"chat", "api.moonshot.ai", "kimi-k3", "", []string{`"tool_call_id":"functions.read:0"`}},
		{"chat", "api.mistral.ai", "m", "", []string{`"tool_call_id":"` + offline(t, "chat", "p/devstral", "").callID("functions.read:0")[:9] + `"`, `"assistant","content":"Noted."},{"role":"user"`}},
		{"chat", "generativelanguage.googleapis.com", "gemini-3-pro", "", []string{`"thought_signature":"` + unsignedCall}},
		{"responses", "api.openai.com", "gpt-5", "", []string{`"prompt_cache_key":"k"`, "reasoning.encrypted_content", "!effort"}},
		{"anthropic", "api.anthropic.com", "claude-opus-4-7", "", []string{"!thinking", `"sys","type":"text"` + mark, `"hi","type":"text"` + mark, `"steer","type":"text"` + mark}},
		{"anthropic", "api.anthropic.com", "claude-fable-5-1", "off", []string{`"type":"adaptive"`, `"effort":"low"`, "!budget"}},
		{"anthropic", "api.anthropic.com", "claude-opus-5-5", "off", []string{`"effort":"low"`, "!disabled"}},
		{"anthropic", "api.anthropic.com", "claude-sonnet-5-5", "off", []string{`"effort":"low"`, "!disabled"}},
		{"anthropic", "api.anthropic.com", "claude-haiku-5-5", "off", []string{`"type":"disabled"`}},
		{"anthropic", "api.anthropic.com", "claude-opus-5-5", "max", []string{`"effort":"max"`}},
		{"anthropic", "gateway.invalid", "claude-sonnet-4", "low", []string{`"budget_tokens":2048`}},
		{"chat", "openrouter.ai", "anthropic/claude-opus-5.5", "off", []string{`"reasoning":{"effort":"low"}`}},
		{"anthropic", "api.anthropic.com", "claude-haiku-4-5-20251001", "max", []string{`"budget_tokens":24000`, `"max_tokens":32000`, "!effort"}},
		{"gemini", "gateway.invalid", "gemini-3-pro", "off", []string{`"thinkingLevel":"LOW"`, unsignedCall, "!Budget"}},
		{"gemini", "gateway.invalid", "gemini-2.5-flash", "off", []string{`"thinkingBudget":0`, "!thinkingLevel", "!" + unsignedCall}},
		{"gemini", "gateway.invalid", "gemini-2.5-pro", "off", []string{`"thinkingBudget":2048`}},
	} {
		client := offline(t, c.protocol, "p/"+c.model, "https://"+c.host)
		wantText(t, requestOf(t, client, &Request{System: "sys", Messages: history, Thinking: c.level, CacheKey: "k"}), c.want...)
	}
}

func TestDeepSeekGetsReasoningWithAnotherModelsAnswer(t *testing.T) {
	history := []*Message{Say(User, "hi"), Say(Assistant, "hello"), Say(User, "more")}
	wantText(t, requestOf(t, offline(t, "chat", "p/m", "https://api.deepseek.com"), &Request{Messages: history}), `"reasoning_content":" ","content":"hello"`)
}

func TestOnlyGemini3TakesAnImageInsideAResult(t *testing.T) {
	history := append([]*Message{Say(User, "hi")}, answered(&Message{Role: Assistant, Parts: []Part{{Kind: CallPart, ID: "a", Name: "read", Args: "{}"}}}, picture)...)
	for model, want := range map[string][]string{
		"gemini-3.5-flash": {`"name":"read","parts":[{"inlineData"`, "!From the result"},
		"gemini-2.5-flash": {`"From the result of read:"},{"inlineData"`, `!"name":"read","parts"`},
	} {
		wantText(t, requestOf(t, offline(t, "gemini", "p/"+model, ""), &Request{Messages: history}), want...)
	}
}

func TestClamp(t *testing.T) {
	for _, c := range [][3]string{
		{"off low high", "minimal", "low"}, {"off low high", "medium", "low"}, {"off low high", "max", "high"}, {"off low high", "OFF", "off"},
		{"low medium high", "off", "low"}, {"low medium high", "banana", "medium"}, {"off", "high", "off"}, {"high max", "xhigh", "high"},
	} {
		if got := (Info{Levels: strings.Fields(c[0])}).Clamp(c[1]); got != c[2] {
			t.Errorf("%s among %s gives %s, want %s", c[1], c[0], got, c[2])
		}
	}
}
