package session

import "cmp"

// An Activity is something that can be cancelled.
type Activity string

// The activities.
const (
	Turn    Activity = "turn"
	Btw     Activity = "btw"
	Shell   Activity = "shell"
	Compact Activity = "compact"
)

// workerOf returns the worker that does an activity, or nil.
func (s *Session) workerOf(what Activity) *worker {
	switch {
	case what == Btw:
		return s.btw.worker
	case what == Shell:
		return s.shell
	case s.running != nil && (what == Turn || s.running.compacting):
		return s.running.worker
	case s.compaction != nil:
		// Between turns, whoever cancels the turn means this.
		return s.compaction.worker
	}
	return nil
}

// Cancel stops an activity, waits for its end, and reports whether there was
// one. With a turn's id it stops that turn or none. It returns the messages that
// had not reached the model, which are now the draft.
func (s *Session) Cancel(what Activity, turn string) (stopped bool, returned string) {
	var w *worker
	s.do(func() {
		switch {
		case cmp.Or(turn, s.Turn) != s.Turn:
			return
		case what == Compact && s.compaction != nil && s.compaction.worker == nil:
			s.compaction, s.dirty, stopped = nil, true, true
			return
		case what == Turn && s.running == nil:
			stopped = s.pauseDrive("you cancelled it")
		}
		if w = s.workerOf(what); w == nil {
			return
		}
		// A compaction in mid-turn takes its turn with it.
		if what == Turn || (what == Compact && s.running != nil) {
			returned = s.handBack()
		}
		w.cancel()
		stopped = true
	})
	if w != nil {
		await(w.done)
	}
	return stopped, returned
}
