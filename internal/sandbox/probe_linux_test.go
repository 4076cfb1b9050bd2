package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// unprobed runs a test in a process of its own, where nothing has been tried yet.
func unprobed(t *testing.T, test func()) {
	const variable = "RADIAN_TEST_UNPROBED"
	if os.Getenv(variable) != "" {
		test()
		return
	}
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"=1", "GORACE=atexit_sleep_ms=0")
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, output)
	}
}

func outputOf(t *testing.T, script string, policy *Policy) (string, error) {
	var output strings.Builder
	cmd := exec.Command("bash", "-c", script)
	cmd.Stdout = &output
	process, err := StartAfter(t.Context(), cmd, policy, func() {})
	must(t, err)
	_, err = process.Wait()
	return output.String(), err
}

func TestAFirstCommandHasNamespacesWithoutAProbe(t *testing.T) {
	unprobed(t, func() {
		if parent, err := outputOf(t, "echo $PPID", Site{}.Policy()); parent != "1\n" || err != nil || hasProbed.Load() {
			t.Errorf("its parent was %q, with %v; probed: %v", parent, err, hasProbed.Load())
		}
	})
}

func TestAPolicyThatCannotBeSetUpCostsNoLayer(t *testing.T) {
	unprobed(t, func() {
		policy := Site{Hide: []string{fmt.Sprintf("/proc/%d/status", os.Getpid())}}.Policy() // which its own /proc lacks
		if output, err := outputOf(t, "echo begun", policy); output != "" || !strings.Contains(fmt.Sprint(err), "cannot set up the sandbox") || !Expect().Carves {
			t.Errorf("got %q and %v, and are left with %q", output, err, Expect().Layers)
		}
	})
}

// Otherwise sudo would fail in a command that was let out of the sandbox.
func TestTryingALayerBindsNoLaterProcess(t *testing.T) {
	const script = "grep -E 'NoNewPrivs|Seccomp|CapEff' /proc/self/status"
	unprobed(t, func() {
		before, _ := outputOf(t, script, nil)
		for range 50 {
			if !worksOnAThread(threadLayers()) {
				t.Fatal("the layers do not work")
			}
			if after, err := outputOf(t, script, nil); after != before || after == "" {
				t.Fatalf("%s became %s, %v", before, after, err)
			}
		}
	})
}

// A process has only one listener, so this is how it is inside another such sandbox.
func TestAFilterThatIsRefusedIsLeftOut(t *testing.T) {
	unprobed(t, func() {
		must(t, onSpareThread(func() error {
			var f filter
			f.add(allow)
			_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
			_, err := f.install(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH)
			return err
		}))
		if worksOnAThread(withSeccomp|withClerk) || !worksOnAThread(withSeccomp) || threadLayers() != withLandlock|withSeccomp {
			t.Errorf("left with %+v", Probe())
		}
	})
}
