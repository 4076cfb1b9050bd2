package acp

import (
	"encoding/base64"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// readPrompt turns a prompt's blocks into a line and its attachments.
func readPrompt(folder string, blocks []sdk.ContentBlock) (text string, attachments []command.Attachment, err error) {
	var line strings.Builder
	for i, block := range blocks {
		if block.Text != nil {
			if i > 0 && blocks[i-1].Text != nil {
				line.WriteByte('\n')
			}
			line.WriteString(block.Text.Text)
			continue
		}
		a, err := attachmentOf(block)
		if err != nil {
			return "", nil, err
		}
		name := a.Path
		if filepath.IsAbs(a.Path) {
			name = files.Short(folder, a.Path)
		}
		if a.Image != nil || a.Text != "" || filepath.IsAbs(a.Path) {
			attachments = append(attachments, a)
		}
		// A mention keeps its place in a sentence. It never joins a command, since
		// some clients add the open file to every prompt.
		if name != "" && command.Parse(line.String()).Kind == command.MessageLine {
			line.WriteString("`" + name + "`")
		}
	}
	return line.String(), attachments, nil
}

func attachmentOf(block sdk.ContentBlock) (command.Attachment, error) {
	switch {
	case block.Image != nil:
		return image(block.Image.MimeType, block.Image.Data)
	case block.ResourceLink != nil:
		return locate(block.ResourceLink.Uri), nil
	case block.Resource == nil:
	case block.Resource.Resource.TextResourceContents != nil:
		embedded := block.Resource.Resource.TextResourceContents
		a := locate(embedded.Uri)
		a.Text = embedded.Text
		return a, nil
	default:
		if blob := block.Resource.Resource.BlobResourceContents; blob != nil && blob.MimeType != nil && strings.HasPrefix(*blob.MimeType, "image/") {
			return image(*blob.MimeType, blob.Blob)
		}
	}
	return command.Attachment{}, event.Errorf(event.CodeUsage, "only text and images can be attached; save anything else as a file, and name that")
}

func image(mime, encoded string) (command.Attachment, error) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return command.Attachment{}, event.Errorf(event.CodeUsage, "cannot attach the image: %v", err)
	}
	return command.Attachment{Image: &event.Image{MIME: mime, Data: data}}, nil
}

// locate reads a file URI, with its lines as #L10:20 or #L10-L20. Any other URI stays as it is.
func locate(uri string) command.Attachment {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" || (parsed.Host != "" && parsed.Host != "localhost") {
		return command.Attachment{Path: uri}
	}
	a := command.Attachment{Path: filepath.FromSlash(parsed.Path)}
	if filepath.VolumeName(a.Path[1:]) != "" {
		a.Path = a.Path[1:] // a drive letter follows a slash
	}
	if numbers := strings.FieldsFunc(parsed.Fragment, func(r rune) bool { return !unicode.IsDigit(r) }); len(numbers) > 0 && parsed.Fragment[0] == 'L' {
		a.From, _ = strconv.Atoi(numbers[0])
		a.To, _ = strconv.Atoi(numbers[len(numbers)-1])
	}
	return a
}
