package acp

import (
	"cmp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// maxLiveOutput is how much of a running call's output is shown. An update
// replaces all of it, so without a bound the traffic would be quadratic.
const maxLiveOutput = 4 << 10

func tail(output string) string {
	return strings.ToValidUTF8(output[max(0, len(output)-maxLiveOutput):], "")
}

// call reports a tool call, a typed command or a compaction.
func (v *view) call(id string, it event.Item, known bool) {
	status := sdk.ToolCallStatusFailed
	switch it.Status {
	case event.Running:
		status = sdk.ToolCallStatusInProgress
	case event.Done:
		status = sdk.ToolCallStatusCompleted
	}
	title := cmp.Or(it.Title, string(it.Kind))
	if known {
		v.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateTitle(title), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content(it))))
		return
	}
	call := &sdk.SessionUpdateToolCall{ToolCallId: sdk.ToolCallId(id), Title: title, Kind: kindOf(it), Status: status, Content: content(it)}
	if it.Tool != nil {
		call.RawInput = []byte(it.Tool.Input)
		for _, at := range it.Tool.Locations {
			location := sdk.ToolCallLocation{Path: at.Path}
			if at.Line > 0 {
				location.Line = new(int64(at.Line))
			}
			call.Locations = append(call.Locations, location)
		}
	}
	v.last = ""
	v.send(sdk.SessionUpdate{ToolCall: call})
}

func kindOf(it event.Item) sdk.ToolKind {
	name := string(it.Kind)
	if it.Tool != nil {
		name = it.Tool.Name
	}
	switch name {
	case "read":
		return sdk.ToolKindRead
	case "write", "edit":
		return sdk.ToolKindEdit
	case "grep", "find", "memory_search":
		return sdk.ToolKindSearch
	case "shell":
		return sdk.ToolKindExecute
	case "fetch":
		return sdk.ToolKindFetch
	case "plan", "agent", "goal", string(event.KindCompaction):
		return sdk.ToolKindThink
	}
	return sdk.ToolKindOther
}

// content is a call's diff, and then its output.
func content(it event.Item) []sdk.ToolCallContent {
	parts := []sdk.ToolCallContent{}
	if it.Tool != nil && len(it.Tool.Locations) > 0 {
		parts = append(parts, hunks(it.Tool.Locations[0].Path, it.Tool.Diff)...)
	}
	if it.Text != "" {
		parts = append(parts, markdown(command.Fence("", it.Text)))
	}
	return parts
}

func markdown(text string) sdk.ToolCallContent { return sdk.ToolContent(sdk.TextBlock(text)) }

// hunks gives each hunk of a file's unified diff as its text before and after,
// which is how ACP wants a change. The journal keeps no more than that diff.
func hunks(path, diff string) (parts []sdk.ToolCallContent) {
	header, body, found := strings.Cut(diff, "\n@@")
	if !found {
		return nil
	}
	for hunk := range strings.SplitSeq(body, "\n@@") {
		_, hunk, _ = strings.Cut(hunk, "\n")
		before, after, remark := sides(hunk)
		if strings.HasPrefix(header, "--- /dev/null\n") {
			parts = append(parts, sdk.ToolDiffContent(path, after))
		} else {
			parts = append(parts, sdk.ToolDiffContent(path, after, before))
		}
		if remark != "" {
			parts = append(parts, markdown(verbatim(remark)))
		}
	}
	return parts
}

// sides takes a hunk's lines apart. A remark says that the diff was cut short.
func sides(hunk string) (before, after, remark string) {
	var removed, added strings.Builder
	lines := strings.Split(hunk, "\n")
	for i, line := range lines {
		if line == "" || strings.HasPrefix(line, noNewline) {
			continue
		}
		text := line[1:] + "\n"
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], noNewline) {
			text = line[1:]
		}
		switch line[0] {
		case '-':
			removed.WriteString(text)
		case '+':
			added.WriteString(text)
		case ' ':
			removed.WriteString(text)
			added.WriteString(text)
		default:
			remark = strings.TrimSpace(text)
		}
	}
	return removed.String(), added.String(), remark
}

const noNewline = `\ No newline`
