package files

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The ways in which a write fails that callers tell apart.
var (
	// ErrChanged: the lines to replace are no longer as they were loaded.
	ErrChanged = errors.New("changed in the meantime")
	// ErrUnconfirmed: the editor was asked for the edit, and may yet make it.
	ErrUnconfirmed = errors.New("the editor did not confirm the edit")
)

const (
	// confirmTimeout bounds the wait for the change that follows an edit.
	confirmTimeout = 10 * time.Second
	// refusalTimeout is how long a refused edit waits for the keystroke that
	// would explain the refusal. Neovim may hold that back until the typist pauses.
	refusalTimeout = 5 * time.Second
	// settleTimeout is how long a buffer that clashes with an edit gets to turn
	// out to be half-way through it.
	settleTimeout = 500 * time.Millisecond
	// maxAttempts bounds the race with a typist.
	maxAttempts = 100
)

// Write changes a loaded file to text. If the user has typed since, the change
// is made around what they typed, or fails with [ErrChanged]. An open document
// is changed in its buffer, and saved if it held nothing of the user's.
func (f *FS) Write(ctx context.Context, was File, text string) error {
	if f.Mounted(was.Path) {
		return fmt.Errorf("%s is read-only", was.Path)
	}
	for range maxAttempts {
		now, err := f.Load(ctx, was.Path)
		if err != nil {
			return err
		}
		want, clashes := Rebase(was.Text, text, now.Text)
		switch {
		case clashes > 0 || now.Missing && !was.Missing:
			return fmt.Errorf("%s %w", was.Path, ErrChanged)
		case now.open == nil:
			return f.writeClosed(ctx, now, want)
		}
		switch done, err := f.writeOpen(ctx, now, want); {
		case errors.Is(err, errors.ErrUnsupported):
			return writeUnder(now, want)
		case err != nil:
			return err
		case done:
			f.keep(ctx, now.open.Name, was, text)
			return nil
		}
	}
	return fmt.Errorf("%s keeps changing; try again when the typing has stopped", was.Path)
}

func (f *FS) writeClosed(ctx context.Context, file File, text string) error {
	if host := f.currentHost(); host != nil && (file.hosted || file.Missing) {
		if err := host.WriteFile(ctx, file.Path, text); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return writeUnder(file, text)
}

// writeUnder writes to the disk, whatever buffer lies over it.
func writeUnder(file File, text string) error {
	if file.Unsaved {
		return fmt.Errorf("%s has unsaved changes, and this editor cannot apply edits; ask the user to save it", file.Path)
	}
	return writeDisk(file, text)
}

// writeOpen makes one attempt at editing a buffer. It is not done if the user's
// typing got there first, which makes the editor drop the edit.
func (f *FS) writeOpen(ctx context.Context, file File, text string) (done bool, err error) {
	editor := f.currentEditor()
	if editor == nil {
		return false, errors.ErrUnsupported
	}
	if text == file.Text {
		return true, nil
	}
	watch, ok := f.startWatch(file, text)
	if !ok {
		return false, nil
	}
	defer f.stopWatch(watch)
	refusal := editor.Apply(ctx, *file.open, Edits(file.Text, text))
	if errors.Is(refusal, errors.ErrUnsupported) {
		return false, refusal
	}
	return f.await(ctx, watch, refusal)
}

// keep notes that a change to text has landed in a buffer, and has the buffer
// saved if nothing in it is the user's.
func (f *FS) keep(ctx context.Context, name string, was File, text string) {
	f.mu.Lock()
	open, editor := f.documents[name], f.editor
	if open == nil {
		f.mu.Unlock()
		return
	}
	if open.edited = true; !was.Unsaved {
		open.ours = sumOf(text)
	}
	f.mu.Unlock()
	// An edit that has landed is saved even if its turn was just cancelled.
	ctx = context.WithoutCancel(ctx)
	now, err := f.Load(ctx, was.Path)
	if err != nil || now.open == nil || now.Unsaved {
		return
	}
	if editor.Save(ctx, *now.open) == nil {
		_, _ = f.Load(ctx, was.Path) // Loading notes that buffer and disk agree.
	}
}

// Remove deletes a file that holds nothing unsaved.
func (f *FS) Remove(file File) error {
	if file.Unsaved {
		return fmt.Errorf("%s has unsaved changes", file.Path)
	}
	return removeFile(file.Path)
}
