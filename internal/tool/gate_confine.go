package tool

import "github.com/radian-lsp/radian-lsp/internal/sandbox"

// ReadOnlySandbox is the policy for a program that no tool started. It reads
// what the session's commands may, and writes only in temp.
func (g *Gate) ReadOnlySandbox() (policy *sandbox.Policy, temp string, err error) {
	if temp, err = g.makeTemp(); err != nil {
		return nil, "", err
	}
	c := callCase{Gate: g, safety: g.env.Safety()}
	site := g.site(c.safety, temp)
	if site.ReadOnly = true; sandbox.Probe().Carves {
		site.Hide = c.deniedPaths("read", site.Home)
	}
	return site.Policy(), temp, nil
}
