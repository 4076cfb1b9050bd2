//go:build unix

package tool

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

func inBothTiers(t *testing.T, test func(*gateRig)) {
	for _, tier := range []settings.Access{settings.Workspace, settings.Full} {
		t.Run(string(tier), func(t *testing.T) {
			r := newGateRig(t)
			r.mode = Mode{Auto: true, Access: tier}
			test(r)
		})
	}
}

// holdLock makes the shell and all that it starts hold a lock on the file "lock".
const holdLock = `exec 9>lock; perl -e 'open L, ">&=9"; flock L, 2'; `

// wantAllEnded fails if a process still holds that lock.
func (r *gateRig) wantAllEnded() {
	r.Helper()
	file, err := os.Open(r.path("lock"))
	if err != nil {
		r.Fatal(err)
	}
	defer file.Close()
	r.until("every process has ended", func() bool { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil })
}

func TestShellResult(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		if got := r.sh("pwd; echo oops >&2; exit 3"); got != r.dir+"\noops\n[exit code 3]" {
			r.Errorf("got %q", got)
		}
		r.want(r.joined(&r.live), r.dir+"\noops\n")
		r.want(r.sh("true"), "[no output]")
		r.want(r.sh("kill -9 $$"), "[exit code 137]")
		if len(r.ran) != 2 {
			r.Errorf("%d commands count as changes; true is read-only", len(r.ran))
		}
	})
}

func TestShellBadInput(t *testing.T) {
	r := newGateRig(t)
	r.want(r.sh(" "), "empty")
	r.want(r.sh("a\x00b"), "NUL")
	r.want(r.sh(strings.Repeat("x", maxCommand+1)), "longer than 120 KiB")
	r.want(r.sh("ls", "needs", "root"), "network or host")
	r.want(r.sh("ls", "timeout", -1), "negative")
	r.want(r.sh("ls", "timeout", "soon"), "invalid arguments")
	r.want(r.sh("ls", "timeout", 1e300), "main.go")
	if longest, _ := timeoutOf(1e300); longest.Hours() != 24 {
		t.Errorf("the longest timeout is %s", longest)
	}
	r.want(r.call("job", "id", 7, "action", "read"), `no job "7"`)
	r.want(r.call("job", "id", 7, "action", "pause"), "read, wait or stop")
	os.RemoveAll(r.dir)
	r.want(r.sh("ls"), "cannot start", r.dir)
}

func TestShellS01ChildKeepsThePipeOpen(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		r.want(r.sh(holdLock+"sleep 600 & echo started"), "started", "left running was ended", "!timed out")
		r.wantAllEnded()
	})
}

func TestShellS02TimeoutAndCancelEndThePipeline(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		const endless = holdLock + "while :; do echo more; sleep 0.05; done | cat"
		// On a loaded machine the first limit can pass before the first line.
		got := ""
		for seconds := 0.3; !strings.Contains(got, "more") && seconds < 60; seconds *= 3 {
			got = r.sh(endless, "timeout", seconds)
		}
		r.want(got, "more\n", "timed out")
		r.wantAllEnded()

		ctx, cancel := context.WithCancel(r.Context())
		result, err := r.shell.RunTyped(ctx, r, endless, func(string) { cancel() })
		r.want(fmt.Sprint(result.Text, err), "more\n", "[stopped]<nil>")
		r.wantAllEnded()

		result, err = r.shell.RunTyped(ctx, r, "echo begun", nil)
		r.want(fmt.Sprint(result.Text, err), "!begun", "[stopped]<nil>")
	})
}

func TestShellS03NoEditorOrPagerWaits(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		r.host(`git init -qb main; git add .; git commit -qm one; git checkout -qb side; echo a >main.go; git commit -qam side
			git checkout -q main; echo b >main.go; git commit -qam two; git config core.editor 'sleep 600 #'
			git rebase side >/dev/null 2>&1 || echo c >main.go`)
		for _, name := range []string{"EDITOR", "GIT_EDITOR", "PAGER", "GIT_PAGER"} {
			r.Setenv(name, "sleep 600 #")
		}
		r.want(r.sh("git add . && git rebase --continue && git -p log --oneline && $EDITOR x"), "Successfully rebased", "side", "![exit", "!timed out")
	})
}

