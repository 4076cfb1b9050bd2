// Package room owns a shared chat: its members, its durable log, and the rules
// that say which agent a message is for. It knows no transport and runs no
// agent: packages web and lark carry messages, and package agent acts on them.
package room

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/command"
)

// MaxText is the size limit of a message's text, in bytes.
const MaxText = 64 << 10

// Kind says what a member is. It comes from the invitation, never from a message.
type Kind string

// The kinds of author.
const (
	Human Kind = "human"
	Agent Kind = "agent"
	// Itself is the kind, and the name, under which the room posts its own notices.
	Itself Kind = "room"
)

// Card marks what an agent posts beside its answers. A card addresses nobody.
type Card string

// The cards.
const (
	Ack    Card = "ack"
	Plan   Card = "plan"
	Notice Card = "notice"
	// Question draws the next human's message to its author.
	Question Card = "question"
	// Closed is a notice after which its author's question is no longer open.
	Closed Card = "closed"
)

// A Draft is the part of a message that its author decides.
type Draft struct {
	Text string `json:"text"`
	Card Card   `json:"card,omitzero"`
	// Key makes it safe to send again: an author's second draft with it is dropped.
	Key string `json:"key,omitzero"`
}

// A Message is a draft that the room has taken.
type Message struct {
	// Seq counts from 1, with no gap.
	Seq    int    `json:"seq"`
	Author string `json:"author"`
	Kind   Kind   `json:"kind"`
	Draft
	// To names the agents that are to act on it.
	To []string `json:"to,omitzero"`
	// Via names the bridge that it came through.
	Via  string    `json:"via,omitzero"`
	Time time.Time `json:"time"`
}

// Command returns the entry of the command table that the text calls, if that
// is one that rooms allow, and its arguments.
func Command(text string) (entry *command.Command, args string) {
	if strings.TrimSpace(text) == "用量" {
		return command.Find("usage"), ""
	}
	line := command.Parse(text)
	if entry = command.Find(line.Name); line.Kind != command.CommandLine || entry == nil || !entry.Room {
		return nil, ""
	}
	return entry, line.Text
}

// Split cuts text into parts of at most limit bytes, after a line where it can
// and else between characters. Bytes that are not UTF-8 become U+FFFD.
func Split(text string, limit int) (parts []string) {
	for text = strings.ToValidUTF8(text, "\uFFFD"); len(text) > limit; {
		end := strings.LastIndexByte(text[:limit], '\n') + 1
		if end <= limit/2 {
			for end = limit; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}
