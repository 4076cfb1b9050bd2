package session

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/radian-lsp/radian-lsp/internal/model"
)

//go:embed summary.md
var summaryPrompt string

const (
	// mostOfResult is how many bytes of a tool's input or output the summariser sees.
	mostOfResult = 4000
	// leastPiece is the smallest piece of history worth a request, in bytes.
	leastPiece = 1000
)

// summarise has the model read the entries as plain text, in as many pieces as
// its window needs. That costs the provider's cache one miss, and in return no
// memory record can pass into a summary, where forgetting could not reach it.
func (s *Session) summarise(ctx context.Context, j job, entries []entry) (summary string, err error) {
	rest := retell(entries)
	// Half the window, at as few bytes to the token as this text has.
	size := max(leastPiece, j.gear.window/2*len(rest)/max(weigh(rest), 1))
	for {
		piece := head(rest, size)
		next, err := s.summarisePiece(ctx, j, summary, piece)
		switch {
		case errors.Is(err, model.ErrOverflow) && len(piece) >= 2*leastPiece:
			size = len(piece) / 2
		case err != nil:
			return "", err
		case len(piece) == len(rest):
			return next, nil
		default:
			summary, rest = next, rest[len(piece):]
		}
	}
}

func (s *Session) summarisePiece(ctx context.Context, j job, earlier, piece string) (string, error) {
	if err := s.afford(); err != nil {
		return "", err
	}
	task := "<conversation>\n" + piece + "\n</conversation>\n\nSummarize this in the handover note now."
	if earlier != "" {
		task = "<earlier-note>\n" + earlier + "\n</earlier-note>\n\n" + task
	}
	if j.note != "" {
		task += " The user adds: " + j.note
	}
	request := &model.Request{System: summaryPrompt, Messages: []*model.Message{model.Say(model.User, task)}}
	reply, err := j.gear.client.Stream(ctx, request, func(p model.Progress) {
		if p.Retry != "" {
			s.Notice(p.Retry)
		}
	})
	s.do(func() { s.spend(record{}, reply) })
	switch {
	case err != nil:
		return "", err
	case reply.Stop != model.Finished:
		return "", errors.New("the model did not finish the summary")
	case strings.TrimSpace(reply.Message.Text()) == "":
		return "", errors.New("the model returned an empty summary")
	}
	return s.clean(strings.TrimSpace(reply.Message.Text())), nil
}

func retell(entries []entry) string {
	var text strings.Builder
	for _, e := range entries {
		if e.Message == nil {
			continue
		}
		for _, part := range e.Message.Parts {
			switch {
			case part.Kind == model.CallPart:
				fmt.Fprintf(&text, "[call %s] %s\n\n", part.Name, abridge(part.Args))
			case part.Kind == model.TextPart && e.is(model.Result):
				fmt.Fprintf(&text, "[result] %s\n\n", abridge(part.Text))
			case part.Kind == model.TextPart:
				fmt.Fprintf(&text, "[%s] %s\n\n", e.Message.Role, part.Text)
			}
		}
	}
	return text.String()
}

func abridge(text string) string {
	if len(text) <= mostOfResult {
		return text
	}
	return head(text, mostOfResult/2) + "\n[…]\n" + text[len(head(text, len(text)-mostOfResult/2)):]
}

// head returns at most n bytes from the start of text, ending between characters.
func head(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// handover is the message that opens the conversation after a compaction.
func (s *Session) handover(summary string, cut int) string {
	sections := []string{"The earlier conversation was replaced by this summary. What it marks as done is done.", summary}
	c := &s.Conversation
	if s.Turn != "" {
		cut = min(cut, c.turnStart()) // its requests are kept
	}
	if n := len(s.Inputs); n > 0 && !slices.ContainsFunc(c.Entries[cut:], func(e entry) bool { return e.Typed }) {
		sections = append(sections, "The user's last message, whose turn has ended, was:\n"+s.Inputs[n-1])
	}
	if s.Plan != nil {
		sections = append(sections, "Your plan:\n"+s.Plan.Text)
	}
	if s.Drive.Kind == goalKind && s.Drive.Status != finished {
		sections = append(sections, "The standing goal:\n"+s.Drive.Text)
	}
	return asNews(strings.Join(sections, "\n\n"))
}
