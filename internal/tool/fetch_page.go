package tool

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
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
	// The guess takes any text that starts with "BM" for a bitmap.
	if !strings.HasPrefix(sniffed, "text/") && (!strings.HasPrefix(contentType, "text/") || !utf8.Valid(body)) {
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
	if err != nil {
		return "", err
	}
	return cmp.Or(text, "The page has no text. It may need JavaScript, which fetch does not run."), nil
}

func pageMarkdown(page []byte, address *url.URL) (string, error) {
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", address.Redacted(), err)
	}
	if !convertible(document) {
		return "", fmt.Errorf("%s has over %d million table cells, or nesting over %d deep; download it with shell",
			address.Redacted(), maxPageCells/1_000_000, maxPageNesting)
	}
	content := document
	for node := range document.Descendants() {
		node.Attr = slices.DeleteFunc(node.Attr, isInlineData)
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

func isInlineData(attribute html.Attribute) bool {
	return (attribute.Key == "src" || attribute.Key == "href") && strings.HasPrefix(attribute.Val, "data:")
}

// Markdown pads each row to its table's width and repeats each level's indent
// on every line, so a small page could otherwise become one of any size.
const (
	maxPageCells   = 2_000_000
	maxPageNesting = 24
)

func convertible(document *html.Node) bool {
	cells := 0
	var fits func(node *html.Node, nesting int) bool
	fits = func(node *html.Node, nesting int) bool {
		switch dom.NodeName(node) {
		case "table":
			cells += tableArea(node)
			nesting++
		case "ul", "ol", "blockquote":
			nesting++
		}
		ok := cells <= maxPageCells && nesting <= maxPageNesting
		for child := node.FirstChild; ok && child != nil; child = child.NextSibling {
			ok = fits(child, nesting)
		}
		return ok
	}
	return fits(document, 0)
}

// tableArea estimates the cells of a table once its spans are filled in.
func tableArea(table *html.Node) int {
	span := func(cell *html.Node, name string) int {
		n, _ := strconv.Atoi(dom.GetAttributeOr(cell, name, ""))
		return min(max(n, 1), maxPageCells)
	}
	rows, widest, filled := 0, 0, 0
	for row := range table.Descendants() {
		if dom.NodeName(row) != "tr" {
			continue
		}
		width := 0
		for _, cell := range dom.AllChildElements(row) {
			width += span(cell, "colspan")
			filled += span(cell, "colspan") * span(cell, "rowspan")
		}
		rows, widest = rows+1, max(widest, width)
	}
	return max(rows*widest, filled)
}
