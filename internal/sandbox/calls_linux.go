//go:build !amd64

package sandbox

import "runtime"

// renameat is the one older file call that arm64 has. The other architectures
// that have a filter have none.
const renameat, renameat2 = 38, 276

func (f *filter) addOlderCalls() {
	if runtime.GOARCH == "arm64" {
		f.add(notify, call(renameat))
	}
}

// newestForm words a call as the one that has replaced it.
func newestForm(number uint32, a [6]uint64) (uint32, [6]uint64) {
	if number == renameat {
		return renameat2, [6]uint64{a[0], a[1], a[2], a[3]}
	}
	return number, a
}

var olderAttributeCalls []uint32

func (request) olderAmendment() (subject, amendment) { return subject{}, nil }
