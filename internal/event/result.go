package event

// A Result is what a line or a command returns.
type Result struct {
	// Session is the session that the client shows from now on. It differs from
	// the one asked after /new, /clear, /resume and /rewind.
	Session string `json:"session"`
	// Text is plain text for any client, to be shown as a notice unless empty.
	Text string `json:"text"`
	Data *Data  `json:"data,omitzero"`
}

// Data is what a rich client draws in place of a result's text. A client acts
// on the fields that are present and never on the command's name.
type Data struct {
	// Copy is text for the clipboard.
	Copy string `json:"copy,omitzero"`
	// Compose is text to put in the composer.
	Compose string `json:"compose,omitzero"`
	Page    *Page  `json:"page,omitzero"`
	// Document is the absolute path of a file to open in the editor.
	Document string   `json:"document,omitzero"`
	Context  *Context `json:"context,omitzero"`
	// Changes is present, though it may be empty, in the results of /diff,
	// /keep and /revert.
	Changes []Change `json:"changes,omitzero"`
	Theme   *Theme   `json:"theme,omitzero"`
	// Value is the result for programs, such as the records of /memory list.
	Value any `json:"value,omitzero"`
}

// A Page is a list of rows: a picker, or a page of the inspector.
type Page struct {
	// Name is stable, such as "sessions", "memory" or "jobs".
	Name  string `json:"name"`
	Title string `json:"title"`
	// Pick is true if the point is to choose one row, and false if it is to read.
	Pick bool  `json:"pick"`
	Rows []Row `json:"rows"`
	// Tabs lead to the inspector's pages, this one among them.
	Tabs []Action `json:"tabs,omitzero"`
}

// A Row is one line of a [Page].
type Row struct {
	Label   string `json:"label"`
	Detail  string `json:"detail,omitzero"`
	Current bool   `json:"current,omitzero"`
	// Actions are what can be done with the row. Choosing it runs the first.
	Actions []Action `json:"actions,omitzero"`
}

// An Action is a line that a client sends to radian.input on the user's behalf.
type Action struct {
	Label string `json:"label"`
	Line  string `json:"line"`
	// Edit is true if the user finishes the line before it is sent.
	Edit bool `json:"edit,omitzero"`
}

// Context is the estimated size of the next request, in tokens.
type Context struct {
	Window     int        `json:"window"`
	Total      int        `json:"total"`
	Categories []Category `json:"categories"`
	// Reported is the size of the last request as the provider counted it.
	Reported    int `json:"reported"`
	Messages    int `json:"messages"`
	Compactions int `json:"compactions"`
	// Files describes each context file, for `/context all`.
	Files []string `json:"files,omitzero"`
}

// A Category is one share of a [Context].
type Category struct {
	Name   string `json:"name"`
	Tokens int    `json:"tokens"`
}

// A Change is what the agent did to one file.
type Change struct {
	// Path is absolute.
	Path string `json:"path"`
	// Base is the file's text with every hunk reverted.
	Base  string `json:"base"`
	Hunks []Hunk `json:"hunks"`
}

// A Hunk is one run of changed lines, which /keep and /revert take by id.
type Hunk struct {
	ID string `json:"id"`
	// Line is where the added lines start in the file as it is now, from 1.
	Line    int      `json:"line"`
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
}

// A Theme colours our own panels. Its roles are user, assistant, reasoning,
// tool, notice, error, added, removed, accent, muted and background. A role
// that is absent follows the editor, and so does a theme with no name.
type Theme struct {
	Name  string           `json:"name"`
	Roles map[string]Style `json:"roles"`
}

// A Style is how one role is drawn. Colours are #rrggbb.
type Style struct {
	Foreground string `json:"fg,omitzero"`
	Background string `json:"bg,omitzero"`
	Bold       bool   `json:"bold,omitzero"`
	Italic     bool   `json:"italic,omitzero"`
}
