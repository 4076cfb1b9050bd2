package tool

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// pageText turns a response's body into text: HTML as Markdown, other text as it is.
func pageText(body []byte, contentType string, address *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	contentType = strings.ToLower(cmp.Or(contentType, sniffed))
	if !strings.HasPrefix(sniffed, "text/") {
		return "", fmt.Errorf("%s is not text but %s, of %d bytes", address.Redacted(), contentType, len(body))
	}
	// The guess looks at the first kilobyte only, and takes ASCII there for Latin-1.
	if encoding, _, certain := charset.DetermineEncoding(body, contentType); certain || !utf8.Valid(body) {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !strings.Contains(contentType, "html") {
		return cmp.Or(string(body), "The page is empty."), nil
	}
	text, err := pageMarkdown(body, address)
	return cmp.Or(text, "The page has no text. It may need JavaScript, which fetch does not run."), err
}

func pageMarkdown(page []byte, address *url.URL) (string, error) {
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", address.Redacted(), err)
	}
	content := document
	for node := range document.Descendants() {
		node.Attr = slices.DeleteFunc(node.Attr, bloatsPage)
		if dom.NodeName(node) == "main" && content == document && strings.TrimSpace(dom.CollectText(node)) != "" {
			content = node
		}
	}
	markdown := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		table.NewTablePlugin(
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithHeaderPromotion(true)),
	))
	for _, furniture := range []string{"nav", "svg", "template"} {
		markdown.Register.TagType(furniture, converter.TagTypeRemove, converter.PriorityEarly)
	}
	text, err := markdown.ConvertNode(content, converter.WithDomain(address.String()))
	return string(text), err
}

// bloatsPage is true of inline images, and of cell spans that would make a
// table of any size out of a few bytes.
func bloatsPage(attribute html.Attribute) bool {
	switch attribute.Key {
	case "src", "href":
		return strings.HasPrefix(attribute.Val, "data:")
	case "colspan", "rowspan":
		return len(attribute.Val) > 2
	}
	return false
}
