package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/tool"
	"github.com/radian-lsp/radian-lsp/session"
)

// mostReferences bounds the `@` words of a message that are looked up, so that
// a pasted log does not become thousands of reads.
const mostReferences = 200

// An Attachment goes with a message: a file, some of its lines, or an image.
type Attachment struct {
	Path string
	// From and To count lines from 1, and are 0 for the whole file.
	From, To int
	// Text, if set, is attached in place of the file's own lines.
	Text  string
	Image *event.Image
}

// A reference starts a word. A path with spaces is quoted: @"a b.txt":10-20.
var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(\[，。：、（])@(?:"([^"\n]+)"(\S*)|([^\s，。：；！？、）]+))`)
})

var rangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`) })

// references finds the `@` words of a message. Each has its readings, most
// literal first, since a sentence's punctuation may cling to a path.
func references(text string) (found [][]Attachment) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range referencePattern().FindAllStringSubmatch(text, mostReferences) {
		word := match[1] + match[2] + match[3]
		trimmed := strings.TrimRight(word, `.,;:!?)]'"`)
		readings := []Attachment{{Path: word}}
		if trimmed != word && trimmed != "" {
			readings = append(readings, Attachment{Path: trimmed})
		}
		if lines := rangePattern().FindStringSubmatch(trimmed); lines != nil {
			a := Attachment{Path: lines[1]}
			a.From, _ = strconv.Atoi(lines[2])
			if a.To = a.From; lines[3] != "" {
				a.To, _ = strconv.Atoi(lines[3])
			}
			readings = append(readings, a)
		}
		if !slices.ContainsFunc(found, func(seen []Attachment) bool { return slices.Equal(seen, readings) }) {
			found = append(found, readings)
		}
	}
	return found
}

// send expands a message and gives it to the session.
func (c *Call) send(ctx context.Context, text string, queue bool) error {
	if strings.TrimSpace(text) == "" {
		if len(c.Attachments) == 0 {
			return event.Errorf(event.CodeUsage, "the message is empty")
		}
		text = "See the attachment."
	}
	m, err := c.compose(ctx, text)
	if err != nil {
		return err
	}
	return c.Session.Submit(ctx, m, queue, c.Release)
}

// compose attaches what the text refers to and what the client sent along. An
// `@` word that names no file stays plain text.
func (c *Call) compose(ctx context.Context, text string) (session.Message, error) {
	m := session.Message{Text: text, Line: escape(text)}
	for _, readings := range references(text) {
		for _, reading := range readings {
			if _, err := files.Resolve(c.Folder.Path, reading.Path); err != nil {
				continue // too long for a path, or the like
			}
			if err := c.attach(ctx, &m, reading); err == nil {
				break
			} else if event.CodeOf(err) != event.CodeNotFound {
				return m, err
			}
		}
	}
	for _, attachment := range c.Attachments {
		if err := c.attach(ctx, &m, attachment); err != nil {
			return m, err
		}
	}
	return m, nil
}

func (c *Call) attach(ctx context.Context, m *session.Message, a Attachment) error {
	if a.Image != nil {
		checked := tool.DescribeBinary("it", &files.NotText{Size: int64(len(a.Image.Data)), Data: a.Image.Data})
		if len(checked.Images) == 0 {
			return event.Errorf(event.CodeUsage, "cannot attach the image, which must be a PNG, JPEG, GIF or WebP: %s", checked.Text)
		}
		m.Attached = append(m.Attached, model.Part{Kind: model.ImagePart, Image: &checked.Images[0]})
		return nil
	}
	name := files.Short(c.Folder.Path, a.Path)
	if a.From != 0 || a.To != 0 {
		a.To = cmp.Or(a.To, a.From)
		name += fmt.Sprintf(":%d-%d", a.From, a.To)
		if a.From < 1 || a.To < a.From {
			return event.Errorf(event.CodeUsage, "cannot attach %s: lines count from 1, and the first comes first", name)
		}
	}
	var images []event.Image
	if a.Text == "" {
		read, err := c.Session.Files.Reference(ctx, c.Session.Session, a.Path, a.From, a.To)
		if errors.Is(err, fs.ErrNotExist) {
			return event.Errorf(event.CodeNotFound, "cannot attach %s: there is no such file", name)
		} else if err != nil {
			return fmt.Errorf("cannot attach %s: %w", name, err)
		}
		a.Text, images = read.Text, read.Images
	}
	m.Attached = append(m.Attached, model.Part{Kind: model.TextPart, Text: fmt.Sprintf("\n<attached name=%q>\n%s\n</attached>", name, a.Text)})
	for _, image := range images {
		m.Attached = append(m.Attached, model.Part{Kind: model.ImagePart, Image: &image})
	}
	if path, err := files.Resolve(c.Folder.Path, a.Path); err == nil && a.Path != "" {
		m.Touched = append(m.Touched, session.Directories(path)...)
	}
	return nil
}
