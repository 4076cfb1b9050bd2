package server

import (
	"testing"

	"go.lsp.dev/uri"
)

// L01
func TestPathOfURI(t *testing.T) {
	for _, c := range []struct {
		platform  uri.Platform
		uri, path string
	}{
		{uri.PlatformWindows, "file:///C:/src/a.go", `C:\src\a.go`},
		{uri.PlatformWindows, "file:///c:/src/a.go", `C:\src\a.go`},
		{uri.PlatformWindows, "file:///c%3A/src/a.go", `C:\src\a.go`},
		{uri.PlatformWindows, "file:///C%3a/my%20src/%E4%B8%96.go", `C:\my src\世.go`},
		{uri.PlatformWindows, "file://server/share/a.go", `\\server\share\a.go`},
		{uri.PlatformPOSIX, "file:///my%20src/%E4%B8%96%23+.go", "/my src/世#+.go"},
		{uri.PlatformPOSIX, "file:///my src/世.go", "/my src/世.go"},
		{uri.PlatformPOSIX, "untitled:Untitled-1", ""},
		{uri.PlatformPOSIX, "a.go", ""},
	} {
		if got, err := pathOn(c.platform, c.uri); got != c.path || (err != nil) != (c.path == "") {
			t.Errorf("%s gave %q, %v; want %q", c.uri, got, err, c.path)
		}
	}
}
