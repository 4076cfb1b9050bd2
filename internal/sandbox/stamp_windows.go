package sandbox

// A stamp vouches for nothing here, where no sandbox needs a search.
type stamp struct{}

func stampOf(string) (_ stamp, isLeaf bool) { return stamp{}, false }
