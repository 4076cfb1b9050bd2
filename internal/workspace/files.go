package workspace

import "github.com/radian-lsp/radian-lsp/internal/review"

// forkCheckpoints gives a fork its own copy of the checkpoints.
func forkCheckpoints(from, to string) error { return review.Copy(from, to) }
