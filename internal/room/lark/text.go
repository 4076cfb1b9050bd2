package lark

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
)

// richText is the content of a message of the type "post": lines of elements.
type richText struct {
	Title   string      `json:"title,omitzero"`
	Content [][]element `json:"content"`
}

type element struct {
	Tag  string `json:"tag"`
	Text string `json:"text,omitzero"`
	Href string `json:"href,omitzero"`
	// UserID is the key of a mention.
	UserID string `json:"user_id,omitzero"`
}

func (r richText) String() string {
	lines := []string{r.Title}
	for _, elements := range r.Content {
		var line strings.Builder
		for _, e := range elements {
			line.WriteString(cmp.Or(e.Text, e.UserID))
			if e.Href != "" && e.Href != e.Text {
				line.WriteString(" (" + e.Href + ")")
			}
		}
		lines = append(lines, line.String())
	}
	return strings.Join(lines, "\n")
}

// textOf returns what a message says, which is nothing for a picture or a file.
func textOf(m *larkim.EventMessage) string {
	var content struct {
		richText
		Text string `json:"text"`
	}
	if json.Unmarshal([]byte(larkcore.StringValue(m.Content)), &content) != nil {
		return ""
	}
	switch larkcore.StringValue(m.MessageType) {
	case larkim.MsgTypeText:
		return named(content.Text, m.Mentions)
	case larkim.MsgTypePost:
		return named(content.String(), m.Mentions)
	}
	return ""
}

// named puts names in place of keys such as @_user_1. In a group a message
// reaches the bot by mentioning it, which is no part of what it says.
func named(text string, mentions []*larkim.MentionEvent) string {
	text = strings.TrimSpace(text)
	mentions = slices.DeleteFunc(slices.Clone(mentions), func(m *larkim.MentionEvent) bool { return m == nil || larkcore.StringValue(m.Key) == "" })
	// @_user_1 must not match the start of @_user_10.
	slices.SortFunc(mentions, func(a, b *larkim.MentionEvent) int { return len(*b.Key) - len(*a.Key) })
	var pairs []string
	for _, mention := range mentions {
		name := "@" + larkcore.StringValue(mention.Name)
		if kind := larkcore.StringValue(mention.MentionedType); kind == "bot" || (kind == "" && strings.HasPrefix(text, *mention.Key)) {
			name = ""
		}
		pairs = append(pairs, *mention.Key, name)
	}
	return strings.TrimSpace(strings.NewReplacer(pairs...).Replace(text))
}
