//go:build unix && !linux

package files

import (
	"errors"
	"os"
)

// replaceUnseen needs files without a name, which only Linux has.
func replaceUnseen(*os.Root, string, []byte) error { return errors.ErrUnsupported }