func TestShellS04NoTerminalAndEmptyInput(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		r.want(r.sh("wc -c; echo x >/dev/tty"), "0\n", "/dev/tty", "[exit code 1]")
		r.want(r.sh(`printf 'protocol=https\nhost=git.invalid\n' | git credential fill`), "could not read Username", "terminal prompts disabled")
	})
}

func TestShellS05HugeOutput(t *testing.T) {
	r := newGateRig(t)
	r.mode.Auto = true
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := r.sh("echo first; head -c 500000000 /dev/zero; echo; echo last")
	runtime.ReadMemStats(&after)
	r.want(got, "first\n", "\nlast\n", "[4999", "bytes left out; the first 256 MiB")
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 20<<20 || len(got) > maxResult || len(r.joined(&r.live)) > maxLiveOutput+100 {
		t.Errorf("allocated %d, result %d, live %d bytes", grown, len(got), len(r.joined(&r.live)))
	}

	saved := savedOutput(r.sh("seq 100000"))
	r.want(r.call("read", "path", saved, "offset", 50000, "limit", 1), "50000")
	r.want(r.sh("wc -l <"+saved), "100000")
}

// E05, where the binary file is what a command prints.
func TestShellGivesTheSizeOfBinaryOutput(t *testing.T) {
	r := newGateRig(t)
	r.put("picture", "\x89PNG\r\n\x1a\n\x00\x00\xff\n")
	r.put("names", "a\x00b\x00\na line that is plain text\ncaf\xe9\n")
	r.want(r.sh("echo before; cat picture; echo after"), "before\n[12 bytes of binary output]\nafter\n")
	r.want(r.sh("cat names"), "a\x00b\x00\na line that is plain text\ncaf\uFFFD\n")
}

// S06, for every place at which a write or a cut can fall.
func TestShellS06OutputIsCutBetweenCharacters(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]string{"😀", "é😀x", "汉字\n"}).Draw(t, "unit")
		text := strings.Repeat("x", rapid.IntRange(0, 4).Draw(t, "shift")) + strings.Repeat(unit, rapid.IntRange(1, 20_000).Draw(t, "count"))
		ends, shown := &capture{dir: dir}, strings.Builder{}
		defer ends.close()
		live := newLiveOutput(func(piece string) {
			if shown.WriteString(piece); !utf8.ValidString(piece) {
				t.Fatalf("showed %q", piece)
			}
		})
		for rest, size := []byte(text), rapid.IntRange(50, 70_000).Draw(t, "size"); len(rest) > 0; rest = rest[min(size, len(rest)):] {
			_, _ = ends.Write(rest[:min(size, len(rest))])
			_, _ = live.Write(rest[:min(size, len(rest))])
		}
		got := ends.take()
		if shown.String() != text || strings.ContainsRune(got, utf8.RuneError) {
			t.Fatal("a character was broken")
		}
		if head, rest, cut := strings.Cut(got, "\n["); cut {
			_, tail, _ := strings.Cut(rest, "]\n")
			saved, _ := os.ReadFile(savedOutput(got))
			if got = string(saved); !strings.HasPrefix(text, head) || !strings.HasSuffix(text, tail) {
				t.Fatal("the ends are not those of the output")
			}
		}
		if got != text {
			t.Fatalf("kept %d of %d bytes", len(got), len(text))
		}
	})
}

func TestShellKeepsKeysOut(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		r.Setenv("LOCAL_KEY", "short")
		r.Setenv("COPY", "Bearer "+heldKey)
		r.Setenv("PLAIN", "kept")
		r.want(r.sh("env"), "PLAIN=kept", "!LOCAL_KEY", "!COPY")
		r.put("key", heldKey)
		got := r.sh(`head -c 9 key; sleep 0.1; tail -c +10 key; printf '\377'; seq 20000`)
		saved, _ := os.ReadFile(savedOutput(got))
		for _, text := range []string{got, r.joined(&r.live), string(saved)} {
			r.want(text, "[radian:redacted]", "!"+heldKey[:9])
		}
		r.want(got+r.joined(&r.live), "!\xff")
	})
}

