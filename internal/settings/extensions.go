package settings

// Extensions names the programs that add to the agent.
type Extensions struct{}
