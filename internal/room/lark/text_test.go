package lark

import (
	"strings"
	"testing"
	"unicode/utf8"

	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
)

func message(kind, content string) *larkim.EventMessage {
	return &larkim.EventMessage{MessageType: &kind, Content: &content, Mentions: []*larkim.MentionEvent{
		{Key: new("@_user_1"), Name: new("Helper")}, nil, {Key: new("@_user_10"), Name: new("Wen"), MentionedType: new("user")},
	}}
}

func TestMentionsBecomeNames(t *testing.T) {
	for content, want := range map[string]string{
		`{"text":"@_user_1 /clear"}`:          "/clear",
		`{"text":"@_user_1 ask @_user_10"}`:   "ask @Wen",
		`{"text":"tell @_user_1, @_user_10"}`: "tell @Helper, @Wen",
		`{"text":7}`:                          "",
	} {
		if got := textOf(message("text", content)); got != want {
			t.Errorf("%s gave %q, not %q", content, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add(`{"title":"a","content":[[{"tag":"at","user_id":"@_user_10"}],[]]}`)
	f.Fuzz(func(t *testing.T, content string) {
		if got := textOf(message("post", content)); !utf8.ValidString(got) || got != strings.TrimSpace(got) {
			t.Errorf("the room would not take %q as it is", got)
		}
	})
}
