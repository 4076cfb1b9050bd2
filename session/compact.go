package session

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

const (
	// mostKept is the most weight that a compaction keeps verbatim.
	mostKept = 20_000
	// carriedItems is how much of the transcript a new segment repeats, so that
	// a resumed session shows its recent part without reading an older one.
	carriedItems = 40
)

// ErrNothingToCompact says that the history has nothing to give up.
var ErrNothingToCompact = &event.Error{Code: event.CodeUsage, Message: "nothing to compact"}

// A compaction is one that the user asked for. It waits for the running turn.
type compaction struct {
	note string
	// worker is nil until it starts.
	worker *worker
}

// Compact summarises the history, now or when the running turn ends. The outcome
// is an item of the transcript.
func (s *Session) Compact(note string) error {
	return s.try(func() error {
		switch {
		case s.compaction != nil:
			return event.Errorf(event.CodeBusy, "a compaction is already under way")
		case s.running == nil && !slices.ContainsFunc(s.Conversation.Entries, func(e entry) bool { return e.is(model.Assistant) }):
			return ErrNothingToCompact
		}
		s.compaction, s.dirty = &compaction{note: s.clean(note)}, true
		s.advance()
		return nil
	})
}

func (s *Session) startCompaction() {
	c := s.compaction
	if c.worker != nil {
		return
	}
	c.worker = s.spawn(func(ctx context.Context) {
		// A failure is shown on the compaction's item.
		_ = s.compact(ctx, job{manual: true, note: c.note})
		s.do(func() {
			s.compaction, s.dirty = nil, true
			s.advance()
		})
	})
}

// makeRoom compacts before a request that would fill the window, and reports
// whether it tried. A failure is shown on its item, and the turn goes on while
// its requests still fit.
func (t *turn) makeRoom(ctx context.Context, next composed) bool {
	if next.tokens <= t.gear.threshold() || t.stuck {
		return false
	}
	least := 1
	if worth := t.gear.window / 10; t.crowded || next.fixed > t.gear.threshold()-worth {
		// The room is taken by what must stay, so a small gain would not last.
		least = worth
	}
	err := t.squeeze(ctx, job{gear: t.gear, spareStep: true}, least)
	if errors.Is(err, ErrNothingToCompact) {
		return false
	}
	t.stuck = err != nil
	return true
}

// squeezeHard compacts after a request was too long. It gives up the newest
// results only if nothing else can go.
func (t *turn) squeezeHard(ctx context.Context) error {
	err := t.squeeze(ctx, job{gear: t.gear, spareStep: true}, 1)
	if errors.Is(err, ErrNothingToCompact) {
		return t.squeeze(ctx, job{gear: t.gear}, 1)
	}
	return err
}

// squeeze compacts in mid-turn, if at least this much weight would be summarised.
func (t *turn) squeeze(ctx context.Context, j job, least int) error {
	s := t.s
	worthIt := read(s, func() bool {
		c := &s.Conversation
		cut := c.cut(s.host, j)
		// The turn's own requests are kept whatever the cut, so they gain nothing.
		gain, start := 0, c.turnStart()
		for i, e := range c.Entries[:cut] {
			if !e.Request || i < start {
				gain += c.view.weightOf(i)
			}
		}
		t.compacting, s.dirty = gain >= least, true
		return t.compacting
	})
	if !worthIt {
		return ErrNothingToCompact
	}
	defer s.do(func() { t.compacting, s.dirty = false, true })
	return s.compact(ctx, j)
}

// A job is one run of compaction.
type job struct {
	gear   *gear
	manual bool
	note   string
	// spareStep keeps the results that the model has yet to see, however large.
	spareStep bool
	// guided holds the touched directories that are worth remembering.
	guided []string
}

