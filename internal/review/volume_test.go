package review

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

const longSession = keptTurns + 3*volumeTurns + 1

func version(n int) string { return fmt.Sprintln("v", n) }

// after returns a desk on which each of some turns, from 1, wrote its version of f.
func after(t *testing.T, turns int) *desk {
	d := newDesk(t, version(0))
	for n := 1; n <= turns; n++ {
		d.check(d.write(strconv.Itoa(n), "f", version(n)))
	}
	return d
}

func (d *desk) stored(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(d.archive.texts(), pattern))
	return paths
}

// fork moves the desk to a copy of its checkpoints, and returns the store that it left.
func (d *desk) fork() (parent string) {
	parent, d.store = d.store, d.TempDir()
	d.check(Copy(parent, d.store))
	d.restart()
	return parent
}

func (d *desk) rewind(to int) error {
	_, err := d.Rewind(d.Context(), func(id string) bool { n, _ := strconv.Atoi(id); return n > to })
	return err
}

func TestRecentWorkNeedsNoOldTurn(t *testing.T) {
	d := after(t, longSession)
	d.fork()
	// The loose texts are those of the turns in the index, and the base of the pending hunk.
	if files, volumes := len(d.stored("*")), len(d.stored("volume-*")); volumes != 3 || files != volumes+keptTurns+3 {
		t.Errorf("the fork has %d files, of which %d are volumes", files, volumes)
	}
	for _, volume := range d.stored("volume-*") {
		d.check(os.Remove(volume))
	}
	d.check(d.write("next", "f", "next\n"))
	d.shows(Turn, fmt.Sprintf("1:-v %d+next", longSession))
	d.undone(Report{Turns: 1, Restored: []string{d.path("f")}})
	d.settled(d.Keep(t.Context(), all))
	if err := d.rewind(0); event.CodeOf(err) != event.CodeDamaged {
		t.Errorf("a rewind into a lost volume gave %v", err)
	}
	d.holds("f", version(longSession))
}

// Edits, commands, undos, rewinds and forks of a long session, against a stack of texts.
func TestVolumesLoseNoTurn(t *testing.T) {
	first, edits := after(t, longSession), 0
	rapid.Check(t, func(r *rapid.T) {
		d := *first
		d.fork()
		d.put("f", version(longSession))
		var texts []string
		for n := range longSession + 1 {
			texts = append(texts, version(n))
		}
		for range 3 {
			switch last := len(texts) - 1; rapid.SampledFrom([]string{"rewind", "rewind", "undo", "edit", "run", "fork"}).Draw(r, "step") {
			case "rewind":
				to := rapid.IntRange(0, last).Draw(r, "to")
				d.check(d.rewind(to))
				texts = texts[:to+1]
			case "undo":
				_, err := d.Undo(t.Context())
				d.check(err)
				texts = texts[:max(1, last)]
			case "edit":
				edits++
				texts = append(texts, version(-edits))
				d.check(d.write(strconv.Itoa(last+1), "f", texts[last+1]))
			case "run":
				texts = append(texts, texts[last])
				d.check(d.Ran(strconv.Itoa(last + 1)))
			case "fork":
				d.check(os.RemoveAll(d.fork()))
			}
			d.holds("f", texts[len(texts)-1])
		}
		if now := texts[len(texts)-1]; now != texts[0] {
			d.shows(Session, "1:-v 0+"+now[:len(now)-1])
		}
		d.check(d.rewind(0))
		d.holds("f", texts[0])
		if left := d.stored("*"); len(left) > 0 {
			r.Fatalf("left behind: %q", left)
		}
	})
}

func TestTurnsThatCameBackAreBoundAgain(t *testing.T) {
	d := after(t, keptTurns+volumeTurns+1)
	d.check(d.rewind(volumeTurns / 2))
	// So many commands that the last edit lies in a volume.
	for n := volumeTurns/2 + 1; n <= longSession; n++ {
		d.check(d.Ran(strconv.Itoa(n)))
	}
	d.restart()
	d.shows(Turn, fmt.Sprintf("1:-v %d+v %d", volumeTurns/2-1, volumeTurns/2))
	for n := longSession; n > 0; n-- {
		d.holds("f", version(min(n, volumeTurns/2)))
		_, err := d.Undo(t.Context())
		d.check(err)
	}
	d.holds("f", version(0))
	d.undone(Report{})
}

func TestADamagedOldTextStopsNoEdit(t *testing.T) {
	d := after(t, keptTurns+volumeTurns)
	d.check(os.Remove(d.archive.path(idOf(version(3)))))
	d.check(d.write("99", "f", "next\n"))
	d.check(d.rewind(4))
	d.holds("f", version(4))
	if volumes := d.stored("volume-*"); len(volumes) > 0 {
		t.Errorf("half a volume stayed: %q", volumes)
	}
}

func TestAVolumeFromTheSecondFormatOpens(t *testing.T) {
	l := New(files.New(), "../../testdata/formats/checkpoints-2", func() {})
	err := l.look(func(s *state) error {
		view, err := l.madeIn(s, Session, files.File{Path: "/project/list.txt", Text: version(41)})
		if base := view.base().Text; base != version(0) {
			t.Errorf("the session began with %q", base)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