func TestShellAsksToSave(t *testing.T) {
	r := newGateRig(t)
	r.unsaved = []string{r.path("main.go")}
	r.reply = event.No
	r.want(r.sh("ls")+r.sh("ls"), "unsaved in the editor", "edits: main.go]")
	if len(r.asked) != 1 || !strings.Contains(r.asked[0].Prompt, "Save main.go") {
		t.Errorf("asked %v", r.asked)
	}
	r.unsaved, r.reply = []string{r.path("other.go")}, event.Yes
	r.want(r.sh("ls"), "!unsaved")
	r.unsaved, r.reply = []string{r.path("third.go")}, ""
	r.want(r.sh("ls"), "edits: third.go]")
}

func TestShellSchemasAreSmall(t *testing.T) {
	size := 0
	for _, tool := range new(Shell).Tools() {
		if size += len(tool.Name) + len(tool.Description) + len(tool.Schema); !tool.Schema.IsValid() {
			t.Errorf("the schema of %s is not JSON", tool.Name)
		}
	}
	if size > 1100 {
		t.Errorf("%d bytes", size)
	}
}

func TestJobReadWaitAndStop(t *testing.T) {
	inBothTiers(t, func(r *gateRig) {
		r.want(r.sh("echo one; until [ -e go ]; do sleep 0.02; done; echo two; exit 4", "background", true), "job 1")
		r.until("the job has printed", func() bool { return strings.Contains(r.call("job", "id", 1, "action", "read"), "one") })
		r.want(r.call("job", "id", "1", "action", "wait", "timeout", 0.01), "is running", "no new output")
		r.put("go", "")
		r.want(r.call("job", "id", 1, "action", "wait"), "ended: exit code 4", "\ntwo")

		r.until("the job is counted out", func() bool { return r.shell.Running() == 0 })
		r.sh(holdLock+"touch up; sleep 600", "background", true)
		r.until("the job is up", func() bool { return exists(r.path("up")) })
		r.want(r.call("job", "id", 2, "action", "stop"), "ended: stopped")
		r.wantAllEnded()
		r.want(r.joined(&r.told), "!Job 2")
	})
}

func TestJobEndIsTold(t *testing.T) {
	r := newGateRig(t)
	r.mode.Auto = true
	r.sh("echo built", "background", true)
	r.until("the model is told", func() bool { return r.joined(&r.told) != "" })
	r.want(r.joined(&r.told), "Job 1 (echo built) ended: exit code 0.\nbuilt")

	r.sh("trap 'echo tidied; exit' TERM; touch polite; sleep 600 & wait", "background", true)
	r.sh(holdLock+"trap '' TERM; touch stubborn; sleep 600", "background", true)
	r.until("both are up", func() bool { return exists(r.path("polite")) && exists(r.path("stubborn")) })
	if jobs := r.shell.Jobs(); len(jobs) != 2 || jobs[0].ID != 2 {
		t.Errorf("jobs %v", jobs)
	}
	if _, err := r.shell.Kill("1"); event.CodeOf(err) != event.CodeNotFound {
		t.Errorf("killing an ended job: %v", err)
	}
	if killed, err := r.shell.Kill("all"); len(killed) != 2 || err != nil || r.shell.Running() != 0 {
		t.Errorf("killed %v, %v", killed, err)
	}
	r.wantAllEnded()
	r.want(r.joined(&r.told), "stopped.\ntidied", "Job 3")

	temp := strings.TrimSpace(r.sh("echo $TMPDIR"))
	r.sh("sleep 600", "background", true)
	r.shell.StopJobs()
	r.want(r.joined(&r.told), "!Job 4")
	if r.shell.Running() != 0 || exists(temp) {
		t.Errorf("%d jobs run, or %s is left", r.shell.Running(), temp)
	}
}
