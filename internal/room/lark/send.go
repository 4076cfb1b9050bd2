package lark

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/radian-lsp/radian-lsp/internal/room"
)

const (
	// perSecond stays under the 5 that the bots of one chat share.
	perSecond = 4
	// partSize stays under the 30 KB of a rich-text request even if each byte, escaped twice, takes seven.
	partSize = 4000

	// The codes for too many requests from the app, and to one chat.
	codeAppLimit, codeChatLimit = 99991400, 230020
)

// outgoing is text for a chat. Lark takes one id once, so it is safe to send again.
type outgoing struct{ chat, id, text string }

// forward sends the chat a message of the room, unless it came from there.
func (b *Bridge) forward(ctx context.Context, m room.Message) error {
	to := b.bound()
	if to.Chat == "" || m.Seq <= to.Cursor || m.Via == service {
		return nil
	}
	text := m.Text
	if !b.speaksAlone(m) {
		text = m.Author + ": " + text
	}
	b.send(ctx, outgoing{chat: to.Chat, id: strconv.Itoa(m.Seq) + m.Time.String(), text: text})
	if err := ctx.Err(); err != nil {
		return err
	}
	return b.update(func(now *binding) { now.Cursor = max(now.Cursor, m.Seq) })
}

// speaksAlone is true where the bot's own name is enough to tell who speaks.
func (b *Bridge) speaksAlone(m room.Message) bool {
	return m.Kind == room.Itself || (m.Kind == room.Agent && len(b.room.Agents()) == 1)
}

// send outlasts limits and outages. What Lark refuses for good is reported and
// passed over, so that one message cannot stop all later ones.
func (b *Bridge) send(ctx context.Context, out outgoing) {
	for i, part := range room.Split(out.text, partSize) {
		err := room.Persist(ctx, b.warn, func() error { return b.create(ctx, out.chat, room.Digest(out.chat, out.id, strconv.Itoa(i)), part) })
		if err != nil && ctx.Err() == nil {
			b.warn(err)
		}
	}
}

// create sends rich text of one plain element. In the type "text", Lark would
// act on tags such as <at user_id="all">.
func (b *Bridge) create(ctx context.Context, chat, uuid, text string) error {
	content, err := json.Marshal(map[string]richText{"zh_cn": {Content: [][]element{{{Tag: "text", Text: text}}}}})
	if err != nil {
		return err
	}
	if err := b.pace.Wait(ctx); err != nil {
		return err
	}
	body := larkim.NewCreateMessageReqBodyBuilder().ReceiveId(chat).MsgType(larkim.MsgTypePost).Content(string(content)).Uuid(uuid).Build()
	response, err := b.api.Im.Message.Create(ctx, larkim.NewCreateMessageReqBuilder().ReceiveIdType("chat_id").Body(body).Build())
	if err != nil {
		return &room.Setback{Cause: fmt.Errorf("cannot send to the chat: %w", err)}
	}
	if response.Success() {
		return nil
	}
	err = fmt.Errorf("the chat did not take a message: %s (code %d)", response.Msg, response.Code)
	if response.Code == codeAppLimit || response.Code == codeChatLimit ||
		response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		seconds, _ := strconv.Atoi(response.Header.Get("x-ogw-ratelimit-reset"))
		return &room.Setback{Cause: err, Wait: time.Duration(seconds) * time.Second}
	}
	return err
}
