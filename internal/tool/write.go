package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/review"
)

//go:embed write.md
var writeDescription string

const writeSchema = `{"type":"object","properties":{"path":{"type":"string"},` +
	`"content":{"type":"string"}},"required":["path","content"]}`

func (f *Files) writeTool() Tool {
	return Tool{Name: "write", Description: writeDescription, Schema: []byte(writeSchema), Prepare: f.prepareWrite}
}

func (f *Files) prepareWrite(ctx context.Context, call *Call) (*Action, error) {
	var input struct {
		Path    string  `json:"path"`
		Content *string `json:"content"`
	}
	if err := call.Decode(&input); err != nil {
		return nil, err
	}
	if input.Content == nil {
		return nil, errors.New("invalid arguments for write: content is required")
	}
	return f.prepareChange(ctx, call, input.Path, func(file files.File, memory review.Memory) (rewrite, error) {
		switch {
		case file.Missing:
		case memory.Stale:
			return rewrite{}, errStale
		case !memory.Read && file.Text != "":
			return rewrite{}, errors.New("it exists, and you have not read it; read it first")
		}
		summary := "Wrote %s (%s)."
		if file.Missing {
			summary = "Created %s (%s)."
		}
		return rewrite{text: *input.Content, whole: true, summary: func(name string) string {
			return fmt.Sprintf(summary, name, event.Counted(len(files.Lines(*input.Content)), "line"))
		}}, nil
	})
}
