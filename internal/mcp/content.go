package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// An image that a provider refuses would fail every later request too.
const (
	maxImageBytes = 3750 << 10
	maxImageSide  = 8000
	maxImages     = 8
)

// content gathers blocks as text and images, and names what it must leave out.
type content struct {
	texts  []string
	images []event.Image
}

func (c *content) text() string { return strings.Join(c.texts, "\n") }

func (c *content) add(block sdk.Content) {
	switch block := block.(type) {
	case *sdk.TextContent:
		c.texts = append(c.texts, block.Text)
	case *sdk.ImageContent:
		c.addData(block.MIMEType, block.Data)
	case *sdk.AudioContent:
		c.addData(block.MIMEType, block.Data)
	case *sdk.ResourceLink:
		c.texts = append(c.texts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", block.Name, block.URI, block.Description)))
	case *sdk.EmbeddedResource:
		if resource := block.Resource; resource != nil && len(resource.Blob) > 0 {
			c.addData(resource.MIMEType, resource.Blob)
		} else if resource != nil {
			c.texts = append(c.texts, resource.URI+":\n"+resource.Text)
		}
	}
}

// addData goes by the bytes, because providers refuse an image of another type
// than it claims. Package tool registers the formats that they take.
func (c *content) addData(claimed string, data []byte) {
	why := ""
	switch size, format, err := image.DecodeConfig(bytes.NewReader(data)); {
	case strings.HasPrefix(claimed, "text/") && utf8.Valid(data):
		c.texts = append(c.texts, string(data))
		return
	case err != nil:
		why = "it is neither text nor a PNG, JPEG, GIF or WebP image"
	case len(data) > maxImageBytes || max(size.Width, size.Height) > maxImageSide:
		why = fmt.Sprintf("the limits are %d KiB and %d pixels a side", maxImageBytes>>10, maxImageSide)
	case len(c.images) == maxImages:
		why = fmt.Sprintf("the limit is %d images", maxImages)
	default:
		c.images = append(c.images, event.Image{MIME: "image/" + format, Data: data})
		return
	}
	c.texts = append(c.texts, fmt.Sprintf("[left out %d bytes of %s: %s]", len(data), cmp.Or(claimed, "data"), why))
}

// toolResult leaves long text for the gate to shorten and save.
func toolResult(answer *sdk.CallToolResult) tool.Result {
	var c content
	for _, block := range answer.Content {
		c.add(block)
	}
	// A server that sends both is meant to repeat the structure as text.
	if len(c.texts) == 0 && answer.StructuredContent != nil {
		structured, _ := json.Marshal(answer.StructuredContent, json.Deterministic(true)) // it came from JSON
		c.texts = append(c.texts, string(structured))
	}
	if c.text() == "" && len(c.images) == 0 {
		c.texts = []string{"(no output)"}
	}
	return tool.Result{Text: c.text(), Images: c.images, Failed: answer.IsError}
}
