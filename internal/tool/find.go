package tool

import (
	"context"
	_ "embed"
	"errors"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

//go:embed find.md
var findDescription string

const findSchema = `{"type":"object","properties":{"pattern":{"type":"string"},` +
	`"path":{"type":"string"}},"required":["pattern"]}`

const maxFound = 500

func (f *Files) findTool() Tool {
	return Tool{Name: "find", Description: findDescription, Schema: []byte(findSchema), Parallel: true, Prepare: f.prepareFind}
}

func (f *Files) prepareFind(_ context.Context, call *Call) (*Action, error) {
	var input struct {
		Pattern string `json:"pattern"`
		Path    string `json:"path"`
	}
	if err := call.Decode(&input); err != nil {
		return nil, err
	}
	if input.Pattern == "" {
		return nil, errors.New("invalid arguments for find: pattern is required")
	}
	root, glob := input.Path, input.Pattern
	if filepath.IsAbs(glob) {
		root, glob = doublestar.SplitPattern(filepath.ToSlash(glob))
		glob = "./" + glob
	}
	return f.prepareSearch(call, input.Pattern, root, glob, func(ctx context.Context, tree files.Tree) (string, error) {
		paths, total, err := f.fs.Find(ctx, tree, maxFound)
		for i, path := range paths {
			paths[i] = files.Short(f.env.Dir, path)
		}
		return listing(paths, total, "files", "narrow the pattern or path"), err
	})
}
