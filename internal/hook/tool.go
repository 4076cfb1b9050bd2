package hook

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// Wrap puts the hooks that match a tool around it. The gate goes outside, so
// that it judges the input as the hooks left it and sees their doubts.
func (r *Runner) Wrap(t tool.Tool) tool.Tool {
	if !r.Has(PreToolUse, t.Name) && !r.Has(PostToolUse, t.Name) {
		return t
	}
	prepare := t.Prepare
	t.Prepare = func(ctx context.Context, call *tool.Call) (*tool.Action, error) {
		before := r.fire(ctx, occasion{event: PreToolUse, subject: call.Name, call: call})
		if r.obey(before); before.block != "" {
			return nil, fmt.Errorf("a PreToolUse hook blocked this call: %s", before.block)
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		action, err := prepare(ctx, call)
		if err != nil {
			return nil, err
		}
		action.Effect.Doubt = lines(action.Effect.Doubt, before.doubt)
		run := action.Run
		action.Run = func(ctx context.Context) (tool.Result, error) {
			result, err := run(ctx)
			if err == nil {
				result.Text = lines(result.Text, before.context, r.after(ctx, call, action, result))
			}
			return result, err
		}
		return action, nil
	}
	return t
}

// after runs the PostToolUse hooks, and returns what they add to the result.
func (r *Runner) after(ctx context.Context, call *tool.Call, action *tool.Action, result tool.Result) string {
	if !r.Has(PostToolUse, call.Name) {
		return ""
	}
	response := input{"output": result.Text, "success": !result.Failed}
	if len(action.Effect.Writes) > 0 {
		response["filePath"] = action.Effect.Writes[0]
	} else if action.Effect.Command != "" {
		response["stdout"], response["stderr"] = result.Text, ""
	}
	changes := r.Watch(ctx, call, action.Effect.Writes)
	decided := r.fire(ctx, occasion{event: PostToolUse, subject: call.Name, call: call, fields: input{"tool_response": response}})
	if r.obey(decided); decided.block != "" {
		decided.block = "A PostToolUse hook objects, although the call has run: " + decided.block
	}
	return lines(changes(), decided.block, decided.context)
}

func (r *Runner) obey(decided outcome) {
	if decided.halt {
		r.Notice("A hook stopped the turn: " + decided.block)
		r.Halt()
	}
}

// fields is a tool's input.
type fields = map[string]jsontext.Value

func (r *Runner) describeCall(call *tool.Call, name string, withPatch bool) input {
	mode := "default"
	if now := call.Session.Mode(); now.Planning {
		mode = "plan"
	} else if now.Auto {
		mode = "bypassPermissions"
	}
	given := input{}
	for key, value := range decode(call.Input) {
		given[key] = value
	}
	if path := r.filePath(call); path != "" {
		given["file_path"] = path
	}
	if withPatch && patches(call.Name) {
		given["command"] = r.patchOf(call)
	}
	return input{"tool_name": name, "tool_input": given, "tool_use_id": call.Item, "permission_mode": mode}
}

func decode(object jsontext.Value) fields {
	decoded := fields{}
	_ = json.Unmarshal(object, &decoded) // the tool itself reports an input that is no object
	return decoded
}

// textOf is "" for a value that is no string.
func textOf(value jsontext.Value) (text string) {
	_ = json.Unmarshal(value, &text)
	return text
}

// filePath is a file tool's path as hooks expect it: absolute, and resolved so
// that a guard cannot be passed by another spelling.
func (r *Runner) filePath(call *tool.Call) string {
	var path string
	if call.Name != "read" && call.Name != "write" && call.Name != "edit" || json.Unmarshal(decode(call.Input)["path"], &path) != nil {
		return ""
	}
	if resolved, err := files.Resolve(r.Dir, path); err == nil {
		return resolved
	}
	return filepath.Join(r.Dir, path)
}

// update gives the call the input that a hook wrote, which may name its file
// in either way, or be a patch.
func (r *Runner) update(call *tool.Call, updated jsontext.Value) error {
	next, err := r.withoutPatch(call, decode(updated))
	if err != nil {
		return err
	}
	var path string
	if shown := r.filePath(call); shown != "" && json.Unmarshal(next["file_path"], &path) == nil {
		if next["path"] == nil || path != shown {
			next["path"] = next["file_path"]
		}
		delete(next, "file_path")
	}
	call.Input, _ = json.Marshal(next, json.Deterministic(true)) // its values are JSON already
	return nil
}
