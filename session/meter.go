package session

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A Meter counts what has been spent, on subagents, side questions and
// compaction too. Lifetime goes on through /clear.
type Meter struct {
	Session  model.Usage `json:"session,omitzero"`
	Lifetime model.Usage `json:"lifetime,omitzero"`
}

// Usage returns the meter, and the rate windows that the provider last reported.
func (s *Session) Usage() (meter Meter, limits []model.Limit) {
	get := func() error { meter, limits = s.Spent, s.limitsOf(s.describe().Model); return nil }
	if s.try(get) != nil {
		_ = get() // the owner has ended, so these are final
	}
	return meter, limits
}

// limitsOf returns the rate windows, unless they are another provider's.
func (s *Session) limitsOf(name string) []model.Limit {
	if len(s.limits) == 0 || !strings.HasPrefix(name, s.limits[0].Provider+"/") {
		return nil
	}
	return s.limits
}

// SetLifetime sets the lifetime meter.
func (s *Session) SetLifetime(usage model.Usage) error {
	return s.try(func() error { return s.commit(record{Carried: &usage}) })
}

// spend keeps a record together with what its reply cost.
func (s *Session) spend(r record, reply model.Reply) {
	if len(reply.Limits) > 0 {
		s.limits = reply.Limits
	}
	if s.Drive.Status == active {
		// Recorded with each reply, so that a crash does not hand the time back.
		r.Worked, s.driver.since = s.driveNow().Used.Time-s.Drive.Used.Time, s.clock.Now()
	}
	if r.Spent = reply.Usage; r.Spent != (model.Usage{}) || r.Entry != nil || len(r.Items) > 0 || r.Worked > 0 || r.Choices != nil {
		s.keep(r)
	}
	if s.parent != nil {
		s.parent.post(func(p *Session) { p.spend(record{}, reply) })
	}
}

// afford reports why no further request may be made. It is called beside the owner.
func (s *Session) afford() error {
	if s.parent != nil {
		// The parent's meter is up to date once all that was posted here has run.
		s.do(func() {})
		return s.parent.session.afford()
	}
	return s.try(func() error {
		if s.running != nil && s.driver.opened == s.Turn && s.Drive.Status == active && s.exhausted(false) != "" {
			return errOverBudget
		}
		return s.host.Afford(s.Spent)
	})
}

// shortUsage is /usage in a few words, with the rate window that is nearest its end.
func shortUsage(usage model.Usage, limits []model.Limit) string {
	if usage == (model.Usage{}) {
		return ""
	}
	text := Count(usage.Input) + " in, " + Count(usage.Output) + " out"
	if usage.Cost > 0 {
		text += fmt.Sprintf(", $%.2f", usage.Cost)
	}
	if limits = slices.DeleteFunc(slices.Clone(limits), func(l model.Limit) bool { return l.Limit <= 0 }); len(limits) > 0 {
		left := func(l model.Limit) int { return 100 * l.Remaining / l.Limit }
		tightest := slices.MinFunc(limits, func(a, b model.Limit) int { return left(a) - left(b) })
		text += fmt.Sprintf(", %d%% of %s left", left(tightest), tightest.Name)
	}
	return text
}

// Count writes a number of tokens briefly: 950, 12.3k, 1.2M.
func Count(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 1_000_000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
