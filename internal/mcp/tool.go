package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A remoteTool is a server's tool in a form that every provider accepts.
type remoteTool struct {
	server *server
	// name is the model's name for it, and remote the server's.
	name, remote string
	description  string
	schema       jsontext.Value
	// portable is false if some provider would still refuse the schema.
	portable bool
	readOnly bool
}

const (
	maxName        = 64
	maxDescription = 2 << 10
)

// remoteTools sorts by name, so that the order of a server's list, which may
// vary, does not change the request.
func remoteTools(s *server, listed []*sdk.Tool) []remoteTool {
	slices.SortStableFunc(listed, func(a, b *sdk.Tool) int { return cmp.Compare(a.Name, b.Name) })
	listed = slices.CompactFunc(listed, func(a, b *sdk.Tool) bool { return a.Name == b.Name })
	tools := make([]remoteTool, len(listed))
	for i, t := range listed {
		schema, portable := mendSchema(t.InputSchema)
		tools[i] = remoteTool{
			server: s, name: qualify(s.name, t.Name), remote: t.Name, schema: schema, portable: portable,
			description: clip(cmp.Or(strings.TrimSpace(t.Description), t.Title, t.Name), maxDescription),
			readOnly:    t.Annotations != nil && t.Annotations.ReadOnlyHint,
		}
	}
	distinguish(tools)
	return tools
}

// qualify returns mcp__<server>__<name> within what providers allow.
func qualify(server, name string) string {
	qualified := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, "mcp__"+server+"__"+name)
	if len(qualified) > maxName {
		return marked(qualified, server, name)
	}
	return qualified
}

// marked ends a name with a digest of what it stands for.
func marked(qualified, server, name string) string {
	digest := sha256.Sum256([]byte(server + "\x00" + name))
	mark := fmt.Sprintf("_%x", digest[:4])
	return qualified[:min(len(qualified), maxName-len(mark))] + mark
}

// distinguish renames the tools whose names have come out the same.
func distinguish(tools []remoteTool) {
	uses := map[string]int{}
	for _, t := range tools {
		uses[t.name]++
	}
	for i, t := range tools {
		if uses[t.name] > 1 {
			tools[i].name = marked(t.name, t.server.name, t.remote)
		}
	}
}

func (t remoteTool) size() int { return len(t.name) + len(t.description) + len(t.schema) }

// tool always declares an external effect: that a tool only reads is the
// server's own word, good enough to run calls side by side but not to skip the gate.
func (t remoteTool) tool() tool.Tool {
	prepare := func(_ context.Context, call *tool.Call) (*tool.Action, error) {
		return &tool.Action{
			Title:  t.name + " " + clip(strings.Join(strings.Fields(string(call.Input)), " "), 120),
			Effect: tool.Effect{External: true},
			Run:    func(ctx context.Context) (tool.Result, error) { return t.call(ctx, call.Input) },
		}, nil
	}
	return tool.Tool{Name: t.name, Description: t.description, Schema: t.schema, Parallel: t.readOnly, Prepare: prepare}
}

func (t remoteTool) call(ctx context.Context, input jsontext.Value) (tool.Result, error) {
	answer, err := request(ctx, t.server, func(ctx context.Context, session *sdk.ClientSession) (*sdk.CallToolResult, error) {
		return session.CallTool(ctx, &sdk.CallToolParams{Name: t.remote, Arguments: input})
	})
	if err != nil {
		return tool.Result{}, err
	}
	return toolResult(answer), nil
}

// clip cuts text to limit bytes, between characters.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
