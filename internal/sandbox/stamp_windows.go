package sandbox

// A stamp vouches for nothing here, where no sandbox needs a search.
type stamp struct{}

func stampOf(string) stamp { return stamp{} }

func isLeaf(string) bool { return false }
