package hook

import (
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// Codex changes files with one tool, and gives its hooks the patch as `command`.
const (
	patchTool  = "apply_patch"
	patchBegin = "*** Begin Patch\n"
	patchEnd   = "*** End Patch"
	patchAdd   = "*** Add File: "
	patchEdit  = "*** Update File: "
)

func patches(tool string) bool { return tool == "write" || tool == "edit" }

// readsPatch reports whether a hook that knows a tool by this name may have been
// written for Codex, where Edit and Write match apply_patch. Any other hook could
// take a `command` for a shell's.
func (e Entry) readsPatch(name string) bool {
	return name == patchTool || strings.Contains(e.Matcher, patchTool) || e.Source == ownSource && (name == "Edit" || name == "Write")
}

// patchOf is a call of write or edit as a patch.
func (r *Runner) patchOf(call *tool.Call) string {
	given, name := decode(call.Input), files.Short(r.Dir, r.filePath(call))
	if strings.ContainsAny(name, "\r\n") {
		name = strconv.Quote(name)
	}
	marked := func(mark, text string) string { return mark + strings.ReplaceAll(text, "\n", "\n"+mark) + "\n" }
	if call.Name == "write" {
		return patchBegin + patchAdd + name + "\n" + marked("+", strings.TrimSuffix(textOf(given["content"]), "\n")) + patchEnd
	}
	return patchBegin + patchEdit + name + "\n@@\n" + marked("-", textOf(given["old_string"])) + marked("+", textOf(given["new_string"])) + patchEnd
}

// withoutPatch turns the patch in a hook's new input, if any, into the tool's own arguments.
func (r *Runner) withoutPatch(call *tool.Call, next fields) (fields, error) {
	if !patches(call.Name) || next["command"] == nil {
		return next, nil
	}
	patch := textOf(next["command"])
	if delete(next, "command"); len(next) == 0 {
		next = decode(call.Input)
	}
	if patch == r.patchOf(call) {
		return next, nil
	}
	arguments, err := parsePatch(call.Name, patch)
	for key, text := range arguments {
		next[key], _ = json.Marshal(text) // it came from JSON
	}
	return next, err
}

var errPatch = errors.New("the patch that it returned is not one change of the same kind to one file")

// parsePatch is the reverse of patchOf: it gives the arguments of this tool.
func parsePatch(tool, patch string) (map[string]string, error) {
	body, begins := strings.CutPrefix(strings.TrimSpace(patch), patchBegin)
	body, ends := strings.CutSuffix(body, "\n"+patchEnd)
	lines := strings.Split(body, "\n")
	header, lines := lines[0], lines[1:]
	path, fits := strings.CutPrefix(header, patchAdd)
	if tool == "edit" {
		if path, fits = strings.CutPrefix(header, patchEdit); len(lines) > 0 && strings.HasPrefix(lines[0], "@@") {
			lines = lines[1:]
		}
	}
	var before, after []string
	for _, line := range lines {
		mark, text := (line + " ")[0], line[min(1, len(line)):]
		if mark != '+' {
			before = append(before, text)
		}
		if mark != '-' {
			after = append(after, text)
		}
		fits = fits && (mark == '+' || tool == "edit" && (mark == '-' || mark == ' '))
	}
	switch {
	case !begins || !ends || !fits:
		return nil, errPatch
	case tool == "edit":
		return map[string]string{"path": path, "old_string": strings.Join(before, "\n"), "new_string": strings.Join(after, "\n")}, nil
	}
	return map[string]string{"path": path, "content": strings.Join(after, "\n") + "\n"}, nil
}
