package scripted

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func post(t *testing.T, url, body string) (int, string) {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// Each protocol has one request that passes, and each fault is one edit of it.
func TestRejectsWhatRealAPIsReject(t *testing.T) {
	long := `"` + strings.Repeat("x", 65) + `"`
	for path, c := range map[string]struct {
		valid  string
		faults [][3]string // old, new, the complaint
	}{
		"chat/completions": {
			`{"model":"m","messages":[{"role":"user","content":"hi"},{"role":"assistant","tool_calls":[{"id":"c1","function":{"name":"f","arguments":"{}"}}]},{"role":"tool","tool_call_id":"c1","content":"ok"}]}`,
			[][3]string{{`"role":"tool"`, `"role":"user"`, "no result"}, {`"hi"`, `" "`, "empty"}, {`"c1"`, long, "longer"}, {`"{}"`, `"{"`, "not a JSON object"},
				{`"f"`, `"functions.f"`, "tool name"}, {`"ok"`, `[{"type":"image_url"}]`, "only the user"}, {`"model":"m"`, `"model":"m","tools":[]`, "1 to 128"}},
		},
		"messages": {
			`{"max_tokens":9,"messages":[{"role":"user","content":[{"type":"text","text":"hi"}]},{"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"` + sign("anthropic", "hm") + `"},{"type":"tool_use","id":"c1","name":"f","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1"}]}]}`,
			[][3]string{{`{"type":"tool_result"`, `{"type":"text","text":"x"},{"type":"tool_result"`, "no result"}, {`"hi"`, `""`, "blank"}, {`"c1"`, `"c|1"`, "does not match"}, {`"hm"`, `"Hm"`, "signature"},
				{`"f"`, `"f g"`, "tool name"}, {`"c1"}]}]`, `"c1"}]},{"role":"assistant","content":[{"type":"text","text":"So"}]}]`, "end with a user"}},
		},
		"responses": {
			`{"store":false,"input":[{"role":"user","content":"hi"},{"type":"reasoning","summary":[{"text":"hm"}],"encrypted_content":"` + sign("responses", "hm") + `"},{"type":"function_call","call_id":"c1","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"c1","output":"ok"}]}`,
			[][3]string{{`"type":"function_call_output"`, `"role":"user","content":"x"`, "no result"}, {`"hi"`, `[]`, "empty"}, {`"c1"`, long, "longer"}, {`"hm"`, `"Hm"`, "encrypted"}, {`"type":"function_call",`, `"role":"user",`, "following item"},
				{`"f"`, `"f:1"`, "tool name"}, {`"store":false`, `"store":false,"max_output_tokens":15`, "below 16"}, {`"store":false`, `"store":false,"prompt_cache_key":` + long, "prompt_cache_key"},
				{`"user","content":"hi"`, `"assistant","content":[{"type":"output_text","text":"hi"}]`, "lacks id"},
				{`"user","content":"hi"`, `"assistant","content":[{"type":"input_text","text":"hi"}]`, "input_text"}, {`"content":"hi"`, `"content":"hi","phase":"commentary"`, "phase"}},
		},
		"models/m:streamGenerateContent?alt=sse": {
			`{"contents":[{"role":"user","parts":[{"text":"hi"}]},{"role":"model","parts":[{"functionCall":{"id":"c1","name":"f","args":{}},"thoughtSignature":"` + sign("gemini", "f") + `"}]},{"role":"user","parts":[{"functionResponse":{"id":"c1","name":"f"}}]}]}`,
			[][3]string{{`"functionResponse"`, `"inlineData"`, "no result"}, {`"hi"`, `""`, "empty"}, {`"c1"`, `""`, "id"}, {`"thoughtSignature":"`, `"thoughtSignature":"0`, "Corrupted"}, {`"thoughtSignature"`, `"x"`, "missing"}},
		},
	} {
		s := Start(Reply{Say: "fine", Repeat: true})
		defer s.Close()
		if status, text := post(t, s.URL+"/"+path, c.valid); status != 200 || !strings.Contains(text, "fine") {
			t.Errorf("%s refuses a valid request: %s", path, text)
		}
		for _, fault := range c.faults {
			if status, text := post(t, s.URL+"/"+path, strings.ReplaceAll(c.valid, fault[0], fault[1])); status != 400 || !strings.Contains(text, fault[2]) {
				t.Errorf("%s with %s: got %d %s", path, fault[1], status, text)
			}
		}
		if len(s.Faults()) != len(c.faults) {
			t.Errorf("%s recorded %q", path, s.Faults())
		}
	}
}

func TestARequestGetsTheFirstReplyThatItMatches(t *testing.T) {
	s := Start()
	defer s.Close()
	post(t, s.URL+"/script", `{"when":"again","say":"R","repeat":true}`+"\n"+`{"when":"say \"b\"","say":"B"} {"say":"A"}`+"\n")
	for _, step := range [][2]string{{"again", `"A"`}, {`say \"b\"`, `"B"`}, {"again", `"R"`}, {"again", `"R"`}, {"else", "no reply left"}} {
		if _, text := post(t, s.URL+"/chat/completions", `{"model":"m","messages":[{"role":"user","content":"`+step[0]+`"}]}`); !strings.Contains(text, step[1]) {
			t.Errorf("%s got %s, want %s", step[0], text, step[1])
		}
	}
	if status, _ := post(t, s.URL+"/script", `{"sya":"x"}`); status != 400 {
		t.Errorf("a misspelt field got %d", status)
	}
}
