package tool

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/review"
	"github.com/radian-lsp/radian-lsp/internal/secret"
)

const (
	// maxShownDiff bounds the diff that goes into the transcript.
	maxShownDiff = 256 << 10
	// maxErrors is how many new errors the model is told of.
	maxErrors = 10
)

var (
	errStale    = errors.New("it has changed since you read it; read it again")
	errTooLarge = fmt.Errorf("it would be larger than the limit of %d MiB", files.MaxFile>>20)
)

// A rewrite is the text that write or edit wants a file to have.
type rewrite struct {
	text string
	// whole is true if text does not build on the file, and so must not be
	// merged with a later change to it.
	whole bool
	// summary tells the model what was done to the file of this name.
	summary func(name string) string
}

// A composer works out a rewrite from a file and what the model knows of it.
type composer func(files.File, review.Memory) (rewrite, error)

// A plannedChange is a rewrite that has passed every check.
type plannedChange struct {
	rewrite
	was    files.File
	memory review.Memory
}

// prepareChange is the part that write and edit share. What is wrong with the
// change is reported only by Run, since it says something of the file's content.
func (f *Files) prepareChange(ctx context.Context, call *Call, path string, compose composer) (*Action, error) {
	t, err := f.fileTarget(call, path)
	if err != nil {
		return nil, err
	} else if t.mounted {
		return nil, fmt.Errorf("%s is read-only", t.name)
	}
	action := &Action{Title: call.Name + " " + t.name, Locations: t.at(0), Effect: Effect{Writes: t.paths()}}
	change, refusal := f.plan(f.onBehalf(ctx), call, t, compose)
	if refusal == nil {
		if hunks := files.Diff(change.was.Text, change.text); len(hunks) > 0 {
			action.Locations = t.at(hunks[0].Line + 1)
		}
		action.Diff = f.env.Mask().Hide(files.Unified(t.name, change.was, files.File{Text: change.text}))
		if len(action.Diff) > maxShownDiff {
			action.Diff = action.Diff[:strings.LastIndexByte(action.Diff[:maxShownDiff], '\n')+1] + "\\ The rest of this diff is too long to show\n"
		}
	}
	action.Run = f.guard(t, func(ctx context.Context) (result Result, err error) {
		if err = refusal; err == nil {
			result, err = f.apply(ctx, call, t, change)
		}
		if err != nil && !errors.Is(err, files.ErrUnconfirmed) {
			err = fmt.Errorf("cannot %s %s: %w", call.Name, t.name, err)
		}
		return result, err
	})
	return action, nil
}

func (f *Files) plan(ctx context.Context, call *Call, t target, compose composer) (change plannedChange, err error) {
	if change.was, err = f.fs.Load(ctx, t.path); err != nil {
		return change, err
	}
	if change.memory, err = f.reads.Recall(call.Session.ID(), change.was); err != nil {
		return change, err
	}
	if change.rewrite, err = compose(change.was, change.memory); err != nil {
		return change, err
	}
	change.text = change.was.Fit(change.text)
	return change, checkText(change.was.Text, change.text)
}

// checkText refuses text that would write back what the model was shown in
// place of the real bytes.
func checkText(before, after string) error {
	adds := func(part string) bool { return strings.Count(after, part) > strings.Count(before, part) }
	switch {
	case len(after) > files.MaxFile:
		return errTooLarge
	case adds(secret.Placeholder):
		return fmt.Errorf("the text holds %s, which stands for a key that you cannot see; edit around that line", secret.Placeholder)
	case adds("\x00"):
		return errors.New("the text holds a NUL byte; make binary files with the shell")
	case !utf8.ValidString(before) && (adds("\uFFFD") || !utf8.ValidString(after) && multibyte(after) > multibyte(before)):
		return errors.New("it is not UTF-8, so only ASCII can be added to it, and a line's \uFFFD must be left out of the edit")
	}
	return nil
}

// multibyte counts the valid characters that are not ASCII.
func multibyte(text string) (count int) {
	for _, r := range text {
		if r >= utf8.RuneSelf && r != utf8.RuneError {
			count++
		}
	}
	return count
}

// apply makes the change that was shown, around whatever was typed meanwhile.
func (f *Files) apply(ctx context.Context, call *Call, t target, change plannedChange) (Result, error) {
	if change.text == change.was.Text && !change.was.Missing {
		return Result{Text: t.name + " already has this text; nothing was changed."}, nil
	}
	errorsBefore, diagnosed := f.fs.Errors(ctx, change.was)
	text, err := f.write(ctx, call, change)
	if errors.Is(err, files.ErrChanged) {
		return Result{}, errStale
	} else if err != nil {
		return Result{}, err
	}
	known := change.text
	if !change.whole {
		known, _ = files.Rebase(files.LF(change.was.Text), files.LF(change.text), change.memory.Text)
	}
	f.reads.Note(call.Session.ID(), t.path, known)
	f.noteEdit(t.path, files.LF(known) == files.LF(text))

	report := change.summary(t.name)
	if f.fs.Waiting(t.path) {
		report += " The change is in the editor's buffer, which is not saved yet."
	}
	if diagnosed {
		report += f.newErrors(ctx, t, errorsBefore)
	}
	return Result{Text: report}, nil
}

func (f *Files) write(ctx context.Context, call *Call, change plannedChange) (string, error) {
	defer f.fs.Lock(change.was.Path)()
	now, err := f.fs.Load(ctx, change.was.Path)
	if err != nil {
		return "", err
	}
	text, clashes := files.Rebase(change.was.Text, change.text, now.Text)
	if clashes > 0 || change.whole && now.Text != change.was.Text || now.Missing && !change.was.Missing {
		return "", files.ErrChanged
	}
	return text, f.log.Write(ctx, call.Turn, call.Item, now, text)
}

// newErrors words the errors that the editor reports now and did not before.
// They are told apart by their message, since the edit has moved their lines.
func (f *Files) newErrors(ctx context.Context, t target, before []event.Diagnostic) string {
	file, err := f.fs.Load(ctx, t.path)
	if err != nil {
		return ""
	}
	after, _ := f.fs.Errors(ctx, file)
	old := map[string]int{}
	for _, d := range before {
		old[d.Source+d.Message]++
	}
	var lines []string
	for _, d := range after {
		if old[d.Source+d.Message]--; old[d.Source+d.Message] < 0 {
			line := fmt.Sprintf("%s:%d:%d: %.500s", t.name, d.Range.Start.Line+1, d.Range.Start.Character+1, d.Message)
			if d.Source != "" {
				line += " (" + d.Source + ")"
			}
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "\nNew errors in the editor:\n" + listing(lines[:min(len(lines), maxErrors)], len(lines), "errors", "fix these first")
}
