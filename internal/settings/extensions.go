package settings

// Extensions names the programs that add to the agent. They run outside the
// sandbox, so the editor, whose settings a repository can supply, sets none.
type Extensions struct {
	MCPServers map[string]MCPServer `toml:"mcpServers" share:"replace" editor:"no"`
	Hooks      Hooks                `toml:"hooks" share:"add" editor:"no"`
}

// An MCPServer is a program to start, or a URL to connect to.
type MCPServer struct {
	// Type is stdio, http or sse. If empty, it follows from Command and URL.
	Type    string            `toml:"type"`
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	Cwd     string            `toml:"cwd"`
	URL     string            `toml:"url"`
	Headers map[string]string `toml:"headers"`
	OAuth   OAuth             `toml:"oauth"`

	Disabled bool `toml:"disabled"`
	// StartTimeout and Timeout are the seconds that the start and a call may take.
	StartTimeout float64 `toml:"startTimeout"`
	Timeout      float64 `toml:"timeout"`
}

// OAuth names a client that was registered in advance with a server's authority.
type OAuth struct {
	ClientID     string `toml:"clientId"`
	ClientSecret string `toml:"clientSecret"`
	CallbackPort int    `toml:"callbackPort"`
}

// Hooks lists, for each event, what runs on it.
type Hooks struct {
	SessionStart     []HookGroup `toml:"SessionStart"`
	UserPromptSubmit []HookGroup `toml:"UserPromptSubmit"`
	PreToolUse       []HookGroup `toml:"PreToolUse"`
	PostToolUse      []HookGroup `toml:"PostToolUse"`
	PreCompact       []HookGroup `toml:"PreCompact"`
	Stop             []HookGroup `toml:"Stop"`
	SessionEnd       []HookGroup `toml:"SessionEnd"`
}

// A HookGroup is a matcher with one command, or with a list of them as other
// agents write it.
type HookGroup struct {
	Matcher string `toml:"matcher"`
	Hook
	Hooks []Hook `toml:"hooks"`
	// Sequential is Qwen Code's. Hooks here always are.
	Sequential bool `toml:"sequential"`
}

// A Hook is a shell command, and says when and how it runs.
type Hook struct {
	Type    string `toml:"type"`
	Command string `toml:"command"`
	// Args, even if empty, makes Command a program that is started with no shell.
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	Timeout float64           `toml:"timeout"`
	// If is a permission rule of Claude Code's that a tool call must meet.
	If          string `toml:"if"`
	Async       bool   `toml:"async"`
	AsyncRewake bool   `toml:"asyncRewake"`

	// These are not shown. They are known so that other agents' entries can be pasted.
	Name          string `toml:"name"`
	Description   string `toml:"description"`
	StatusMessage string `toml:"statusMessage"`
}
