package review

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"
)

// full returns a desk whose next turn binds a volume.
func full(t *testing.T) *desk { return after(t, keptTurns+volumeTurns) }

func TestAFailedEditTakesBackItsVolume(t *testing.T) {
	for name, fault := range map[string]func(*desk) (path string){
		"index": func(d *desk) string { return d.archive.index().Path },
		"file":  func(d *desk) string { return d.path("f") },
	} {
		t.Run(name, func(t *testing.T) {
			d := full(t)
			was, err := d.fs.Load(t.Context(), d.path("f"))
			d.check(err)
			path, stored := fault(d), d.stored("*")
			d.check(os.Rename(path, path+".away"))
			d.check(os.Mkdir(path, 0o700))
			if d.Write(t.Context(), "99", "", was, "next\n") == nil {
				t.Fatal("the edit did not fail")
			}
			if now := d.stored("*"); !slices.Equal(now, stored) {
				t.Errorf("%d files became %d", len(stored), len(now))
			}
			d.check(os.Remove(path))
			d.check(os.Rename(path+".away", path))
			d.restart()
			d.check(d.rewind(0))
			d.holds("f", version(0))
		})
	}
}

func TestAKillWhileBindingLosesNoTurn(t *testing.T) {
	if store := os.Getenv("VICTIM_STORE"); store != "" {
		d := &desk{T: t, dir: os.Getenv("VICTIM_DIR"), store: store}
		d.restart()
		_, _ = os.Stdout.WriteString(".")
		d.check(d.write("98", "f", "killed\n"))
		return
	}
	first, random := full(t), rand.New(rand.NewPCG(1, 1))
	var took time.Duration // by the first victim, which is spared
	for i := range 20 {
		d := *first
		d.fork()
		d.put("f", version(keptTurns+volumeTurns))
		victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = []string{"VICTIM_STORE=" + d.store, "VICTIM_DIR=" + d.dir, "GORACE=atexit_sleep_ms=0"}
		ready, err := victim.StdoutPipe()
		d.check(err)
		d.check(victim.Start())
		_, err = ready.Read(make([]byte, 1))
		d.check(err)
		if start := time.Now(); i == 0 {
			d.check(victim.Wait())
			took = time.Since(start)
		} else {
			time.Sleep(time.Duration(random.Int64N(int64(took)))) // picks the moment; nothing waits on it
			_, _ = victim.Process.Kill(), victim.Wait()
		}
		d.restart()
		d.check(d.write("99", "f", "next\n"))
		if volumes := d.stored("volume-*"); len(volumes) != 1 {
			t.Errorf("after kill %d the volumes are %q", i, volumes)
		}
		d.check(d.rewind(i))
		d.holds("f", version(i))
	}
}

// The user may have taken the edit back, or a kill may have come between the checkpoint and the write.
func TestARewindPassesOverALastEditThatIsNotInTheFile(t *testing.T) {
	for _, turns := range []int{3, longSession} {
		d := after(t, turns)
		d.put("f", version(turns-1))
		d.shows(Session, fmt.Sprintf("1:-v 0+v %d", turns-1))
		d.check(d.rewind(0))
		d.holds("f", version(0))
	}
}

func TestAnUndoPassesOverTheLastEditOfATurnThatIsNotInTheFile(t *testing.T) {
	for _, edits := range []int{2, 3, 20} {
		d := newDesk(t, version(0))
		for n := 1; n <= edits; n++ {
			d.check(d.write("1", "f", version(n)))
		}
		if texts := d.stored("*"); len(texts) != 3 {
			t.Errorf("%d edits keep %d texts", edits, len(texts))
		}
		d.put("f", version(edits-1))
		d.restart()
		d.undone(Report{Turns: 1, Restored: []string{d.path("f")}})
		d.holds("f", version(0))
	}
}
