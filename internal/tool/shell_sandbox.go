package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A confinement is how one command is run.
type confinement struct {
	// policy is nil outside the sandbox.
	policy *sandbox.Policy
	// fill works out its rules from the disk as it is then.
	fill       func()
	temp, home string
	readOnly   bool
	// typed is true if the user gave the command, and so cannot say what it needs.
	typed bool
}

// Warm starts, side by side, the two things that a process does only once and
// that its first command could wait for.
func (g *Gate) Warm() {
	g.warmed.Do(func() {
		if g.env.Safety().Access != settings.Full || g.env.Room {
			go sandbox.Probe()
			go sandbox.Survey(g.env.Home, g.folders())
		}
	})
}

// confine decides how a command is run. One that was judged read-only is held to
// that, in case the judgement was wrong.
func (g *Gate) confine(session Session, order order) (confinement, error) {
	c := g.newCase(&Call{Name: "shell", Session: session})
	confined := c.confines(order.needs)
	how := confinement{readOnly: c.read(order.command, confined).readOnly(), typed: order.typed, fill: func() {}}
	if !confined {
		return how, nil
	}
	var nested *sandbox.Finding
	if !how.readOnly {
		g.warmed.Do(func() {}) // from now on its search and its probe would only compete with this command
		nested = g.nested.Begin(g.env.Home, g.folders(), order.turn)
	}
	temp, err := g.makeTemp()
	if err != nil {
		return how, fmt.Errorf("cannot make a temp folder for the sandbox: %w", err)
	}
	site := g.site(c.safety, temp)
	site.ReadOnly, site.Nested = how.readOnly, nested
	how.temp, how.home = temp, site.Home
	how.policy = &sandbox.Policy{Network: order.needs == needsNetwork, Repair: !order.background && !order.typed}
	how.fill = func() {
		support := g.support()
		if support.Carves {
			site.Hide = c.deniedPaths("read", site.Home)
		}
		if !support.Exposed {
			site.Keep = c.deniedPaths("edit", site.Home)
		}
		site.Fill(how.policy)
	}
	return how, nil
}

// deniedPaths lists what deny rules name, as far as that takes no search of a tree.
func (c callCase) deniedPaths(tool, home string) (paths []string) {
	for _, rule := range c.safety.Deny {
		if pattern := strings.TrimSuffix(rule.Pattern, "/**"); rule.Tool == tool && pattern != "" {
			base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
			base = c.absolute(base, home)
			matches, _ := doublestar.Glob(os.DirFS(base), strings.ReplaceAll(rest, "**/", ""))
			for _, match := range matches {
				paths = append(paths, filepath.Join(base, match))
			}
		}
	}
	return paths
}

// makeTemp returns the session's temp folder. Before the first command it also
// prepares the caches.
func (g *Gate) makeTemp() (string, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.temp != "" && exists(g.temp) {
		return g.temp, nil
	}
	if !g.env.Room {
		sandbox.MakeCaches(userHome())
	}
	temp, err := os.MkdirTemp("", "radian-")
	if err == nil {
		g.temp = sandbox.Resolve(temp)
	}
	return g.temp, err
}

func (g *Gate) removeTemp() {
	g.mu.Lock()
	temp := g.temp
	g.temp = ""
	g.mu.Unlock()
	_ = os.RemoveAll(temp) // the system clears what is left
}
