package settings

import (
	"fmt"
	"path"
	"strings"
)

// Safety says what tools may do without asking. A folder or an editor can only
// tighten it.
type Safety struct {
	Access  Access  `toml:"access"`
	Edits   Edits   `toml:"edits"`
	Allow   []Rule  `toml:"allow"`
	Deny    []Rule  `toml:"deny" share:"add"`
	Sandbox Sandbox `toml:"sandbox"`
}

// Sandbox widens the tier Workspace. A path may start with ~/, and a relative
// one starts at the session's folder.
type Sandbox struct {
	Read  []string `toml:"read"`
	Write []string `toml:"write"`
	// Env names variables that commands get although they look like secrets.
	Env []string `toml:"env"`
}

func defaultSafety() Safety {
	return Safety{Access: Workspace, Edits: ApplyEdits}
}

// Access is the tier that commands run in.
type Access string

// The tiers. Full has no sandbox.
const (
	Workspace Access = "workspace"
	Full      Access = "full"
)

// UnmarshalText refuses an unknown tier.
func (a *Access) UnmarshalText(text []byte) error {
	return oneOf(a, text, string(Workspace), string(Full))
}

// Edits says whether an edit in a trusted folder asks first.
type Edits string

// The ways to handle an edit.
const (
	ApplyEdits Edits = "apply"
	AskEdits   Edits = "ask"
)

// UnmarshalText refuses an unknown word.
func (e *Edits) UnmarshalText(text []byte) error {
	return oneOf(e, text, string(ApplyEdits), string(AskEdits))
}

// A Rule picks out calls. It is written as a tool's name, in which * stands for
// anything, or as shell(prefix), read(glob), edit(glob) or fetch(host).
type Rule struct {
	Tool, Pattern string
}

// UnmarshalText refuses a rule that could never match, which would otherwise
// pass for protection.
func (r *Rule) UnmarshalText(text []byte) error {
	tool, rest, narrowed := strings.Cut(strings.TrimSpace(string(text)), "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	*r = Rule{Tool: strings.ToLower(strings.TrimSpace(tool)), Pattern: strings.TrimSpace(pattern)}
	valid := strings.HasPrefix(r.Tool, "mcp__") && !strings.ContainsAny(r.Tool, " )")
	if narrowed {
		valid = closed && r.Pattern != "" && oneOf(&r.Tool, []byte(r.Tool), "shell", "read", "edit", "fetch") == nil
	}
	for name := range strings.FieldsSeq("shell job read write edit grep find fetch memory_search remember plan ask goal agent mcp__") {
		named, _ := path.Match(r.Tool, name)
		valid = valid || named && !narrowed
	}
	if !valid {
		return fmt.Errorf("%q is not a rule; write a tool's name, shell(git push), read(.env), edit(vendor/**) or fetch(example.com)", text)
	}
	if _, err := path.Match(r.Pattern, ""); err != nil && r.Tool != "shell" {
		return fmt.Errorf("the pattern of %q is malformed; check its brackets", text)
	}
	return nil
}

func (r Rule) String() string {
	if r.Pattern == "" {
		return r.Tool
	}
	return r.Tool + "(" + r.Pattern + ")"
}
