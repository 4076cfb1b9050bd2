package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// What has a name while it is being written is what a kill would leave behind.
func TestNewContentHasNoNameWhileItIsWritten(t *testing.T) {
	dir, _ := Resolve("", t.TempDir())
	path := filepath.Join(dir, strings.Repeat("n", 255))
	events, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	defer unix.Close(events)
	if _, err := unix.InotifyAddWatch(events, dir, unix.IN_CREATE|unix.IN_MODIFY); err != nil {
		t.Fatal(err)
	}
	if err := replaceFile(path, []byte("text")); err != nil {
		t.Fatal(err)
	}
	buf := make([]byte, 4096)
	n, _ := unix.Read(events, buf)
	named := false
	for at := 0; at < n; {
		event := (*unix.InotifyEvent)(unsafe.Pointer(&buf[at]))
		if named = named || event.Mask&unix.IN_CREATE != 0; named && event.Mask&unix.IN_MODIFY != 0 {
			t.Error("it was written to after it had a name")
		}
		at += unix.SizeofInotifyEvent + int(event.Len)
	}
	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(path); !named || string(text) != "text" || len(entries) != 1 {
		t.Errorf("named %v, with %q, beside %v", named, text, entries)
	}
}
