package sandbox

import (
	"bufio"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Nested repositories only take away rights to write. So a command need not wait
// for a long search for them: it starts with the other rules, and its clerk holds
// up each change until the whole policy has come down the lifeline. The clerk
// alone holds the new rules, as it does all of them on a system without namespaces.

// headStart is how long a command that changes nothing has the processors to
// itself. The search then begins, even if the command has ended.
const headStart = 10 * time.Millisecond

// A delivery is the server's side of that.
type delivery struct {
	listening sync.WaitGroup
	sent      atomic.Pointer[Policy]
	first     *Policy
}

// deliver sends the whole policy when the clerk asks for it, or after the head start.
func (s *supervised) deliver(first *Policy) {
	d, complete := &delivery{first: first}, first.complete
	send := sync.OnceFunc(func() {
		whole := complete()
		d.sent.Store(whole)
		s.order(orderRules + spec{policy: *whole.forClerk()}.String())
	})
	time.AfterFunc(headStart, send)
	d.listening.Go(func() {
		if s.takes(reportWaiting) {
			go send()
		}
	})
	s.delivery = d
}

// finish leaves the caller with the rules that its command was held to.
func (d *delivery) finish() {
	d.listening.Wait()
	if whole := d.sent.Load(); whole != nil {
		d.first.Rules = whole.Rules
	}
}

// lateRules is the supervisor's side.
type lateRules struct {
	ask     sync.Once
	arrived chan struct{}
	whole   *Policy
}

func (l *lateRules) receive(from *bufio.Reader) error {
	s, err := readSpec(from)
	if err == nil {
		l.whole = s.policy.withSharedMemory()
		close(l.arrived)
	}
	return err
}

func (l *lateRules) areHere() bool {
	select {
	case <-l.arrived:
		return true
	default:
		return false
	}
}

func (l *lateRules) wait() *Policy {
	if !l.areHere() {
		l.ask.Do(func() { report(reportWaiting, "") })
		<-l.arrived
	}
	return l.whole
}

// rulesFor waits for the whole policy, if that may have a say at a path.
func (c *clerk) rulesFor(path string) *Policy {
	if c.policy.entrusts(path) {
		return c.late.wait()
	}
	return c.policy
}

// mayWait reports whether any call can still be held up.
func (c *clerk) mayWait() bool { return c.policy.isLate() && !c.late.areHere() }

func (p *Policy) isLate() bool { return len(p.entrusted) > 0 }

func (p *Policy) entrusts(path string) bool {
	return slices.ContainsFunc(p.entrusted, func(tree string) bool { return Within(path, tree) })
}
