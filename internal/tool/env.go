package tool

import (
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// Env is where one session's tools work. Its functions are cheap, safe for
// concurrent use, and give the value of the moment.
type Env struct {
	// Dir is the session's folder, with symlinks resolved.
	Dir string
	// Home is RADIAN_HOME.
	Home string
	// Store is the session's own directory under Home, which may not exist yet.
	// Long output goes to Store/output and checkpoints to Store/checkpoints.
	Store string
	// Network is true if a headless run was started with --network.
	Network bool
	// Room is true if strangers give the orders: tools then read only Dir and
	// the system's own files, and commands get a minimal environment.
	Room bool

	// Folders lists every workspace folder of the process.
	Folders func() []string
	// Trusted reports whether the folder that holds a path is trusted.
	Trusted func(path string) bool
	Safety  func() settings.Safety
	// Mask hides the keys that we hold, and KeyVariables names the environment
	// variables that hold them.
	Mask         func() secret.Mask
	KeyVariables func() []string
	// Exposing, if set, is called before a tool can see what Home holds, so that
	// the mask can take in the secrets there that nothing has needed yet.
	Exposing func()
	// Changed tells the session that the jobs or the pending hunks differ.
	Changed func()
}

func (env *Env) expose() {
	if env.Exposing != nil {
		env.Exposing()
	}
}
