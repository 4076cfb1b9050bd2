package scripted

import (
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
)

var responses = protocol{
	check: checkResponses,
	opening: func(s *stream, r *Reply) {
		s.event("response.created", object{"response": object{"id": "resp_scripted", "status": "in_progress"}})
		if r.Think != "" {
			s.item(0, object{"type": "reasoning", "id": "rs_scripted"}, "reasoning_summary_text", words(r.Think), object{
				"summary": []object{{"type": "summary_text", "text": r.Think}}, "encrypted_content": sign("responses", r.Think),
			})
		}
		if deltas := r.deltas(); deltas != nil {
			s.item(r.textIndex(), object{"type": "message", "id": "msg_scripted", "role": "assistant"}, "output_text", deltas, object{
				"status": "completed", "content": []object{{"type": "output_text", "text": r.text(), "annotations": []object{}}},
			})
		}
	},
	calls: func(s *stream, r *Reply, calls []Call) {
		for i, call := range calls {
			item := object{"type": "function_call", "id": fmt.Sprint("fc_", i), "call_id": call.ID, "name": call.Name}
			s.item(r.callIndex()+i, item, "function_call_arguments", halves(call.Raw), object{"arguments": call.Raw})
		}
	},
	finish: func(s *stream, r *Reply, u Usage) {
		response := object{"id": "resp_scripted", "status": "completed", "usage": object{
			"input_tokens": u.Input, "output_tokens": u.Output, "input_tokens_details": object{"cached_tokens": u.Cached},
		}}
		if reason := map[string]string{"length": "max_output_tokens", "refusal": "content_filter"}[r.Finish]; reason != "" {
			response["status"], response["incomplete_details"] = "incomplete", object{"reason": reason}
		}
		s.event(fmt.Sprint("response.", response["status"]), object{"response": response})
	},
	fail: func(s *stream, f *Failure) {
		s.event("response.failed", object{"response": object{"status": "failed", "error": object{"code": f.Type, "message": f.Message}}})
	},
}

// item streams one output item, which has the fields of rest once it is done.
func (s *stream) item(index int, item object, kind string, deltas []string, rest object) {
	s.event("response.output_item.added", object{"output_index": index, "item": item})
	for _, delta := range deltas {
		s.event("response."+kind+".delta", object{"output_index": index, "content_index": 0, "item_id": item["id"], "delta": delta})
	}
	maps.Copy(rest, item)
	s.event("response.output_item.done", object{"output_index": index, "item": rest})
}

type responsesItem struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Status    string `json:"status"`
	Role      string `json:"role"`
	Phase     string `json:"phase"`
	Content   any    `json:"content"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Output    any    `json:"output"`
	Encrypted string `json:"encrypted_content"`
	Summary   []struct {
		Text string `json:"text"`
	} `json:"summary"`
}

func checkResponses(body []byte) error {
	var request struct {
		Store    *bool           `json:"store"`
		Limit    *int            `json:"max_output_tokens"`
		CacheKey string          `json:"prompt_cache_key"`
		Tools    []named         `json:"tools"`
		Input    []responsesItem `json:"input"`
	}
	l := ledger{err: json.Unmarshal(body, &request)}
	l.require(request.Store != nil && !*request.Store && len(request.Input) > 0, "input and store: false are required")
	l.require(request.Limit == nil || *request.Limit >= 16, "max_output_tokens is below 16")
	l.require(len(request.CacheKey) <= 64, "prompt_cache_key is longer than 64 characters")
	for _, tool := range request.Tools {
		l.name(tool.Name)
	}
	reasoning := false // the item before was reasoning
	for i, item := range request.Input {
		l.require(!reasoning || item.Role != "user" && item.Type != "function_call_output", "input[%d] is reasoning without its required following item", i-1)
		reasoning = item.Type == "reasoning"
		l.responsesItem(i, item)
	}
	l.require(!reasoning, "the last item is reasoning without its required following item")
	return l.settle()
}

func (l *ledger) responsesItem(i int, item responsesItem) {
	switch item.Type {
	case "reasoning":
		var summary strings.Builder
		for _, part := range item.Summary {
			summary.WriteString(part.Text)
		}
		l.require(item.Encrypted == sign("responses", summary.String()), "invalid_encrypted_content: input[%d] could not be verified", i)
	case "function_call":
		l.require(len(item.CallID) <= 64, "the call_id %q is longer than 64 characters", item.CallID)
		l.name(item.Name)
		l.call(item.CallID, []byte(item.Arguments))
	case "function_call_output":
		l.require(item.Output != nil, "input[%d] has no output", i)
		l.result(item.CallID)
	default:
		l.require(!blank(item.Content), "input[%d] has empty content", i)
		// The API's description requires both. OpenAI's own server lets them go, and others do not.
		l.require(!hasPart(item.Content, "output_text") || item.ID != "" && item.Status != "", "input[%d] has output_text but lacks id or status", i)
		l.require(item.Role != "assistant" || !hasPart(item.Content, "input_text"), "input[%d] is the assistant's, and has input_text", i)
		if item.Role == "user" {
			l.require(item.Phase == "", "input[%d] is the user's, and has a phase", i)
			_ = l.settle()
		}
	}
}
