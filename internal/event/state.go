package event

// Activity says what a session is doing.
type Activity string

// The activities. A session is Waiting while a question is open.
const (
	Idle    Activity = "idle"
	Busy    Activity = "running"
	Waiting Activity = "waiting"
)

// State is what a footer or a status line shows of a session.
type State struct {
	Status Activity `json:"status"`
	// Turns counts the turns that have ended.
	Turns int `json:"turns"`
	// Outcome is how the last turn ended.
	Outcome Status `json:"outcome,omitzero"`
	// Queued counts the messages that wait for a turn of their own.
	Queued int `json:"queued"`
	// Model is provider/model, or empty while none is configured.
	Model string `json:"model"`
	// Current is true for the session that its folder's lines go to.
	Current bool `json:"current"`
	// Folder is the absolute path of the session's workspace folder.
	Folder string `json:"folder"`
	Title  string `json:"title"`
	// Turn is the id of the running turn, for a cancel that must not hit the next.
	Turn string `json:"turn,omitzero"`
	// Pending holds the steers and queued messages that the model has yet to get.
	Pending  []string `json:"pending,omitzero"`
	Thinking string   `json:"thinking,omitzero"`
	Auto     bool     `json:"auto"`
	// Planning is true in the read-only mode of /plan.
	Planning bool `json:"planning"`
	// Access is the tier: "workspace" or "full".
	Access string `json:"access"`
	// Tokens is the estimated size of the next request, and Window its limit.
	// Both are 0 until the first turn.
	Tokens int `json:"tokens"`
	Window int `json:"window"`
	// Cost is what the session has spent, in US dollars.
	Cost float64 `json:"cost"`
	// Usage is the short form of /usage.
	Usage string `json:"usage,omitzero"`
	Goal  *Goal  `json:"goal,omitzero"`
	// Jobs counts the background commands that run.
	Jobs int `json:"jobs"`
	// Changes rises whenever the hunks that `/diff pending` lists may differ.
	Changes int `json:"changes"`
	// Side lists what runs beside or between turns: "btw", "shell", "compact".
	// Each is a word that radian.cancel takes.
	Side []string `json:"side,omitzero"`
	// Stale is true if the client read so slowly that events were dropped. It
	// must open the session again.
	Stale bool `json:"stale,omitzero"`
}

// Goal describes the goal or the loop that keeps a session working.
type Goal struct {
	// Kind is "goal" or "loop".
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Status is "active", "paused", "waiting", "armed", "stopped" or "done".
	Status string `json:"status"`
	// Note is the model's last word on its progress.
	Note string `json:"note,omitzero"`
	// Budget is use against each cap, such as "3/30 turns, 4m/2h".
	Budget string `json:"budget"`
}

// Settled reports whether nothing runs, and nothing will without a new input.
// Background jobs count only where a goal waits for them.
func (s State) Settled() bool {
	driven := s.Goal != nil && (s.Goal.Status == "active" || (s.Goal.Status == "waiting" && s.Jobs > 0))
	return s.Status != Busy && s.Status != Waiting && len(s.Side) == 0 && !driven
}
