package tool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/review"
)

//go:embed edit.md
var editDescription string

const editSchema = `{"type":"object","properties":{"path":{"type":"string"},"old_string":{"type":"string"},` +
	`"new_string":{"type":"string"},"replace_all":{"type":"boolean"}},"required":["path","old_string","new_string"]}`

var errNoMatch = errors.New("old_string is not in it; read the lines again and copy them exactly, without their numbers")

func (f *Files) editTool() Tool {
	return Tool{Name: "edit", Description: editDescription, Schema: []byte(editSchema), Prepare: f.prepareEdit}
}

func (f *Files) prepareEdit(ctx context.Context, call *Call) (*Action, error) {
	var input struct {
		Path string  `json:"path"`
		Old  string  `json:"old_string"`
		New  *string `json:"new_string"`
		All  bool    `json:"replace_all"`
	}
	switch err := call.Decode(&input); {
	case err != nil:
		return nil, err
	case input.Old == "" || input.New == nil:
		return nil, errors.New("invalid arguments for edit: old_string and new_string are required; use write for a new file")
	case input.Old == *input.New:
		return nil, errors.New("invalid arguments for edit: old_string and new_string are the same")
	}
	return f.prepareChange(ctx, call, input.Path, func(file files.File, memory review.Memory) (rewrite, error) {
		if file.Missing {
			return rewrite{}, errors.New("it does not exist; use write to create it")
		}
		text := files.LF(file.Text)
		edited, err := replace(text, files.LF(input.Old), files.LF(*input.New), input.All)
		if memory.Stale && (err != nil || memory.Lost) {
			return rewrite{}, errStale
		} else if err != nil {
			return rewrite{}, err
		}
		// Changes elsewhere in the file, such as the user's typing, are no obstacle.
		if _, clashes := files.Rebase(text, edited.text, memory.Text); clashes > 0 {
			return rewrite{}, errStale
		}
		return edited, nil
	})
}

// replace matches old exactly or, failing that, by a unique match that ignores
// whitespace.
func replace(text, old, with string, all bool) (rewrite, error) {
	done := func(text, how string) (rewrite, error) {
		return rewrite{text: text, summary: func(name string) string { return "Edited " + name + how + "." }}, nil
	}
	switch count := strings.Count(text, old); {
	case count == 0:
		start, end, err := matchLoosely(text, old)
		if err != nil {
			return rewrite{}, err
		}
		return done(text[:start]+reindent(text, text[start:end], old, with)+text[end:], " (old_string matched but for whitespace)")
	case all && len(text)+count*(len(with)-len(old)) > files.MaxFile:
		return rewrite{}, errTooLarge
	case all:
		return done(strings.ReplaceAll(text, old, with), " in "+event.Counted(count, "place"))
	}
	if places := offsets(text, old, maxPlaces); len(places) > 1 {
		return rewrite{}, ambiguous(text, places, "old_string", "add lines around it, or set replace_all")
	}
	return done(strings.Replace(text, old, with, 1), "")
}

// maxPlaces is how many matches of an ambiguous edit are named.
const maxPlaces = 8

// offsets finds the first places of part in text, overlapping ones too.
func offsets(text, part string, limit int) (found []int) {
	for from := 0; len(found) < limit; from++ {
		next := strings.Index(text[from:], part)
		if next < 0 {
			break
		}
		from += next
		found = append(found, from)
	}
	return found
}

func ambiguous(text string, places []int, what, advice string) error {
	lines := make([]string, len(places))
	for i, at := range places {
		lines[i] = strconv.Itoa(strings.Count(text[:at], "\n") + 1)
	}
	return fmt.Errorf("%s matches more than once, at lines %s; %s", what, strings.Join(lines, ", "), advice)
}
