package settings

// Safety says what tools may do without asking.
type Safety struct {
	Access Access `toml:"access"`
}

func defaultSafety() Safety {
	return Safety{Access: Workspace}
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
