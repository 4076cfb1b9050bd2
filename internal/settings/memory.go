package settings

import "strconv"

// Memory says what the agent may remember by itself, and how much it is told.
type Memory struct {
	// AutoMemoryEnabled lets the model store records at all.
	AutoMemoryEnabled bool `toml:"autoMemoryEnabled" share:"replace"`
	// AutoMemoryUserScopeEnabled lets it store global ones too.
	AutoMemoryUserScopeEnabled bool `toml:"autoMemoryUserScopeEnabled" share:"replace"`
	// MemoryBudget is how many tokens of records a session starts with.
	MemoryBudget int `toml:"memoryBudget" share:"replace"`
}

func defaultMemory() Memory {
	return Memory{AutoMemoryEnabled: true, AutoMemoryUserScopeEnabled: true, MemoryBudget: 2000}
}

// AutoMemory says which scopes the model may write to. Nobody sees the notices
// of a headless run, so there it takes a variable to allow any.
func (m Memory) AutoMemory(headless bool, getenv func(string) string) (project, global bool) {
	project, global = m.AutoMemoryEnabled, m.AutoMemoryEnabled && m.AutoMemoryUserScopeEnabled
	if !headless {
		return project, global
	}
	// A value that is set but unclear counts as no.
	allows := func(name string, unset bool) bool {
		value := getenv(name)
		on, _ := strconv.ParseBool(value)
		return on || value == "" && unset
	}
	if !allows("RADIAN_MEMORY_HEADLESS", false) {
		return false, false
	}
	return allows("RADIAN_MEMORY_PROJECT", project), allows("RADIAN_MEMORY_USER", global)
}
