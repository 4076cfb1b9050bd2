package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// gear is the model and the equipment of one turn.
type gear struct {
	Equipment
	client model.Client
	name   string
	window int
	specs  []model.Tool
	// prefix is the digest of all that a request starts with.
	prefix     string
	toolWeight int
	cacheKey   string
}

// equip returns the gear of the moment. If only the model is missing, it returns
// gear without one as well as the error.
func (s *Session) equip(ctx context.Context) (*gear, error) {
	equipment, err := s.host.Equip()
	if err != nil {
		return nil, err
	}
	chosen := s.Choices()
	g := &gear{Equipment: equipment, cacheKey: s.id}
	g.Thinking = chosen.Level(g.Thinking)
	prefix := []string{g.System}
	for _, t := range g.Tools {
		g.specs = append(g.specs, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
		prefix = append(prefix, t.Name, t.Description, string(t.Schema))
		g.toolWeight += messageWeight + weigh(t.Description) + weigh(string(t.Schema))
	}
	if g.client, err = s.host.Model(ctx, chosen.Model); err != nil {
		return g, err
	}
	info := g.client.Info()
	g.window = chosen.within(info.Window)
	g.name, g.prefix = info.Name, digest(append(prefix, info.Name)...)
	return g, nil
}

// gearNow returns the running turn's gear, so that its cache is shared, or else new gear.
func (s *Session) gearNow(ctx context.Context) (*gear, error) {
	if g := read(s, func() *gear { return cmp.Or(s.running, &turn{}).gear }); g != nil {
		return g, nil
	}
	return s.equip(ctx)
}

func (g *gear) tool(name string) (tool.Tool, bool) {
	i := slices.IndexFunc(g.Tools, func(t tool.Tool) bool { return t.Name == name })
	if i < 0 {
		return tool.Tool{}, false
	}
	return g.Tools[i], true
}

// threshold is the size past which a request leaves too little room for its answer.
func (g *gear) threshold() int { return g.window - min(g.window/5, 40_000) }

// composed is a request that is ready to send.
type composed struct {
	*model.Request
	weight, tokens int
	// fixed is the part of tokens that no compaction can free.
	fixed int
}

// compose appends what has come up since the last request, and returns the next.
func (t *turn) compose(ctx context.Context) (next composed, err error) {
	s, c := t.s, &t.s.Conversation
	// A cancel may have left calls open, and nothing may come between them and their results.
	if err := cmp.Or(ctx.Err(), s.afford()); err != nil {
		return next, err
	}
	var moment Moment
	s.do(func() {
		if ctx.Err() == nil {
			s.deliver(asideLane, newsLane, steerLane)
		}
		if e := c.shift(s.host, t.gear.prefix); e != nil {
			s.keep(record{Epoch: e})
		}
		moment = s.moment(t.gear, t.requests == 0)
	})
	notes := s.notes(ctx, moment)
	err = s.try(func() error {
		if n := c.untold(notes); n != nil {
			n.Ahead = c.unsent()
			s.keep(record{News: n})
		}
		next.Request, next.weight = c.request(s.host, t.gear)
		next.tokens = s.Reported.estimate(next.weight)
		next.fixed = s.Reported.scale(next.weight - c.view.weightFrom(0))
		t.room = min(t.gear.window/2, t.gear.threshold()-next.fixed) * 100 / s.Reported.scale(100)
		if s.Size.Window != t.gear.window {
			s.keep(record{Size: size{next.tokens, t.gear.window}})
		}
		c.view.sent = len(c.Entries)
		return cmp.Or(ctx.Err(), s.flush())
	})
	return next, err
}

// unsent reports whether the newest entry is a request that the model has never been sent.
func (c *conversation) unsent() bool {
	n := len(c.Entries)
	return n > c.view.sent && c.Entries[n-1].Request
}

func (s *Session) moment(g *gear, starting bool) Moment {
	c := &s.Conversation
	var said []string
	for i := len(c.Entries) - 1; i >= 0 && !c.Entries[i].is(model.Assistant); i-- {
		if e := c.Entries[i]; e.Request {
			said = append(said, ownWords(e.Message))
		}
	}
	return Moment{
		Opening: !c.Opened, Starting: starting || !c.Opened, Message: strings.Join(said, "\n"), Window: g.window,
		Touched: slices.Clip(s.state.Touched), Given: slices.Clip(c.Given),
	}
}

// notes adds the session's own notes to the host's.
func (s *Session) notes(ctx context.Context, moment Moment) []Note {
	notes := slices.Concat(s.host.Notes(ctx, moment), []Note{{Key: "date", Text: "Today is " + s.clock.Now().Format("Monday, 2006-01-02") + "."}})
	if s.parent == nil && s.Choices().Planning {
		notes = append(notes, planningNote)
	}
	for i := range notes {
		notes[i].Text = s.clean(notes[i].Text)
	}
	return notes
}

// preview calls look, on the owner, with the conversation as the next request
// would have it. It records nothing.
func (s *Session) preview(ctx context.Context, g *gear, look func(*conversation)) error {
	moment := read(s, func() Moment { return s.moment(g, s.running == nil) })
	moment.Preview = true
	notes := s.notes(ctx, moment)
	return s.try(func() error {
		s.Conversation.render(s.host)
		c := s.Conversation.branch()
		for _, open := range c.openCalls() {
			c.add(entry{Message: open.result("Still running.", false)})
		}
		if e := c.shift(s.host, g.prefix); e != nil {
			c.begin(*e)
		}
		if n := c.untold(notes); n != nil {
			c.tell(*n)
		}
		look(c)
		return nil
	})
}
