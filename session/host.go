package session

import (
	"context"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// A Host is everything that a session needs from outside.
//
// The methods that take a context are called beside the owner: they may wait,
// and may call the session. The others are called by the owner: they must be
// quick, and must not wait for the session.
type Host interface {
	// Prepare is called as a turn starts.
	Prepare(ctx context.Context) error
	// Model opens the named model, or the default one if the name is empty.
	Model(ctx context.Context, name string) (model.Client, error)
	// Equip is called once per turn, so a change waits for the turn's end.
	Equip() (Equipment, error)
	// Notes lists what the model should know before its next request.
	Notes(ctx context.Context, moment Moment) []Note
	// Compacting is called before a compaction. An error prevents it.
	Compacting(ctx context.Context, manual bool, note string) error
	// Guided returns those of the directories that bring notes, which alone outlast a compaction.
	Guided(ctx context.Context, touched []string) []string
	// Stopping is called when a turn would end well, with the number of times
	// that it has kept this turn going. A reason does so again.
	Stopping(ctx context.Context, times int) (reason string)
	// Delegate returns the host of a subagent of this name, which may be empty.
	Delegate(ctx context.Context, name string) (host Host, readOnly bool, err error)

	// Resolve gives the text that a ref names, the same for as long as it is ok.
	Resolve(ref string) (text string, ok bool)
	// Generation changes whenever a ref may have stopped being ok.
	Generation() uint64
	Mask() secret.Mask
	// Afford is called before each request. An error ends the turn.
	Afford(spent Meter) error
	// Patience is how long a question of this kind waits; 0 if nobody can answer it.
	Patience(kind event.AskKind) time.Duration
	// Describe fills in the host's part of the state, where the session left it zero or idle.
	Describe(state *event.State)
}

// Equipment is the fixed start of every request.
type Equipment struct {
	System string
	Tools  []tool.Tool
	// Thinking is the level for a session that has chosen none.
	Thinking string
}

// A Moment says what is about to be sent.
type Moment struct {
	// Opening is true if the model has been told nothing yet: at the start, and
	// after a compaction. These notes become part of the system text.
	Opening bool
	// Starting is true for a turn's first request and for an opening. Only then
	// need files be looked at again.
	Starting bool
	// Preview is true for /btw and /context, which record nothing.
	Preview bool
	// Message is what the user has said since the last request.
	Message string
	Window  int
	// Touched lists the directories that tools have read or written in.
	Touched []string
	// Given lists the refs of the notes so far that still resolve.
	Given []string
}

// A Note is one thing that the model should know. It is told once, again when
// its content changes, and is withdrawn when it goes missing from the list.
type Note struct {
	// Key names the note to the model when it is withdrawn: a path, say.
	Key string `json:"key"`
	// Category is its row in /context.
	Category string `json:"category,omitzero"`
	Text     string `json:"text,omitzero"`
	// Refs name text that follows Text in a request, and never enters the journal.
	Refs []string `json:"refs,omitzero"`
	// Passing is true for a note that is not withdrawn when it goes missing.
	Passing bool `json:"passing,omitzero"`
	// Withdrawn is set by the session alone.
	Withdrawn bool `json:"withdrawn,omitzero"`
}
