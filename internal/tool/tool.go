// Package tool defines what the model can do: the tool interface, the approval
// gate, and the file and shell tools. A tool first says what a call would do
// and only then does it, so that the gate and hooks can wrap any tool without
// its knowing. The package knows nothing of models, journals or editors.
package tool

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A Tool is one function on offer to the model.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the input.
	Schema jsontext.Value
	// Parallel is true if neighbouring calls of such tools may run at once.
	Parallel bool
	// Private is true if the input must stay out of the journal. It is replayed
	// from Result.InputRef, or else as {}.
	Private bool
	// Prepare checks a call and works out what it would do. It changes nothing.
	Prepare func(ctx context.Context, call *Call) (*Action, error)
}

// A Call is one use of a tool.
type Call struct {
	Name string
	// Input is a JSON object.
	Input jsontext.Value
	// Item is the id of the call's transcript item.
	Item string
	// Turn is the id of the user's item that opened the turn. A subagent's calls
	// have their parent's.
	Turn    string
	Session Session
	// Output shows text to the user while the call runs.
	Output func(text string)
	// Hidden, which the gate sets before Run, reports the paths that a search
	// must leave out.
	Hidden func(path string) bool
}

// Decode reads the call's input into a struct.
func (c *Call) Decode(into any) error {
	if err := json.Unmarshal(c.Input, into); err != nil {
		return fmt.Errorf("invalid arguments for %s: %w", c.Name, err)
	}
	return nil
}

// An Action is a call that is ready to run.
type Action struct {
	// Title is one line for the transcript, such as "read main.go".
	Title     string
	Locations []event.Location
	// Diff is what Run will change, as a unified diff.
	Diff   string
	Effect Effect
	// Run does the work. An error reaches the model as a failed result.
	Run func(ctx context.Context) (Result, error)
}

// An Effect is what the gate judges. The zero Effect touches only the session.
type Effect struct {
	// Reads and Writes hold absolute paths with their symlinks resolved.
	Reads, Writes []string
	// Command is a shell command, and Needs what it asks for beyond the sandbox.
	Command, Needs string
	// Host is a network host that the call connects to.
	Host string
	// External is true if another program does the work, so that anything may change.
	External bool
	// Stores is true if the call writes to memory.
	Stores bool
	// Doubt is a reason to ask a person, whatever the rules and /auto say.
	Doubt string
}

// Mutates reports whether the effect may outlast the session.
func (e Effect) Mutates() bool {
	return len(e.Writes) > 0 || e.Command != "" || e.External || e.Stores
}

// A Result is what the model gets back.
type Result struct {
	Text   string
	Images []event.Image
	// Failed is true if the call ran but did not succeed.
	Failed bool
	// Refs name memory records, whose text follows Text wherever the result is
	// sent or shown. Only the names are stored.
	Refs []string
	// InputRef names the input of a Private tool in the same way.
	InputRef string
}

// Session is what a tool may know of the session that calls it. Its methods
// may be called from any goroutine, also after the call has ended.
type Session interface {
	// ID differs between a session and each of its subagents.
	ID() string
	Mode() Mode
	// Ask waits for a person. The answer is nil if they decline or the question
	// times out; the error is event.ErrNobody where there is none to ask.
	Ask(ctx context.Context, ask event.Ask) (*event.Answer, error)
	// Notice tells the user, in the transcript.
	Notice(text string)
	// Tell gives the model news: at its next request, or in a new turn if idle.
	Tell(text string)
}

// Mode is what the user has switched on in a session.
type Mode struct {
	Auto bool
	// Planning allows only what changes nothing.
	Planning bool
	// Access is the tier chosen by /access, or empty for that of the settings.
	Access settings.Access
}
