package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

const landlockVariable = "RADIAN_TEST_LANDLOCK"

// A variable is set before any init runs, and so before a supervisor takes over.
var _ = func() bool {
	version, err := strconv.Atoi(os.Getenv(landlockVariable))
	if err == nil {
		landlockVersion = func() int { return version }
	}
	return err == nil
}()

// A late command has no mount over a nested repository, just as none has without namespaces.
func TestNoCommandTruncatesWhatAnOlderLandlockLeavesOpen(t *testing.T) {
	t.Setenv(landlockVariable, "2")
	unprobed(t, func() {
		folder, temp := t.TempDir(), t.TempDir()
		must(t, os.MkdirAll(filepath.Join(folder, "app", ".git"), 0o755))
		for _, path := range []string{folder + "/app/.git/config", folder + "/free", temp + "/free"} {
			must(t, os.WriteFile(path, []byte("text"), 0o644))
		}
		late := &Finding{tops: func() []string { return []string{folder + "/app"} }, late: func() bool { return true }}
		script := fmt.Sprintf(`cd %s; perl -MFcntl -e 'sysopen F, $ARGV[0], $_ | O_TRUNC for O_RDONLY, 3; truncate $_, 2 for @ARGV' app/.git/config free %s/free
			cat app/.git/config free %[2]s/free`, folder, temp)
		if got, err := outputOf(t, script, Site{Folders: []string{folder}, Temp: temp, Nested: late}.Policy()); got != "texttete" || landlockVersion() != 2 {
			t.Errorf("the files hold %q; %v", got, err)
		}
	})
}
