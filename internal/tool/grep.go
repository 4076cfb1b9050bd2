package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

//go:embed grep.md
var grepDescription string

const grepSchema = `{"type":"object","properties":{"pattern":{"type":"string"},` +
	`"path":{"type":"string"},"glob":{"type":"string"}},"required":["pattern"]}`

const maxMatches = 200

func (f *Files) grepTool() Tool {
	return Tool{Name: "grep", Description: grepDescription, Schema: []byte(grepSchema), Parallel: true, Prepare: f.prepareGrep}
}

func (f *Files) prepareGrep(_ context.Context, call *Call) (*Action, error) {
	var input struct {
		Pattern string `json:"pattern"`
		Path    string `json:"path"`
		Glob    string `json:"glob"`
	}
	if err := call.Decode(&input); err != nil {
		return nil, err
	}
	if input.Pattern == "" {
		return nil, errors.New("invalid arguments for grep: pattern is required")
	}
	pattern, err := files.Compile(input.Pattern)
	if err != nil {
		return nil, fmt.Errorf(`invalid pattern for grep: %w; put \ before a character that is meant literally`, err)
	}
	return f.prepareSearch(call, input.Pattern, input.Path, input.Glob, func(ctx context.Context, tree files.Tree) (string, error) {
		pattern.Mask = f.env.Mask()
		matches, total, err := f.fs.Search(ctx, tree, pattern, maxMatches)
		lines := make([]string, len(matches))
		for i, match := range matches {
			lines[i] = fmt.Sprintf("%s:%d:%s", files.Short(f.env.Dir, match.Path), match.Line, match.Text)
		}
		return listing(lines, total, "matches", "narrow the pattern, path or glob"), err
	})
}

// prepareSearch is the part that grep and find share.
func (f *Files) prepareSearch(call *Call, sought, path, glob string, search func(context.Context, files.Tree) (string, error)) (*Action, error) {
	target, err := f.target(path)
	if err != nil {
		return nil, err
	}
	title := call.Name + " " + headline(sought)
	if target.path != f.env.Dir {
		title += " in " + target.name
	}
	return &Action{
		Title:  title,
		Effect: Effect{Reads: target.paths()},
		Run: f.guard(target, func(ctx context.Context) (Result, error) {
			text, err := search(ctx, files.Tree{Root: target.path, Glob: glob, Hidden: call.Hidden})
			if err != nil {
				return Result{}, searchError(target, err)
			}
			return Result{Text: text}, nil
		}),
	}, nil
}
