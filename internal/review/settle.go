package review

import (
	"context"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A Pick chooses hunks by their file and id.
type Pick func(path, id string) bool

// Keep takes hunks off the pending list, and returns the path of each.
func (l *Log) Keep(ctx context.Context, pick Pick) ([]string, error) {
	return l.settle(ctx, Pending, pick, false)
}

// Revert puts back what hunks of a scope replaced, and returns the path of each.
func (l *Log) Revert(ctx context.Context, scope Scope, pick Pick) ([]string, error) {
	return l.settle(ctx, scope, pick, true)
}

func (l *Log) settle(ctx context.Context, scope Scope, pick Pick, revert bool) (settled []string, err error) {
	paths, err := l.Paths(scope)
	for _, path := range paths {
		count, err := l.settleFile(ctx, scope, path, pick, revert)
		if err != nil {
			return settled, err
		}
		settled = append(settled, slices.Repeat([]string{path}, count)...)
	}
	return settled, err
}

func (l *Log) settleFile(ctx context.Context, scope Scope, path string, pick Pick, revert bool) (int, error) {
	defer l.fs.Lock(path)()
	view, err := l.View(ctx, scope, path)
	picked := slices.DeleteFunc(slices.Clone(view.hunks), func(h hunk) bool { return !pick(path, h.id) })
	if len(picked) == 0 || err != nil {
		return 0, err
	}
	if revert {
		// The checkpoint is what brings the text back, so it outlasts the write.
		if err := l.restore(ctx, view.now, view.without(picked)); err != nil {
			return 0, err
		}
	}
	return len(picked), l.update(func(s *state) error { return l.dropPending(s, view.now, pick) }, nil)
}

// dropPending leaves the stored text as it is, so that the other hunks keep their ids.
func (l *Log) dropPending(s *state, now files.File, pick Pick) error {
	view, err := l.pendingIn(s, now)
	if len(view.hunks) == 0 || err != nil {
		return err
	}
	if view.now, err = l.archive.file(now.Path, s.Pending[now.Path].After); err != nil {
		return err
	}
	view.hunks = slices.DeleteFunc(view.hunks, func(h hunk) bool { return pick(now.Path, h.id) })
	for i := range view.hunks {
		view.hunks[i].Line = view.hunks[i].stored
	}
	return l.setPending(s, view.base(), view.now.Text)
}

// restore makes a file what it was, which may be absent.
func (l *Log) restore(ctx context.Context, now, was files.File) error {
	switch {
	case now.Missing, now.Text == was.Text && !was.Missing:
		return nil
	case was.Missing && !now.Unsaved:
		return l.fs.Remove(now)
	}
	return l.fs.Write(ctx, now, was.Text)
}
