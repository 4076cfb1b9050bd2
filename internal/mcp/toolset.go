package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// What MCP tools may take of every request. Some providers refuse more than
// 128 tools of any size.
const (
	budgetBytes = 24 << 10
	budgetTools = 64
	// indexBytes bounds the names that stand in for the tools past the budget.
	indexBytes = 4 << 10
	// searchResults is how many schemas one search returns.
	searchResults = 8
)

// A Toolset is one session's view of the tools of some pools.
type Toolset struct {
	wrap func(tool.Tool) tool.Tool

	mu       sync.Mutex
	listings []*listing // what tools was made from
	tools    []tool.Tool
}

// CallTool names the tool that passes a call on to one that was loaded on
// demand. It must not be wrapped, since the tool that it names is.
const CallTool = "mcp_call"

// NewToolset returns an empty view. [CallTool] uses wrap to add the gate and the hooks.
func NewToolset(wrap func(tool.Tool) tool.Tool) *Toolset { return &Toolset{wrap: wrap} }

// Tools returns what to offer the model now, where a later pool's server hides
// one of the same name. Past the budget, the tools of the largest servers are
// reached through two others, mcp_search and mcp_call. Their schemas then arrive
// as results, so loading one leaves the request's prefix alone.
func (t *Toolset) Tools(pools ...*Pool) []tool.Tool {
	var listings []*listing
	seen := map[string]bool{}
	for _, pool := range slices.Backward(pools) {
		for _, s := range pool.list() {
			if !seen[s.name] {
				seen[s.name] = true
				listings = append(listings, s.listing.Load())
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Equal(listings, t.listings) {
		t.listings, t.tools = listings, t.assemble(listings)
	}
	return t.tools
}

func (t *Toolset) assemble(listings []*listing) (tools []tool.Tool) {
	var all []remoteTool
	for _, l := range listings {
		all = append(all, l.tools...)
	}
	distinguish(all)
	fits := withinBudget(all)
	var deferred shelf
	for _, remote := range all {
		if remote.portable && fits[remote.server] {
			tools = append(tools, remote.tool())
		} else {
			deferred = append(deferred, remote)
		}
	}
	if len(deferred) > 0 {
		tools = append(tools, deferred.searchTool(), deferred.callTool(t.wrap))
	}
	return tools
}

// withinBudget admits whole servers, the smallest first.
func withinBudget(all []remoteTool) map[*server]bool {
	var servers []*server
	sizes, counts := map[*server]int{}, map[*server]int{}
	for _, t := range all {
		if counts[t.server]++; counts[t.server] == 1 {
			servers = append(servers, t.server)
		}
		sizes[t.server] += t.size()
	}
	slices.SortStableFunc(servers, func(a, b *server) int { return cmp.Compare(sizes[a], sizes[b]) })
	fits, size, count := map[*server]bool{}, 0, 0
	for _, s := range servers {
		if size+sizes[s] <= budgetBytes && count+counts[s] <= budgetTools {
			fits[s], size, count = true, size+sizes[s], count+counts[s]
		}
	}
	return fits
}

// A shelf holds the tools whose schemas are loaded on demand, grouped by server.
type shelf []remoteTool

const (
	searchSchema = `{"type":"object","properties":{"query":{"type":"string","description":"keywords or tool names"}},"required":["query"]}`
	callSchema   = `{"type":"object","properties":{"name":{"type":"string"},"input":{"type":"object","additionalProperties":true}},"required":["name","input"]}`
)

func (s shelf) searchTool() tool.Tool {
	prepare := func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		var in struct {
			Query string `json:"query"`
		}
		run := func(context.Context) (tool.Result, error) { return tool.Result{Text: s.search(in.Query)}, nil }
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		return &tool.Action{Title: fmt.Sprintf("search MCP tools for %q", in.Query), Run: run}, nil
	}
	return tool.Tool{
		Name: "mcp_search", Description: "Get the schemas of more tools, to use with mcp_call. On offer:" + s.index(),
		Schema: jsontext.Value(searchSchema), Parallel: true, Prepare: prepare,
	}
}

// index names each server's tools, as far as its share of the room goes.
func (s shelf) index() string {
	var servers []string
	names := map[string][]string{}
	for _, t := range s {
		if names[t.server.name] == nil {
			servers = append(servers, t.server.name)
		}
		names[t.server.name] = append(names[t.server.name], t.remote)
	}
	var index strings.Builder
	for _, server := range servers {
		fmt.Fprintf(&index, "\n%s (%d): %s", server, len(names[server]), clip(strings.Join(names[server], " "), indexBytes/len(servers)))
	}
	return index.String()
}

func (s shelf) search(query string) string {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(query, ",", " ")))
	scores := map[string]int{}
	var found shelf
	for _, t := range s {
		if scores[t.name] = t.score(words); scores[t.name] > 0 {
			found = append(found, t)
		}
	}
	if len(found) == 0 {
		return "No tool matches. Try other words, or a server's name."
	}
	slices.SortStableFunc(found, func(a, b remoteTool) int { return cmp.Compare(scores[b.name], scores[a.name]) })
	var text strings.Builder
	for _, t := range found[:min(len(found), searchResults)] {
		fmt.Fprintf(&text, "%s: %s\ninput: %s\n\n", t.name, t.description, t.schema)
	}
	if more := len(found) - searchResults; more > 0 {
		fmt.Fprintf(&text, "%d more match less well.", more)
	}
	return strings.TrimSpace(text.String())
}

func (t remoteTool) score(words []string) (score int) {
	name, description := strings.ToLower(t.name), strings.ToLower(t.description)
	for _, word := range words {
		switch {
		case word == name || strings.EqualFold(word, t.remote):
			score += 100
		case strings.Contains(name, word):
			score += 3
		case strings.Contains(description, word):
			score++
		}
	}
	return score
}

// callTool hands a call on whole, so that rules and hooks see the real name.
func (s shelf) callTool(wrap func(tool.Tool) tool.Tool) tool.Tool {
	prepare := func(ctx context.Context, call *tool.Call) (*tool.Action, error) {
		var in struct {
			Name  string         `json:"name"`
			Input jsontext.Value `json:"input"`
		}
		if err := call.Decode(&in); err != nil {
			return nil, err
		}
		at := slices.IndexFunc(s, func(t remoteTool) bool { return t.name == in.Name })
		if at < 0 {
			return nil, fmt.Errorf("mcp_call has no tool %q; use the full name that mcp_search gives", in.Name)
		}
		inner := *call
		if inner.Name, inner.Input = in.Name, in.Input; len(in.Input) == 0 {
			inner.Input = jsontext.Value("{}")
		} else if in.Input.Kind() != '{' {
			return nil, fmt.Errorf("the input for %s must be a JSON object", in.Name)
		}
		return wrap(s[at].tool()).Prepare(ctx, &inner)
	}
	return tool.Tool{Name: CallTool, Description: "Call a tool that mcp_search returned.", Schema: jsontext.Value(callSchema), Prepare: prepare}
}
