package workspace

import (
	"errors"

	"github.com/radian-lsp/radian-lsp/internal/review"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// forkCheckpoints gives a fork its own copy of the checkpoints, and of the saved
// output that its history names.
func forkCheckpoints(from, to string) error {
	return errors.Join(review.Copy(from, to), tool.InheritOutput(from, to))
}
