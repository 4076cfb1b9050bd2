package event

// The methods that extend LSP for a client that declares [Version].
const (
	// Notifications to the client.
	MethodItem      = "radian/item"      // ItemParams
	MethodDelta     = "radian/delta"     // DeltaParams
	MethodBtw       = "radian/btw"       // BtwParams
	MethodState     = "radian/state"     // StateParams
	MethodReturned  = "radian/returned"  // ReturnedParams
	MethodWithdrawn = "radian/withdrawn" // WithdrawnParams

	// Requests to the server.
	MethodOpen     = "radian/open"     // OpenParams → Opened
	MethodHistory  = "radian/history"  // HistoryParams → History
	MethodDraft    = "radian/draft"    // TextParams → null
	MethodClose    = "radian/close"    // Target → null
	MethodComplete = "radian/complete" // TextParams → Completion

	// Requests to the client.
	MethodAsk         = "radian/ask"         // AskParams → Answer or null
	MethodSave        = "radian/save"        // DocumentParams → true or null
	MethodDiagnostics = "radian/diagnostics" // DocumentParams → []Diagnostic or null
)

// A Target names a session. With no session it is the folder's current one,
// and with no folder, the first.
type Target struct {
	Session string `json:"session,omitzero"`
	// Folder is a URI.
	Folder string `json:"folder,omitzero"`
}

// CommandParams is the argument of the command radian.<name>.
type CommandParams struct {
	Target
	// Args is the rest of the line, as typed.
	Args string `json:"args,omitzero"`
}

// InputParams is the argument of the command radian.input.
type InputParams struct {
	Target
	// Text is one line as typed in a composer.
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitzero"`
}

// An Attachment goes with a message: a file, some of its lines, or an image.
type Attachment struct {
	URI string `json:"uri,omitzero"`
	// StartLine and EndLine count from 1 and are inclusive.
	StartLine int `json:"startLine,omitzero"`
	EndLine   int `json:"endLine,omitzero"`
	// Text, if set, is attached in place of the file's own lines.
	Text  string `json:"text,omitzero"`
	Image *Image `json:"image,omitzero"`
}

// Stamp heads every notification.
type Stamp struct {
	Session string `json:"session"`
	// Seq rises for as long as the server runs.
	Seq uint64 `json:"seq"`
}

// ItemParams carries radian/item.
type ItemParams struct {
	Stamp
	Item Item `json:"item"`
}

// DeltaParams carries radian/delta.
type DeltaParams struct {
	Stamp
	Delta
}

// BtwParams carries radian/btw.
type BtwParams struct {
	Stamp
	Btw
}

// StateParams carries radian/state.
type StateParams struct {
	Stamp
	State State `json:"state"`
}

// ReturnedParams carries radian/returned.
type ReturnedParams struct {
	Stamp
	Returned
}

// WithdrawnParams carries radian/withdrawn, which goes with the $/cancelRequest
// of a radian/ask, for clients that never see a request's id.
type WithdrawnParams struct {
	Stamp
	// ID is the question's.
	ID string `json:"id"`
}

// Notification returns the method and the parameters that carry an event. A
// question is a request, but has the same form.
func (e Event) Notification() (method string, params any) {
	switch stamp := (Stamp{e.Session, e.Seq}); {
	case e.Item != nil:
		return MethodItem, ItemParams{stamp, *e.Item}
	case e.Delta != nil:
		return MethodDelta, DeltaParams{stamp, *e.Delta}
	case e.Btw != nil:
		return MethodBtw, BtwParams{stamp, *e.Btw}
	case e.State != nil:
		return MethodState, StateParams{stamp, *e.State}
	case e.Returned != nil:
		return MethodReturned, ReturnedParams{stamp, *e.Returned}
	case e.Ask != nil:
		return MethodAsk, AskParams{e.Session, *e.Ask}
	default:
		return MethodWithdrawn, WithdrawnParams{stamp, e.Withdrawn}
	}
}

// OpenParams names the session to open.
type OpenParams struct {
	Target
	// Fresh starts an empty session beside the others, and makes it current.
	Fresh bool `json:"fresh,omitzero"`
}

// Opened is a session as it stood at Seq. A notification can overtake it on
// the wire, so a client holds them while it opens, then applies those with a
// higher seq.
type Opened struct {
	Stamp
	History
	State State `json:"state"`
	// Draft is unsent text. It comes back once.
	Draft string `json:"draft"`
	// Inputs holds the session's newest messages as typed, oldest first.
	Inputs []string `json:"inputs"`
	Theme  *Theme   `json:"theme,omitzero"`
}

// HistoryParams asks for the page of items that a cursor names.
type HistoryParams struct {
	Target
	Cursor string `json:"cursor"`
}

// History is a page of the transcript, oldest item first.
type History struct {
	Items []Item `json:"items"`
	// Older is the cursor of the page before, if there is one.
	Older string `json:"older,omitzero"`
}

// TextParams carries a composer's text: all of it for radian/draft, and up to
// the cursor for radian/complete.
type TextParams struct {
	Target
	Text string `json:"text"`
}

// A Completion offers replacements for the text from Start to the cursor.
type Completion struct {
	// Start counts UTF-16 units.
	Start int         `json:"start"`
	Items []Candidate `json:"items"`
}

// A Candidate is one offer of a [Completion].
type Candidate struct {
	Label  string `json:"label"`
	Insert string `json:"insert"`
	Detail string `json:"detail,omitzero"`
}

// AskParams carries radian/ask.
type AskParams struct {
	Session string `json:"session"`
	Ask
}

// DocumentParams names one version of an open document.
type DocumentParams struct {
	Session string `json:"session"`
	URI     string `json:"uri"`
	Version int32  `json:"version"`
}

// A Diagnostic is what another language server reports, in LSP's shape.
type Diagnostic struct {
	Range Range `json:"range"`
	// Severity is 1 for an error, 2 for a warning, 3 and 4 for less.
	Severity int    `json:"severity,omitzero"`
	Source   string `json:"source,omitzero"`
	Message  string `json:"message"`
}

// A Range runs from Start up to End.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// A Position counts lines and UTF-16 units from 0.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}
