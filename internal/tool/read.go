package tool

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/files"
)

//go:embed read.md
var readDescription string

const readSchema = `{"type":"object","properties":{"path":{"type":"string"},` +
	`"offset":{"type":"integer"},"limit":{"type":"integer"}},"required":["path"]}`

const (
	// maxLine is how many bytes of one line are shown.
	maxLine = 2000
)

// A span is some lines of a file. With no limit it is as many as fit a page.
type span struct{ first, limit int }

func (f *Files) readTool() Tool {
	return Tool{Name: "read", Description: readDescription, Schema: []byte(readSchema), Parallel: true, Prepare: f.prepareRead}
}

func (f *Files) prepareRead(_ context.Context, call *Call) (*Action, error) {
	var input struct {
		Path   string `json:"path"`
		Offset int    `json:"offset"`
		Limit  int    `json:"limit"`
	}
	if err := call.Decode(&input); err != nil {
		return nil, err
	}
	if input.Offset < 0 || input.Limit < 0 {
		return nil, errors.New("invalid arguments for read: offset and limit count lines from 1, and cannot be negative")
	}
	target, err := f.fileTarget(call, input.Path)
	if err != nil {
		return nil, err
	}
	return &Action{
		Title:     "read " + target.name,
		Locations: target.at(input.Offset),
		Effect:    Effect{Reads: target.paths()},
		Run: f.guard(target, func(ctx context.Context) (Result, error) {
			return f.read(ctx, call, target, span{max(input.Offset, 1), input.Limit})
		}),
	}, nil
}

func (f *Files) read(ctx context.Context, call *Call, t target, lines span) (Result, error) {
	file, err := f.fs.Load(ctx, t.path)
	notText, _ := errors.AsType[*files.NotText](err)
	switch {
	case errors.Is(err, files.ErrDirectory):
		names, err := f.fs.List(files.Tree{Root: t.path, Hidden: call.Hidden})
		return Result{Text: listing(names, len(names), "entries", "use find to pick some")}, err
	case notText != nil && notText.Binary:
		return DescribeBinary(t.name, notText), nil
	case notText != nil:
		stream, err := files.Stream(t.path)
		if err != nil {
			return Result{}, err
		}
		defer stream.Close()
		return f.page(ctx, bufio.NewReaderSize(stream, 256<<10), lines, fmt.Sprintf("%d bytes", notText.Size))
	case err != nil:
		return Result{}, err
	case file.Missing:
		return Result{}, absent(t.name)
	}
	total := strings.Count(strings.TrimSuffix(file.Text, "\n"), "\n") + 1
	result, err := f.page(ctx, bufio.NewReader(strings.NewReader(file.Text)), lines, strconv.Itoa(total)+" lines")
	if err == nil && !t.mounted {
		f.reads.Note(call.Session.ID(), t.path, file.Text)
	}
	return result, err
}

// page numbers a span of lines. size says how much the file has in all.
func (f *Files) page(ctx context.Context, reader *bufio.Reader, lines span, size string) (Result, error) {
	var text, line []byte
	number := 1
	for ; ; number++ {
		if _, err := reader.Peek(1); errors.Is(err, io.EOF) {
			break
		}
		if len(text) >= maxPage || lines.limit > 0 && number-lines.first >= lines.limit {
			text = fmt.Appendf(text, "[the file has %s; to go on, read from offset %d]", size, number)
			break
		}
		var length int
		var err error
		if line, length, err = nextLine(ctx, reader, line[:0]); err != nil {
			return Result{}, err
		}
		if number >= lines.first {
			text = append(strconv.AppendInt(text, int64(number), 10), '\t')
			text = append(f.appendLine(text, line, length), '\n')
		}
	}
	switch {
	case number == 1:
		return Result{Text: "[the file is empty]"}, nil
	case text == nil:
		return Result{}, fmt.Errorf("line %d is past the end: the file has %d lines", lines.first, number-1)
	}
	return Result{Text: strings.ToValidUTF8(strings.TrimSuffix(string(text), "\n"), "\uFFFD")}, nil
}

// nextLine appends the start of a line to buf, and returns the length of all of it.
func nextLine(ctx context.Context, reader *bufio.Reader, buf []byte) (start []byte, length int, err error) {
	for more := true; more && err == nil; {
		var piece []byte
		if piece, more, err = reader.ReadLine(); errors.Is(err, io.EOF) {
			return buf, length, nil
		}
		length += len(piece)
		buf = append(buf, piece[:min(len(piece), 2*maxLine-len(buf))]...)
		if err == nil {
			err = ctx.Err()
		}
	}
	return buf, length, err
}

func (f *Files) appendLine(text, start []byte, length int) []byte {
	if length <= maxLine {
		return append(text, start...)
	}
	// Keys are hidden before the cut, because half of one cannot be recognised.
	shown := f.env.Mask().Hide(string(start))
	shown = strings.ToValidUTF8(shown[:min(len(shown), maxLine)], "")
	return fmt.Appendf(text, "%s… [cut: the line has %d bytes]", shown, length)
}
