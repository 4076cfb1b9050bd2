package settings

import (
	"strings"
	"testing"
)

func TestAutoMemoryFollowsSettingsAndVariables(t *testing.T) {
	for _, c := range []struct {
		enabled, user, headless bool
		variables               string
		project, global         bool
	}{
		{true, true, false, "PROJECT=0 USER=0", true, true},
		{true, false, false, "", true, false},
		{false, true, false, "", false, false},
		{true, true, true, "PROJECT=1 USER=1", false, false},
		{true, true, true, "HEADLESS=0", false, false},
		{true, true, true, "HEADLESS=1", true, true},
		{false, true, true, "HEADLESS=1", false, false},
		{true, true, true, "HEADLESS=1 PROJECT=0", false, true},
		{true, true, true, "HEADLESS=true USER=off", true, false},
		{false, false, true, "HEADLESS=1 PROJECT=1 USER=1", true, true},
	} {
		getenv := func(name string) string {
			_, rest, _ := strings.Cut(c.variables, strings.TrimPrefix(name, "RADIAN_MEMORY_")+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		}
		m := Memory{AutoMemoryEnabled: c.enabled, AutoMemoryUserScopeEnabled: c.user}
		if project, global := m.AutoMemory(c.headless, getenv); project != c.project || global != c.global {
			t.Errorf("%+v: got %v, %v", c, project, global)
		}
	}
}
