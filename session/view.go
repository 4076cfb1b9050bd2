package session

import (
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A view is a conversation as a request carries it. Each entry is rendered once
// and keeps its message, which lets the adapter keep the encoding.
type view struct {
	system       string
	systemWeight int
	// messages holds one message for each of the first entries, and weights
	// their running total.
	messages []*model.Message
	weights  []int
	// sent is how many entries the last request held.
	sent int
	// checked is the host's generation at which every ref last resolved, plus one.
	checked uint64
}

// truncate forgets the messages from index n. A request in flight may share
// them, so they are not overwritten.
func (v *view) truncate(n int) {
	if n < len(v.messages) {
		v.messages, v.weights = slices.Clip(v.messages[:n]), slices.Clip(v.weights[:n])
	}
}

// weightFrom is the weight of the messages from index n.
func (v *view) weightFrom(n int) int {
	if n >= len(v.weights) {
		return 0
	}
	total := v.weights[len(v.weights)-1]
	if n > 0 {
		total -= v.weights[n-1]
	}
	return total
}

// weightOf is the weight of the message at index n.
func (v *view) weightOf(n int) int { return v.weightFrom(n) - v.weightFrom(n+1) }

// shift returns the epoch that must start before the next request, if any must.
func (c *conversation) shift(host Host, prefix string) *epoch {
	var gone []string
	if len(c.Given)+len(c.Found) > 0 {
		if generation := host.Generation() + 1; generation != c.view.checked {
			for _, ref := range slices.Concat(c.Given, c.Found) {
				if _, ok := host.Resolve(ref); !ok {
					gone = append(gone, ref)
				}
			}
			c.view.checked = generation
		}
	}
	if len(gone) == 0 && prefix == c.Prefix {
		return nil
	}
	return &epoch{Prefix: prefix, Gone: gone}
}

// render brings the view's messages up to date.
func (c *conversation) render(host Host) {
	for i := len(c.view.messages); i < len(c.Entries); i++ {
		message := c.message(host, i)
		c.view.weights = append(c.view.weights, c.view.weightFrom(0)+weighMessage(message))
		c.view.messages = append(c.view.messages, message)
	}
}

// request returns the conversation as a request, and the weight of that.
func (c *conversation) request(host Host, g *gear) (*model.Request, int) {
	c.render(host)
	if c.view.system == "" {
		c.view.system = strings.TrimSpace(g.System + "\n\n" + c.notesText(host, c.Opening))
		c.view.systemWeight = weigh(c.view.system)
	}
	request := &model.Request{
		System: c.view.system, Tools: g.specs, Messages: slices.Clip(c.view.messages),
		Epoch: c.Epoch, Thinking: g.Thinking, CacheKey: g.cacheKey,
	}
	return request, c.view.systemWeight + g.toolWeight + c.view.weightFrom(0)
}

func (c *conversation) message(host Host, i int) *model.Message {
	switch e := c.Entries[i]; {
	case e.Message == nil:
		return model.Say(model.User, asNews(c.notesText(host, e.Notes)))
	case len(e.Refs) > 0:
		return e.Message.WithParts([]model.Part{{Kind: model.TextPart, Text: withRefs(e.Message.Text(), e.Refs, c.resolver(host))}})
	case len(e.Calls) > 0:
		return c.withInputs(host, e.Message, c.Entries[i+1:])
	default:
		return e.Message
	}
}

// withInputs puts back the arguments that private tools kept out of the journal.
func (c *conversation) withInputs(host Host, message *model.Message, results []entry) *model.Message {
	for i, part := range message.Parts {
		if part.Kind != model.CallPart || len(results) == 0 {
			continue
		}
		if input, ok := c.resolver(host)(results[0].InputRef); ok {
			message = message.WithParts(slices.Clone(message.Parts))
			message.Parts[i].Args = input
		}
		results = results[1:]
	}
	return message
}

type resolver func(ref string) (text string, ok bool)

func (c *conversation) resolver(host Host) resolver {
	return func(ref string) (string, bool) {
		if ref == "" || slices.Contains(c.Gone, ref) {
			return "", false
		}
		return host.Resolve(ref)
	}
}

func (c *conversation) notesText(host Host, notes []Note) string {
	texts := make([]string, len(notes))
	for i, note := range notes {
		texts[i] = withRefs(note.Text, note.Refs, c.resolver(host))
		if note.Withdrawn {
			texts[i] = "What you were told under this name no longer applies: " + note.Key
		}
	}
	return strings.Join(texts, "\n\n")
}

func withRefs(text string, refs []string, resolve resolver) string {
	lines := []string{text}
	for _, ref := range refs {
		if line, ok := resolve(ref); ok {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

const newsOpening = "<news>\n"

// asNews marks text that comes from the agent's surroundings, not from the user.
func asNews(text string) string { return newsOpening + text + "\n</news>" }
