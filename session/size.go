package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A weight is a count of tokens by rule of thumb. The provider's reports turn
// it into an estimate.
const (
	messageWeight = 8
	imageWeight   = 1500
)

// weigh takes four ASCII bytes for a token, and three of any other kind, which
// is one CJK character.
func weigh(text string) int {
	wide := 0
	for i := range len(text) {
		wide += int(text[i] >> 7)
	}
	return (len(text)-wide+3)/4 + wide/3
}

func weighMessage(message *model.Message) int {
	weight := messageWeight
	for _, part := range message.Parts {
		switch {
		case part.Kind == model.ImagePart:
			weight += imageWeight
		case part.Kind == model.CallPart:
			weight += 2*messageWeight + weigh(part.Args)
		case part.Kind == model.TextPart || len(part.Replay) > 0: // unsigned reasoning is seldom sent back
			weight += weigh(part.Text)
		}
	}
	return weight
}

// size is the estimate of the next request that the state shows, and its limit.
type size struct {
	Tokens int `json:"tokens"`
	Window int `json:"window"`
}

// A report is the provider's count of a request, and our weight of it.
type report struct {
	Tokens int `json:"tokens,omitzero"`
	Weight int `json:"weight,omitzero"`
	// Replaced is true once a compaction has replaced the text that was counted.
	Replaced bool `json:"replaced,omitzero"`
}

// scale turns a weight into tokens.
func (r report) scale(weight int) int {
	if r.Tokens == 0 || r.Weight == 0 {
		return weight
	}
	// Tokenizers differ by less than this. A report beyond it says little about other text.
	return int(float64(weight) * min(max(float64(r.Tokens)/float64(r.Weight), 0.5), 2.5))
}

// estimate is the size in tokens of a request of this weight.
func (r report) estimate(weight int) int {
	if r.Replaced || weight < r.Weight {
		return r.scale(weight)
	}
	return r.Tokens + r.scale(weight-r.Weight)
}

// Context estimates the next request by category.
func (s *Session) Context(ctx context.Context) (size event.Context, err error) {
	g, err := s.gearNow(ctx)
	if g == nil {
		return size, err
	}
	err = s.preview(ctx, g, func(c *conversation) {
		_, weight := c.request(s.host, g)
		size = event.Context{
			Window: g.window, Total: s.Reported.estimate(weight), Reported: s.Reported.Tokens, Compactions: s.Compactions,
			Categories: []event.Category{{Name: "system", Tokens: weigh(g.System)}, {Name: "tools", Tokens: g.toolWeight}},
		}
		notes := slices.Clone(c.Opening)
		talk := 0
		for i, e := range c.Entries {
			if notes = append(notes, e.Notes...); e.Message != nil {
				size.Messages++
				talk += c.view.weightOf(i)
			}
		}
		for _, note := range notes {
			size.Categories = addTo(size.Categories, cmp.Or(note.Category, "system"), weigh(c.notesText(s.host, []Note{note})))
		}
		size.Categories = addTo(size.Categories, "conversation", talk)
		apportion(size.Categories, size.Total)
	})
	return size, err
}

// Resize has the state show the window that the next turn will have, given its
// model's limit. A running turn keeps its own.
func (s *Session) Resize(limit int) {
	s.do(func() {
		if s.running == nil && s.Size.Window > 0 {
			s.keep(record{Size: size{s.Size.Tokens, s.Chosen.within(limit)}})
		}
	})
}

func (c Choices) within(limit int) int { return min(limit, cmp.Or(c.Window, limit)) }

// Fits refuses a message that no compaction could make room for. Once in the
// conversation, it would fail its turn and then cost a long summary.
func (s *Session) Fits(ctx context.Context, m Message) error {
	weight := weighMessage(&model.Message{Parts: append(model.Say(model.User, m.Text).Parts, m.Attached...)})
	if weight < LeastWindow {
		return nil
	}
	// The turn reports a model that cannot be opened.
	if limit, err := s.ModelWindow(ctx); err == nil && weight > limit {
		return event.Errorf(event.CodeTooLarge, "the message has about %s tokens, and the model's window is %s; send less, or name the file without @ so that it is read in parts",
			Count(weight), Count(limit))
	}
	return nil
}

// LeastWindow leaves room for the system text, the tools and some work.
const LeastWindow = 4000

// ModelWindow is the limit of the session's model, whatever window is preferred.
func (s *Session) ModelWindow(ctx context.Context) (int, error) {
	client, err := s.host.Model(ctx, s.Choices().Model)
	if err != nil {
		return 0, err
	}
	return client.Info().Window, nil
}

func addTo(categories []event.Category, name string, weight int) []event.Category {
	i := slices.IndexFunc(categories, func(c event.Category) bool { return c.Name == name })
	if i < 0 {
		return append(categories, event.Category{Name: name, Tokens: weight})
	}
	categories[i].Tokens += weight
	return categories
}

// apportion turns weights into shares that add up to total.
func apportion(categories []event.Category, total int) {
	weight := 0
	for _, c := range categories {
		weight += c.Tokens
	}
	for i, c := range categories {
		categories[i].Tokens = total * c.Tokens / max(weight, 1)
		total, weight = total-categories[i].Tokens, weight-c.Tokens
	}
}

// explainOverflow says what takes the room, once compaction can gain no more.
func (s *Session) explainOverflow(ctx context.Context, cause error) error {
	size, err := s.Context(ctx)
	if err != nil {
		return cause
	}
	slices.SortStableFunc(size.Categories, func(a, b event.Category) int { return b.Tokens - a.Tokens })
	shares := make([]string, len(size.Categories))
	for i, c := range size.Categories {
		shares[i] = c.Name + " " + Count(c.Tokens)
	}
	return fmt.Errorf("%w. Compaction cannot free enough: the window is %s tokens, and the request has %s. "+
		"Shorten the largest, start a /new session, or choose a larger window with /model or /context-window",
		cause, Count(size.Window), strings.Join(shares, ", "))
}
