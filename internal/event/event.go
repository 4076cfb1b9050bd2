// Package event holds the types that every front end speaks: what a session
// reports, what it asks, and what a command returns. The JSON Schema and the
// TypeScript types are generated from them. It knows no transport and no LSP.
package event

import "github.com/go-json-experiment/json/jsontext"

// Version is the protocol version that a client declares in
// capabilities.experimental.radian.
const Version = 1

// Kind says what an [Item] is.
type Kind string

// The kinds of item.
const (
	KindUser       Kind = "user"
	KindAssistant  Kind = "assistant"
	KindReasoning  Kind = "reasoning"
	KindTool       Kind = "tool"
	KindShell      Kind = "shell"
	KindNotice     Kind = "notice"
	KindPlan       Kind = "plan"
	KindCompaction Kind = "compaction"
)

// Status says how far an item, a side question or a turn has got.
type Status string

// The statuses. Every one but Running is final.
const (
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "error"
	Cancelled Status = "cancelled"
)

// An Item is one entry of a transcript. It is sent whole when it starts, when
// a field other than its text changes, and when it ends; the newest replaces
// the one with the same id.
type Item struct {
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	// Text is Markdown for the assistant and its reasoning, and plain otherwise.
	Text string `json:"text"`
	// Title is the one-line heading of a tool call, a shell command or a plan.
	Title string `json:"title,omitzero"`
	Tool  *Tool  `json:"tool,omitzero"`
	// Parent is the id of the call whose subagent made this item.
	Parent string `json:"parent,omitzero"`
	Plan   []Step `json:"plan,omitzero"`
	// Excluded marks what the model never sees, such as the output of `!!`.
	Excluded bool `json:"excluded,omitzero"`
}

// Tool describes the call that a tool item stands for.
type Tool struct {
	Name string `json:"name"`
	// Input is the call's arguments, as a JSON object.
	Input     jsontext.Value `json:"input"`
	Locations []Location     `json:"locations,omitzero"`
	// Diff is what the call changes, as a unified diff.
	Diff string `json:"diff,omitzero"`
}

// A Location is a place in a file.
type Location struct {
	// Path is absolute.
	Path string `json:"path"`
	// Line counts from 1.
	Line int `json:"line,omitzero"`
}

// StepStatus says how far a step of the plan has got.
type StepStatus string

// The statuses of a step.
const (
	StepPending StepStatus = "pending"
	StepActive  StepStatus = "active"
	StepDone    StepStatus = "done"
)

// A Step is one entry of the agent's task list.
type Step struct {
	Text   string     `json:"text"`
	Status StepStatus `json:"status"`
}

// A Delta is text to append to a running item.
type Delta struct {
	Item string `json:"item"`
	Text string `json:"text"`
}

// Btw is a piece of the answer to a side question.
type Btw struct {
	Status Status `json:"status"`
	// Text is to be appended. With the status "error" it is the cause.
	Text string `json:"text"`
	// Question is set on an answer's first piece: discard what was shown before.
	Question string `json:"question,omitzero"`
}

// Returned is text that was sent but never reached the model. It belongs in
// the composer, ahead of whatever is typed there.
type Returned struct {
	Text string `json:"text"`
}

// An Image is a picture for the model to look at.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// An Event is one thing that happened in a session. Exactly one of the fields
// after Seq is set.
type Event struct {
	Session  string    `json:"session"`
	Seq      uint64    `json:"seq"`
	Item     *Item     `json:"item,omitzero"`
	Delta    *Delta    `json:"delta,omitzero"`
	Btw      *Btw      `json:"btw,omitzero"`
	State    *State    `json:"state,omitzero"`
	Returned *Returned `json:"returned,omitzero"`
	// Ask is a question that waits for an answer.
	Ask *Ask `json:"ask,omitzero"`
	// Withdrawn is the id of a question that no longer needs one.
	Withdrawn string `json:"withdrawn,omitzero"`
}
