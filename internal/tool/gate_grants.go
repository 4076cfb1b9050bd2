package tool

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Grant is an "always" that a person gave in a folder. One of its first four
// fields is set.
type Grant struct {
	// Prefix is the first words of a command, and Command a whole line.
	Prefix  string `json:"prefix,omitzero"`
	Command string `json:"command,omitzero"`
	Host    string `json:"host,omitzero"`
	Tool    string `json:"tool,omitzero"`
	// Needs is what the command may have beyond the sandbox.
	Needs string `json:"needs,omitzero"`
}

func (g Grant) String() string {
	text := cmp.Or(g.Host, g.Tool, "`"+headline(g.Command)+"`")
	if g.Prefix != "" {
		text = "`" + g.Prefix + " …`"
	}
	return text + reach(g.Needs)
}

// reach words what a command needs.
func reach(needs string) string {
	switch needs {
	case needsNetwork:
		return " with the network"
	case needsHost:
		return " outside the sandbox"
	}
	return ""
}

// grantFile holds the grants by folder. It lies where no tool can write.
func grantFile(home string) store.File[map[string][]Grant] {
	return store.File[map[string][]Grant]{Path: filepath.Join(home, "approvals.json"), Version: 1}
}

// CheckGrants reports damage to the file that holds every folder's grants.
func CheckGrants(home string) error {
	_, err := grantFile(home).Read()
	return err
}

// Grants lists what is always allowed in the session's folder. A room has
// none: they were given for the user's own orders.
func (g *Gate) Grants() ([]Grant, error) {
	if g.env.Room {
		return nil, nil
	}
	byFolder, err := grantFile(g.env.Home).Read()
	return byFolder[g.env.Dir], err
}

// Forget takes back every "always" given in the session's folder.
func (g *Gate) Forget() error {
	g.mu.Lock()
	g.readable, g.editable = nil, nil
	g.mu.Unlock()
	return grantFile(g.env.Home).Update(func(byFolder *map[string][]Grant) error {
		delete(*byFolder, g.env.Dir)
		return nil
	})
}

func (g *Gate) grant(grants ...Grant) error {
	return grantFile(g.env.Home).Update(func(byFolder *map[string][]Grant) error {
		if *byFolder == nil {
			*byFolder = map[string][]Grant{}
		}
		for _, grant := range grants {
			if !slices.Contains((*byFolder)[g.env.Dir], grant) {
				(*byFolder)[g.env.Dir] = append((*byFolder)[g.env.Dir], grant)
			}
		}
		return nil
	})
}

// granted treats a file that cannot be read as empty. The user is then asked,
// and learns of the damage on answering "always", or from doctor.
func (g *Gate) granted() []Grant {
	grants, _ := g.Grants()
	return grants
}

func (g *Gate) unlessGranted(grant Grant, q question) (*question, error) {
	if slices.Contains(g.granted(), grant) {
		return nil, nil
	}
	q.always, q.remember = "Always allow "+grant.String()+" here", func() error { return g.grant(grant) }
	return &q, nil
}
