package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	Main()
	if tier := os.Getenv("RADIAN_TEST_SERVER"); tier != "" {
		actAsServer(tier == "confined")
	}
	os.Exit(m.Run())
}

// actAsServer runs a command whose processes scatter, all holding our output.
func actAsServer(confined bool) {
	var policy *Policy
	if confined {
		policy = Site{}.Policy()
	}
	cmd := exec.Command("bash", "-c", `trap '' TERM HUP; (setsid bash -c 'sleep 120 & echo up; wait' &); sleep 120`)
	cmd.Stdout = os.Stdout
	if process, err := Start(context.Background(), cmd, policy); err == nil {
		_, _ = process.Wait()
	}
	os.Exit(1)
}

func TestNoProcessOutlivesAKilledServer(t *testing.T) {
	for _, tier := range []string{"confined", "free"} {
		output, theirs, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer output.Close()
		server := exec.Command("/proc/self/exe")
		server.Env, server.Stdout = []string{"RADIAN_TEST_SERVER=" + tier, "PATH=" + os.Getenv("PATH")}, theirs
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		theirs.Close()
		_ = output.SetReadDeadline(time.Now().Add(time.Minute))
		line, _ := bufio.NewReader(output).ReadString('\n')
		_, _ = server.Process.Kill(), server.Wait()
		if _, err := io.ReadAll(output); line != "up\n" || err != nil {
			t.Errorf("%s: read %q, and then %v in place of the end", tier, line, err)
		}
	}
}

func TestStreamsAndStatusPassThrough(t *testing.T) {
	var stdout, stderr strings.Builder
	cmd := exec.Command("bash", "-c", `cat; echo "$1" "$PWD" "$X" >&2; ls /proc/$$/fd; exit 7`, "name", "--")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("in\n"), &stdout, &stderr
	cmd.Dir, cmd.Env = "/dev", []string{"X=x"}
	process, err := Start(t.Context(), cmd, nil)
	if err != nil {
		t.Fatal(err)
	}
	if exit, err := process.Wait(); exit.Code != 7 || err != nil || stdout.String() != "in\n0\n1\n2\n" || stderr.String() != "-- /dev x\n" {
		t.Errorf("%+v, %v, %q, %q", exit, err, stdout.String(), stderr.String())
	}
	for _, missing := range []string{"no-such-program", "/no/such/program"} {
		if _, err := Start(t.Context(), exec.Command(missing), nil); err == nil || !strings.Contains(err.Error(), missing) {
			t.Errorf("starting %s: %v", missing, err)
		}
	}
}

func TestACommandWaitsForWhatComesFirst(t *testing.T) {
	for _, policy := range []*Policy{nil, Site{}.Policy()} {
		mark := filepath.Join(t.TempDir(), "mark")
		process, err := StartAfter(t.Context(), exec.Command("cat", mark), policy, func() {
			time.Sleep(100 * time.Millisecond)
			must(t, os.WriteFile(mark, nil, 0o644))
		})
		must(t, err)
		if exit, err := process.Wait(); err != nil || exit.Code != 0 {
			t.Errorf("cat ended with %d, %v", exit.Code, err)
		}
	}
}

func TestACommandThatIsCancelledMeanwhileNeverBegins(t *testing.T) {
	for _, policy := range []*Policy{nil, Site{}.Policy()} {
		var output strings.Builder
		cmd := exec.Command("echo", "begun")
		cmd.Stdout = &output
		ctx, cancel := context.WithCancel(t.Context())
		if _, err := StartAfter(ctx, cmd, policy, cancel); !errors.Is(err, context.Canceled) || cmd.ProcessState == nil {
			t.Fatalf("got %v, and the supervisor's end was %v", err, cmd.ProcessState)
		}
		if output.Len() > 0 {
			t.Errorf("it printed %q", output.String())
		}
	}
}
