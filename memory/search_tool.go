package memory

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// One search gives the model at most this many records and, past the first, this many bytes.
const searchHits, searchBytes = 8, 16 << 10

// SearchTool is memory_search.
func (v *View) SearchTool() tool.Tool {
	return tool.Tool{
		Name:        "memory_search",
		Description: "Search notes saved in earlier sessions, by keywords.",
		Schema:      jsontext.Value(`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}`),
		Parallel:    true,
		Prepare: func(_ context.Context, c *tool.Call) (*tool.Action, error) {
			var input struct {
				Query string `json:"query"`
			}
			if err := c.Decode(&input); err != nil {
				return nil, err
			}
			query := strings.Join(strings.Fields(input.Query), " ")
			if query == "" {
				return nil, errors.New("query is empty; give some keywords")
			}
			return &tool.Action{
				Title: "memory_search " + query,
				Run:   func(context.Context) (tool.Result, error) { return v.searchFor(query) },
			}, nil
		},
	}
}

func (v *View) searchFor(query string) (tool.Result, error) {
	records, err := v.Search(query, searchHits)
	if len(records) == 0 {
		return tool.Result{Text: "No record matches."}, err
	}
	result, size := tool.Result{Text: "Best matches first; they may be stale."}, 0
	for i, r := range records {
		if i == 0 || size+len(r.Content) <= searchBytes {
			result.Refs, size = append(result.Refs, ref{r.ID, r.Revision, found, ""}.issue()), size+len(r.Content)
		}
	}
	return result, nil
}
