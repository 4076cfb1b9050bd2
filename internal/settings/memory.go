package settings

// Memory says what the agent may remember by itself.
type Memory struct {
	AutoMemoryEnabled          bool `toml:"autoMemoryEnabled" share:"replace"`
	AutoMemoryUserScopeEnabled bool `toml:"autoMemoryUserScopeEnabled" share:"replace"`
}

func defaultMemory() Memory {
	return Memory{AutoMemoryEnabled: true, AutoMemoryUserScopeEnabled: true}
}