// compact replaces the older entries by a summary, or else changes nothing. The
// caller has the conversation, so no entry is added meanwhile.
func (s *Session) compact(ctx context.Context, j job) error {
	it := event.Item{Kind: event.KindCompaction, Status: event.Running, Title: "Compacting the conversation"}
	s.do(func() {
		it.ID = s.newID()
		s.show(it)
	})
	err := event.Survive(func() (err error) {
		if j.gear == nil {
			if j.gear, err = s.equip(ctx); err != nil {
				return err
			}
		}
		if err := s.host.Compacting(ctx, j.manual, j.note); err != nil {
			return err
		}
		older := read(s, func() []entry {
			return slices.Clone(s.Conversation.Entries[:s.Conversation.cut(s.host, j)])
		})
		if it.Text, err = s.summarise(ctx, j, older); err != nil {
			return err
		}
		j.guided = s.host.Guided(ctx, s.Touched())
		return s.try(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return s.replace(j, len(older), it)
		})
	})
	if err != nil {
		it.Status, it.Title, it.Text = event.Failed, "Compaction failed; nothing was changed", s.clean(err.Error())
		if ctx.Err() != nil {
			it.Status, it.Title, it.Text = event.Cancelled, "Compaction cancelled; nothing was changed", ""
		}
		s.do(func() { s.keep(record{Items: []item{{Item: it}}}) })
	}
	return err
}

// turnStart is the place of the entry that opened the newest turn.
func (c *conversation) turnStart() int {
	i := len(c.Entries) - 1
	for i > 0 && !c.Entries[i].Opens {
		i--
	}
	return max(i, 0)
}

// cut returns the place of the first entry to keep. It keeps whole turns if it
// can, never parts a call from its result, and always leaves something to summarise.
func (c *conversation) cut(host Host, j job) int {
	c.render(host)
	room := min(j.gear.window/5, mostKept)
	half := c.view.weightFrom(0) / 2
	last := c.turnStart()
	end := len(c.Entries)
	for i := last; j.spareStep && i < len(c.Entries); i++ {
		if c.Entries[i].is(model.Assistant) {
			if end = len(c.Entries); len(c.Entries[i].Calls) > 0 {
				end = i
			}
		}
	}
	for i := 1; i < end; i++ {
		weight, e := c.view.weightFrom(i), c.Entries[i]
		switch {
		case weight > room || e.is(model.Result):
		case i == last, e.Opens && weight <= half, i > last && weight <= half:
			return i
		}
	}
	return end
}

// replace starts a new segment whose conversation is the summary and the entries from cut.
func (s *Session) replace(j job, cut int, it event.Item) error {
	old := &s.Conversation
	next := s.state
	next.Conversation = conversation{Gone: old.Gone}
	next.Conversation.add(entry{Message: model.Say(model.User, s.handover(it.Text, cut))})
	start := old.turnStart()
	for i, e := range old.Entries {
		// Notes are told afresh. The requests of a turn that goes on follow the summary word for word.
		if (i >= cut && e.Message != nil) || (e.Request && i >= start && s.Turn != "") {
			next.Conversation.add(e)
		}
	}
	_, before := old.request(s.host, j.gear)
	next.Conversation.render(s.host)
	after := before - old.view.weightFrom(0) + next.Conversation.view.weightFrom(0)

	it.Status = event.Done
	next.Reported.Replaced = true
	it.Title = fmt.Sprintf("Compacted from %s to %s tokens", Count(s.Reported.estimate(before)), Count(next.Reported.estimate(after)))
	next.Compactions++
	next.Size, next.Touched = size{next.Reported.estimate(after), j.gear.window}, j.guided
	next.Transcript = slices.Clone(s.Transcript[max(0, len(s.Transcript)-carriedItems):])
	next.list(item{Item: it})
	next.Since = next.Transcript[0].ID
	if s.log != nil {
		if err := s.flush(); err != nil {
			return err
		}
		if err := s.log.Rotate(record{Snapshot: &next}); err != nil {
			return err
		}
	}
	s.absorb(record{Snapshot: &next})
	s.settle(it.ID)
	return nil
}
