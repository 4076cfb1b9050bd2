package disk

// Windows allocates a mapped file when it is made, so a full disk is a plain error.
func checkRoom(string, int64) error { return nil }

// Windows cannot sync a directory, and journals its renames.
func syncDir(string) error { return nil }
