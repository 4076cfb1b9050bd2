package session

import (
	"cmp"
	"errors"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/journal"
	"github.com/radian-lsp/radian-lsp/internal/model"
)

// A record is one line of the journal. Its fields take effect together, in the
// order declared. The JSON of this type, and of all that it reaches, is a stored
// format: add fields, but rename or remove none without a new journal.Version.
type record struct {
	// Snapshot opens every segment but the first.
	Snapshot *state `json:"snapshot,omitzero"`
	// Forked marks where a fork leaves its parent.
	Forked bool `json:"forked,omitzero"`
	// Wait adds a pending message. Took removes the one at this place, from 1.
	Wait *pending `json:"wait,omitzero"`
	Took int      `json:"took,omitzero"`
	// Begin opens a turn, whose id is that of its first item.
	Begin string `json:"begin,omitzero"`
	Entry *entry `json:"entry,omitzero"`
	// Items join the transcript, or replace those with the same ids. One with no
	// text has the text of Entry.
	Items   []item   `json:"items,omitzero"`
	News    *news    `json:"news,omitzero"`
	Epoch   *epoch   `json:"epoch,omitzero"`
	Touched []string `json:"touched,omitzero"`
	// Spent adds to the meters. Carried sets the lifetime meter.
	Spent    model.Usage  `json:"spent,omitzero"`
	Carried  *model.Usage `json:"carried,omitzero"`
	Reported report       `json:"reported,omitzero"`
	Size     size         `json:"size,omitzero"`
	Choices  *Choices     `json:"choices,omitzero"`
	// Worked adds to the time that the drive has used.
	Worked Seconds `json:"worked,omitzero"`
	Drive  *drive  `json:"drive,omitzero"`
	// End closes the turn.
	End event.Status `json:"end,omitzero"`
}

// state is what the records add up to.
type state struct {
	Conversation conversation `json:"conversation"`
	// Transcript holds this segment's items, by id, after the last few of the one before.
	Transcript []item `json:"transcript,omitzero"`
	// Since is the id from which Transcript has every item.
	Since string `json:"since,omitzero"`
	// LastID is the number of the newest item.
	LastID  int       `json:"lastId,omitzero"`
	Pending []pending `json:"pending,omitzero"`
	// Turn is the id of the open turn.
	Turn    string       `json:"turn,omitzero"`
	Turns   int          `json:"turns,omitzero"`
	Outcome event.Status `json:"outcome,omitzero"`
	// Inputs holds the newest messages as they were typed.
	Inputs      []string `json:"inputs,omitzero"`
	Touched     []string `json:"touched,omitzero"`
	Spent       Meter    `json:"spent,omitzero"`
	Reported    report   `json:"reported,omitzero"`
	Size        size     `json:"size,omitzero"`
	Chosen      Choices  `json:"choices,omitzero"`
	Plan        *item    `json:"plan,omitzero"`
	Drive       drive    `json:"drive,omitzero"`
	Compactions int      `json:"compactions,omitzero"`
}

// Choices are the lasting effects of commands. An empty one follows the settings.
type Choices struct {
	Model    string `json:"model,omitzero"`
	Thinking string `json:"thinking,omitzero"`
	// Pinned is true from the first reply: an empty Thinking then means none.
	Pinned bool `json:"pinned,omitzero"`
	// Window is the preferred context window, in tokens.
	Window   int  `json:"window,omitzero"`
	Planning bool `json:"planning,omitzero"`
}

// Level is the session's thinking level, given the default.
func (c Choices) Level(otherwise string) string {
	if c.Pinned || c.Thinking != "" {
		return c.Thinking
	}
	return otherwise
}

// keptInputs is the length of the input history.
const keptInputs = 100

func fold(segment journal.Segment[record]) (s state, err error) {
	for i, r := range segment.Records {
		if err := s.check(r); err != nil {
			return s, segment.Damaged(i, err)
		}
		s.apply(r)
	}
	return s, nil
}

// check finds what no session writes, but an edited journal may hold.
func (s *state) check(r record) error {
	switch open := len(s.Conversation.openCalls()) > 0; {
	case r.Wait != nil && r.Wait.Message == nil, r.Entry != nil && r.Entry.Message == nil:
		return errors.New("its message is missing")
	case r.Entry != nil && r.Entry.is(model.Result) && !open:
		return errors.New("it is the result of no call")
	case open && (r.News != nil || (r.Entry != nil && !r.Entry.is(model.Result))):
		return errors.New("a call before it has no result")
	}
	return nil
}

func (s *state) apply(r record) {
	if r.Snapshot != nil {
		*s = *r.Snapshot
	}
	if r.Forked {
		s.Pending, s.Spent = nil, Meter{}
	}
	if r.Wait != nil {
		s.Pending = append(s.Pending, *r.Wait)
	}
	if 0 < r.Took && r.Took <= len(s.Pending) {
		s.Pending = slices.Delete(s.Pending, r.Took-1, r.Took)
	}
	if r.Begin != "" {
		s.Turn = r.Begin
	}
	for _, it := range r.Items {
		s.list(s.filled(it, r.Entry))
	}
	if r.Entry != nil {
		s.enter(r)
	}
	if r.News != nil {
		s.Conversation.tell(*r.News)
	}
	if r.Epoch != nil {
		s.Conversation.begin(*r.Epoch)
	}
	s.Touched = append(s.Touched, r.Touched...)
	s.meter(r)
	if r.Choices != nil {
		s.Chosen = *r.Choices
	}
	if r.Drive != nil {
		s.Drive = *r.Drive
	}
	if r.End != "" {
		s.Turn, s.Outcome = "", r.End
		s.Turns++
	}
}

func (s *state) enter(r record) {
	e := *r.Entry
	e.Opens = r.Begin != ""
	s.Conversation.add(e)
	for _, id := range e.Calls {
		s.LastID = max(s.LastID, itemNumber(id))
	}
	if e.Typed && len(r.Items) > 0 {
		s.Inputs = append(s.Inputs, cmp.Or(e.Line, s.filled(r.Items[0], &e).Text))
		s.Inputs = s.Inputs[max(0, len(s.Inputs)-keptInputs):]
	}
}

func (s *state) meter(r record) {
	s.Spent = Meter{s.Spent.Session.Plus(r.Spent), s.Spent.Lifetime.Plus(r.Spent)}
	if r.Carried != nil {
		s.Spent.Lifetime = *r.Carried
	}
	s.Reported, s.Size = cmp.Or(r.Reported, s.Reported), cmp.Or(r.Size, s.Size)
	s.Drive.Used.Time += r.Worked
	if s.Drive.Status == active {
		s.Drive.Used.Tokens += r.Spent.Input + r.Spent.Output
	}
}
