package tool

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif"  // for image.Decode
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise

	_ "golang.org/x/image/webp" // likewise

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const (
	// The limits on an image are the strictest of any provider. One that is
	// refused would stay in the conversation, and fail every later request.
	maxImageBytes = 3750 << 10
	maxImageSide  = 8000
)

// DescribeBinary says what a file that is not text holds. The result has the
// file as an image only if every provider would take it.
func DescribeBinary(name string, file *files.NotText) Result {
	text := fmt.Sprintf("%s is a binary file of %d bytes", name, file.Size)
	config, kind, err := image.DecodeConfig(bytes.NewReader(file.Data))
	if err != nil {
		return Result{Text: text + "."}
	}
	text += fmt.Sprintf(": a %s image of %d×%d", kind, config.Width, config.Height)
	if file.Size > maxImageBytes || max(config.Width, config.Height) > maxImageSide {
		return Result{Text: text + fmt.Sprintf(". To view it, scale it to at most %d KiB and %d pixels a side.", maxImageBytes>>10, maxImageSide)}
	}
	if _, _, err := image.Decode(bytes.NewReader(file.Data)); err != nil {
		return Result{Text: fmt.Sprintf("%s, which cannot be shown: %v.", text, err)}
	}
	return Result{Text: text + ".", Images: []event.Image{{MIME: "image/" + kind, Data: file.Data}}}
}
