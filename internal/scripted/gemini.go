package scripted

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// gemini behaves as Gemini 3 does: it signs the first call of each step, and
// wants that signature back.
var gemini = protocol{
	check: checkGemini,
	opening: func(s *stream, r *Reply) {
		for _, word := range words(r.Think) {
			s.candidate(object{"text": word, "thought": true}, nil, nil)
		}
		for _, delta := range r.deltas() {
			s.candidate(object{"text": delta}, nil, nil)
		}
	},
	calls: func(s *stream, _ *Reply, calls []Call) {
		for i, call := range calls {
			args := jsontext.Value(call.Raw)
			if !args.IsValid() { // The API never passes on arguments that it cannot parse.
				s.candidate(object{"text": ""}, "MALFORMED_FUNCTION_CALL", nil)
				return
			}
			part := object{"functionCall": object{"id": call.ID, "name": call.Name, "args": args}}
			if i == 0 {
				part["thoughtSignature"] = sign("gemini", call.Name)
			}
			s.candidate(part, nil, nil)
		}
	},
	finish: func(s *stream, r *Reply, u Usage) {
		part := object{"text": ""}
		if r.Think != "" && len(r.Calls) == 0 {
			part["thoughtSignature"] = sign("gemini", "")
		}
		reason := cmp.Or(map[string]string{"length": "MAX_TOKENS", "refusal": "SAFETY", "stop": "STOP"}[r.Finish], r.Finish, "STOP")
		s.candidate(part, reason, object{"promptTokenCount": u.Input, "cachedContentTokenCount": u.Cached, "candidatesTokenCount": u.Output})
	},
	fail: func(s *stream, f *Failure) { s.data(object{"error": object{"status": f.Type, "message": f.Message}}) },
}

func (s *stream) candidate(part object, finish, usage any) {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": []object{part}}}
	chunk := object{"candidates": []object{candidate}, "modelVersion": "scripted", "responseId": "scripted"}
	if finish != nil {
		candidate["finishReason"] = finish
	}
	if usage != nil {
		chunk["usageMetadata"] = usage
	}
	s.data(chunk)
}

type geminiPart struct {
	Text      *string     `json:"text"`
	Signature string      `json:"thoughtSignature"`
	Call      *geminiCall `json:"functionCall"`
	Result    *geminiCall `json:"functionResponse"`
}

type geminiCall struct {
	ID   string         `json:"id"`
	Name string         `json:"name"`
	Args jsontext.Value `json:"args"`
}

func checkGemini(body []byte) error {
	var request struct {
		Contents []struct {
			Role  string       `json:"role"`
			Parts []geminiPart `json:"parts"`
		} `json:"contents"`
	}
	l := ledger{err: json.Unmarshal(body, &request)}
	l.require(len(request.Contents) > 0, "contents is required")
	for i, content := range request.Contents {
		l.require(content.Role == "user" || content.Role == "model", "contents[%d] has the role %q", i, content.Role)
		l.require(len(content.Parts) > 0, "contents[%d].parts must not be empty", i)
		if content.Role == "model" {
			_ = l.settle()
		}
		for _, part := range content.Parts {
			l.geminiPart(part)
		}
		if content.Role == "user" {
			_ = l.settle()
		}
	}
	return l.settle()
}

func (l *ledger) geminiPart(part geminiPart) {
	switch {
	case part.Call != nil:
		valid := []string{sign("gemini", part.Call.Name), "skip_thought_signature_validator"}
		l.require(part.Signature != "" || len(l.open) > 0, "the function call %s is missing a thought_signature", part.Call.Name)
		l.require(part.Signature == "" || slices.Contains(valid, part.Signature), "Corrupted thought signature")
		l.call(part.Call.ID, part.Call.Args)
	case part.Result != nil:
		l.require(part.Result.Name != "", "a function response has no name")
		l.require(len(l.open) == 0 || l.open[0] == part.Result.ID, "the function response %q is out of order", part.Result.ID)
		l.result(part.Result.ID)
	case part.Signature != "":
		l.require(part.Text != nil && part.Signature == sign("gemini", *part.Text), "Corrupted thought signature")
	case part.Text != nil:
		l.require(!blank(*part.Text), "a text part is empty")
	}
}
