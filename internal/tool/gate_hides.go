package tool

// Hides reports whether the gate would refuse the session a read of this path.
// It is for text that reaches the model by another way than a tool.
func (g *Gate) Hides(session Session, path string) bool {
	return g.newCase(&Call{Session: session}).hides(path)
}
