package sandbox

// Nothing is read here, where no sandbox needs a search.
func (*listing) read() {}

type stamp struct{}

func stampOf(string) (_ stamp, isLeaf bool) { return stamp{}, false }
