package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A drive is what opens turns by itself: a goal or a loop. A session has at
// most one. goal.go has the ways to steer it; this file runs it.
type drive struct {
	// Kind is empty if there is none.
	Kind   string      `json:"kind,omitzero"`
	Text   string      `json:"text,omitzero"`
	Status driveStatus `json:"status,omitzero"`
	// Note is the model's last word on its progress.
	Note string `json:"note,omitzero"`
	Cap  Budget `json:"cap,omitzero"`
	Used Budget `json:"used,omitzero"`
	// Every is a loop's wait between turns.
	Every Seconds `json:"every,omitzero"`
}

const (
	goalKind = "goal"
	loopKind = "loop"
)

type driveStatus string

const (
	active driveStatus = "active"
	paused driveStatus = "paused"
	// waiting: the model needs something; the next message or news wakes it.
	waiting driveStatus = "waiting"
	// armed: the next message becomes the loop's prompt.
	armed driveStatus = "armed"
	// stopped: a cap has run out.
	stopped  driveStatus = "stopped"
	finished driveStatus = "done"
)

// Seconds is a duration as a journal stores it.
type Seconds float64

// Duration converts it.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// String writes it as people type it: 90s is "1m30s", and 7200s is "2h".
func (s Seconds) String() string {
	text := s.Duration().Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// A Budget holds caps, where 0 is no cap, or the use of them.
type Budget struct {
	Turns  int     `json:"turns,omitzero"`
	Time   Seconds `json:"time,omitzero"`
	Tokens int     `json:"tokens,omitzero"`
}

// driver is the part of a drive that no record holds.
type driver struct {
	// since is when Used.Time was last brought up to date.
	since time.Time
	// rest is set while a loop waits between turns.
	rest clockwork.Timer
	// opened is the id of the last turn that the drive opened.
	opened string
	// recent holds the digests of the last turns, and repeats counts those in a
	// row that matched one of them.
	recent  []string
	repeats int
}

const (
	recentTurns = 4
	mostRepeats = 2
)

// errOverBudget ends a turn early but well. The drive then names the cap.
var errOverBudget = errors.New("the budget has run out")

// driveNow returns the drive with the time that it has used so far.
func (s *Session) driveNow() drive {
	d := s.Drive
	if d.Status == active && !s.driver.since.IsZero() {
		d.Used.Time += Seconds(s.clock.Since(s.driver.since).Seconds())
	}
	return d
}

// steerDrive records a change to the drive.
func (s *Session) steerDrive(change func(*drive)) {
	d := s.driveNow()
	change(&d)
	s.driver.since = s.clock.Now()
	if d.Status != active && s.driver.rest != nil {
		s.driver.rest.Stop()
		s.driver.rest = nil
	}
	s.keep(record{Drive: &d})
}

func (s *Session) haltDrive(status driveStatus, notice string) {
	s.steerDrive(func(d *drive) { d.Status = status })
	s.notice(event.Done, notice)
}

// pauseDrive pauses a drive that would go on, and reports whether there was one.
func (s *Session) pauseDrive(reason string) bool {
	d := s.Drive
	if d.Status != active && d.Status != waiting {
		return false
	}
	resume := "/goal resume continues it."
	if d.Kind == loopKind {
		resume = "/loop continues it."
	}
	s.haltDrive(paused, fmt.Sprintf("The %s is paused: %s. %s", d.Kind, reason, resume))
	return true
}

// exhausted names the cap that has run out. Turns count only between turns.
func (s *Session) exhausted(betweenTurns bool) string {
	switch d := s.driveNow(); {
	case betweenTurns && d.Cap.Turns > 0 && d.Used.Turns >= d.Cap.Turns:
		return event.Counted(d.Cap.Turns, "turn")
	case d.Cap.Time > 0 && d.Used.Time >= d.Cap.Time:
		return d.Cap.Time.String() + " of time"
	case d.Cap.Tokens > 0 && d.Used.Tokens >= d.Cap.Tokens:
		return event.Counted(d.Cap.Tokens, "token")
	}
	return ""
}

// stopAtCap stops a drive whose budget has run out, and reports whether it did.
func (s *Session) stopAtCap() bool {
	spent := s.exhausted(true)
	switch {
	case spent == "":
		return false
	case s.Drive.Kind == loopKind:
		s.haltDrive(finished, "The loop has ended after "+spent+".")
	default:
		s.haltDrive(stopped, "The goal has stopped at its cap of "+spent+". Raise it with /goal budget to continue.")
	}
	return true
}

// driveOn opens the drive's next turn, if it is due. The session is idle.
func (s *Session) driveOn() {
	if s.Drive.Status != active || s.driver.rest != nil || s.stopAtCap() {
		return
	}
	m := Message{Text: s.Drive.Text, Shown: s.Drive.Text}
	if s.Drive.Kind == goalKind {
		m = s.goalMessage()
	}
	s.keep(s.opening(s.pend(m, steerLane)))
	s.driver.opened = s.Turn
	s.launch(nil)
}

// driveHears is told of each message from the user.
func (s *Session) driveHears(text string) {
	if s.Drive.Status == armed {
		s.steerDrive(func(d *drive) { d.Status, d.Text = active, s.clean(text) })
		s.driver.opened = s.Turn
	}
	s.wakeDrive()
}

func (s *Session) wakeDrive() {
	if s.Drive.Status == waiting {
		s.steerDrive(func(d *drive) { d.Status = active })
	}
}

// driveSees is told how each turn ends, before the record of that.
func (s *Session) driveSees(outcome event.Status) {
	ours := s.driver.opened == s.Turn
	if ours && s.Drive.Kind != "" {
		s.steerDrive(func(d *drive) { d.Used.Turns++ })
	}
	switch {
	case outcome == event.Cancelled:
		s.pauseDrive("its turn was cancelled")
	case outcome == event.Failed:
		s.pauseDrive("its turn failed")
	case s.Drive.Status != active || s.stopAtCap() || !ours:
	case s.Drive.Kind == goalKind && s.repeating():
		s.pauseDrive("its last turns repeated each other with no progress")
	case s.Drive.Every > 0:
		s.restDrive()
	}
}

func (s *Session) restDrive() {
	d := s.driveNow()
	wait := d.Every
	if d.Cap.Time > 0 {
		wait = min(wait, d.Cap.Time-d.Used.Time)
	}
	var rest clockwork.Timer
	rest = s.clock.AfterFunc(wait.Duration(), func() {
		s.post(func() {
			if s.driver.rest == rest {
				s.driver.rest = nil
				s.advance()
			}
		})
	})
	s.driver.rest = rest
}

// repeating notes what the ending turn did, and reports whether the goal is going round in circles.
func (s *Session) repeating() bool {
	var did, said []string
	for _, e := range s.Conversation.Entries[s.Conversation.turnStart():] {
		switch {
		case e.is(model.Result) && e.Message.Tool != goalToolName:
			did = append(did, e.Message.Text())
		case e.is(model.Assistant):
			said = append(said, e.Message.Text())
			for _, part := range e.Message.Parts {
				if part.Kind == model.CallPart {
					did = append(did, part.Name, part.Args)
				}
			}
		}
	}
	if len(did) == 0 {
		did = said
	}
	turn := digest(did...)
	if s.driver.repeats++; !slices.Contains(s.driver.recent, turn) {
		s.driver.repeats = 0
	}
	s.driver.recent = append(s.driver.recent[max(0, len(s.driver.recent)-recentTurns+1):], turn)
	return s.driver.repeats >= mostRepeats
}

func (s *Session) describeDrive() *event.Goal {
	d := s.driveNow()
	if d.Kind == "" {
		return nil
	}
	var use []string
	if d.Cap.Turns > 0 {
		use = append(use, fmt.Sprintf("%d/%d turns", d.Used.Turns, d.Cap.Turns))
	}
	if d.Cap.Time > 0 {
		use = append(use, fmt.Sprintf("%s/%s", d.Used.Time, d.Cap.Time))
	}
	if d.Cap.Tokens > 0 {
		use = append(use, fmt.Sprintf("%d/%d tokens", d.Used.Tokens, d.Cap.Tokens))
	}
	return &event.Goal{Kind: d.Kind, Text: d.Text, Status: string(d.Status), Note: d.Note, Budget: strings.Join(use, ", ")}
}
