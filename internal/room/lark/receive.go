package lark

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room"
)

const (
	// keptIDs is how many messages are known again when Lark delivers them twice.
	keptIDs = 1000
	// settle is how long a message waits for any that were sent before it. The SDK
	// gives each event a goroutine, so those that come together lose their order.
	settle = 150 * time.Millisecond
)

var (
	help = room.Phrase{
		En: "/bind — Connect this chat to the room\n/unbind — Disconnect it\n/status — Show whether it is connected\n" +
			"/commands — List the room's commands\n/help — Show this\nAnything else goes to the room.",
		Zh: "/bind — 将本会话绑定到房间\n/unbind — 解除绑定\n/status — 查看绑定状态\n/commands — 列出房间命令\n/help — 显示本帮助\n其他内容将转发到房间。",
	}
	isBound   = room.Phrase{En: "This chat is bound to the room. Agents: %s", Zh: "本会话已绑定到房间。智能体：%s"}
	notBound  = room.Phrase{En: "This chat is not bound to the room. Send /bind to connect it.", Zh: "本会话未绑定到房间。发送 /bind 进行绑定。"}
	movedAway = room.Phrase{En: "%s has bound another chat to the room, in place of this one.", Zh: "%s 已将房间绑定到另一个会话，本会话已解除绑定。"}
	textOnly  = room.Phrase{En: "Only text reaches the room.", Zh: "只有文字消息会转发到房间。"}
	tooLarge  = room.Phrase{En: "That was not relayed: a message has at most %d KiB.", Zh: "消息未转发：单条消息不能超过 %d KiB。"}
	tooFast   = room.Phrase{En: "That was not relayed: too many messages at once. Send it again.", Zh: "消息未转发：发送过于频繁，请稍后重发。"}
)

// An arrival is a message from a listed user.
type arrival struct {
	id, chat, text string
	from           *room.Member
	sent           int64
	outcome        chan error
}

// arrivals puts messages back in the order sent.
type arrivals struct {
	taking  sync.Mutex
	waiting []arrival
}

// receive returns once the message is stored. After an error, Lark delivers it again.
func (b *Bridge) receive(_ context.Context, e *larkim.P2MessageReceiveV1) error {
	if e.Event == nil || e.Event.Message == nil || e.Event.Sender == nil || e.Event.Sender.SenderId == nil ||
		larkcore.StringValue(e.Event.Sender.SenderType) != "user" {
		return nil
	}
	m, user := e.Event.Message, larkcore.StringValue(e.Event.Sender.SenderId.OpenId)
	if b.users[user] == nil {
		b.Tell(fmt.Sprintf("Lark: ignored a message from an unlisted user. To let them in, add --lark-user %s=NAME", user))
		return nil
	}
	in := arrival{id: larkcore.StringValue(m.MessageId), chat: larkcore.StringValue(m.ChatId), text: textOf(m), from: b.users[user], outcome: make(chan error, 1)}
	in.sent, _ = strconv.ParseInt(larkcore.StringValue(m.CreateTime), 10, 64)
	b.taking.Lock()
	b.waiting = append(b.waiting, in)
	b.taking.Unlock()

	time.Sleep(settle)
	b.taking.Lock()
	defer b.taking.Unlock()
	slices.SortStableFunc(b.waiting, func(x, y arrival) int { return cmp.Compare(x.sent, y.sent) })
	for len(in.outcome) == 0 {
		next := b.waiting[0]
		b.waiting = b.waiting[1:]
		next.outcome <- b.take(next)
	}
	err := <-in.outcome
	if err != nil {
		b.warn(err)
	}
	return err
}

func (b *Bridge) take(in arrival) error {
	if slices.Contains(b.bound().Seen, in.id) {
		return nil
	}
	reply, err := b.act(in)
	if err != nil {
		return err
	}
	if reply != "" {
		b.reply(outgoing{chat: in.chat, id: in.id, text: reply})
	}
	return b.update(func(now *binding) { now.Seen = append(now.Seen[max(0, len(now.Seen)+1-keptIDs):], in.id) })
}

// reply never waits: Lark wants each event acknowledged within three seconds.
func (b *Bridge) reply(out outgoing) {
	select {
	case b.replies <- out:
	default:
		b.Tell("Lark: too many replies wait to be sent, so this one was dropped: " + out.text)
	}
}

// act runs one of the bridge's commands or relays the message, and returns the reply, if any.
func (b *Bridge) act(in arrival) (reply string, err error) {
	say, chat := b.room.Language.Say, b.bound().Chat
	status := say(isBound, strings.Join(b.room.Agents(), ", "))
	switch {
	case in.text == "/help":
		return say(help), nil
	case in.text == "/bind" && in.chat != chat:
		if chat != "" {
			b.reply(outgoing{chat: chat, id: in.id, text: say(movedAway, in.from.Name)})
		}
		// The chat gets what is said from now on, and none of the room's past.
		last, _ := b.room.Last()
		return status, b.update(func(now *binding) { now.Chat, now.Cursor = in.chat, last })
	case in.chat != chat:
		return say(notBound), nil
	case in.text == "/bind" || in.text == "/status":
		return status, nil
	case in.text == "/unbind":
		return say(notBound), b.update(func(now *binding) { now.Chat = "" })
	case in.text == "":
		return say(textOnly), nil
	case in.text == "/commands":
		in.text = "/help"
	}
	switch _, err = b.room.Post(in.from, room.Draft{Text: in.text, Key: in.id}); event.CodeOf(err) {
	case event.CodeTooLarge:
		return say(tooLarge, room.MaxText>>10), nil
	case event.CodeBusy:
		return say(tooFast), nil
	}
	return "", err
}
