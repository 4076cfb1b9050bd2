package event

import "slices"

// AskKind says what sort of answer an [Ask] wants.
type AskKind string

// The kinds of question.
const (
	// Approval has the options Deny, Allow and, where it can be remembered,
	// Always. Text sent with Deny is a note to the model.
	Approval AskKind = "approval"
	// Confirm has the options No and Yes.
	Confirm AskKind = "confirm"
	// Question takes options, or typed text instead.
	Question AskKind = "question"
	// Secret takes text that must be typed hidden.
	Secret AskKind = "secret"
)

// The ids of the fixed options.
const (
	Deny   = "deny"
	Allow  = "allow"
	Always = "always"
	No     = "no"
	Yes    = "yes"
)

// An Ask is a question for a person. A refusing option always comes first,
// because some editors pick the first on a stray Enter.
type Ask struct {
	// ID stays the same when an open question is asked again.
	ID       string   `json:"id"`
	Kind     AskKind  `json:"kind"`
	Prompt   string   `json:"prompt"`
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiple"`
	// Item is the id of the tool call that asks.
	Item string `json:"item,omitzero"`
	// Command is the shell command to approve.
	Command string `json:"command,omitzero"`
	// Diff is the change to approve, as a unified diff.
	Diff string `json:"diff,omitzero"`
	// Waivable marks an approval that would not be asked under /auto.
	Waivable bool `json:"-"`
}

// An Option is one answer on offer.
type Option struct {
	ID     string `json:"id"`
	Label  string `json:"label"`
	Detail string `json:"detail,omitzero"`
}

// An Answer replies to an [Ask]. A nil *Answer declines it.
type Answer struct {
	Selected []string `json:"selected"`
	Text     string   `json:"text,omitzero"`
}

// Chose reports whether the option with this id was picked.
func (a *Answer) Chose(id string) bool {
	return a != nil && slices.Contains(a.Selected, id)
}

// YesOrNo is the question that confirms an action.
func YesOrNo(prompt string) Ask {
	return Ask{Kind: Confirm, Prompt: prompt, Options: []Option{{ID: No, Label: "No"}, {ID: Yes, Label: "Yes"}}}
}

// ErrWaived is what a waivable question gives once /auto is on. It approves
// nothing: the call is to be judged again.
var ErrWaived = &Error{Code: CodeFailed, Message: "the question was withdrawn by /auto"}

// ErrNobody is what asking gives where no person can answer.
var ErrNobody = &Error{Code: CodeUnattended, Message: "nobody is here to ask"}
