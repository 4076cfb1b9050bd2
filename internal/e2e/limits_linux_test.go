package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var waits = flag.Duration("waits", 0, "the longest time-out that TestEachStatedLimitHoldsUnderAMemoryCap sits out")

// A limit is one that the manual states, and a way to go far past it.
type limit struct {
	// page states it with these figures, which a comma and a space part.
	page, figures, name string
	// exceed returns what the user or the model is told, and want matches that.
	exceed func(*capped) string
	want   string
	// cap is in MiB, for a limit that lets in more than the usual cap would.
	cap int
	// waits is the length of a time-out that is too long for every run.
	waits time.Duration
}

func limits() []limit {
	return slices.Concat(inputLimits, toolLimits, peerLimits, roomLimits, countLimits, tokenLimits, timeLimits, neovimLimits)
}

// Most inputs are sparse files and endless streams, so a program that answers
// under the cap has not kept them, and most often not even read them.
func TestEachStatedLimitHoldsUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	putUnder := CappedPrograms(t)
	t.Run("the cap kills", func(t *testing.T) {
		t.Parallel()
		w := NewWorld(t)
		putUnder(w, UsualCap)
		e := w.Start(EditorOptions{})
		// The server has to keep each open document.
		for i := 0; i < UsualCap && !e.Gone(); i++ {
			document := `{"textDocument":{"uri":"` + URI(filepath.Join(w.Project, fmt.Sprint(i))) + `","languageId":"text","version":1,"text":"` + strings.Repeat("x", 2*mib) + `"}}`
			_, _ = fmt.Fprint(e.stdin, frame(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":`+document+`}`))
		}
		_ = e.stdin.Close()
		if err := e.Wait(); err == nil || !regexp.MustCompile("out of memory|cannot allocate memory").MatchString(e.Log()) {
			t.Errorf("the server ended with %v:\n%.500s", err, e.Log())
		}
	})
	for _, l := range limits() {
		if l.waits > *waits {
			continue
		}
		t.Run(l.page+"/"+l.name, func(t *testing.T) {
			t.Parallel()
			w, size := NewWorld(t), cmp.Or(l.cap, UsualCap)
			putUnder(w, size)
			c := startCapped(t, w, size)
			session := c.e.Session
			c.waits = l.waits
			if told := l.exceed(c); !regexp.MustCompile("(?s)" + l.want).MatchString(told) {
				t.Errorf("no %q in:\n%.1500s\n…\n%s", l.want, told, told[max(0, len(told)-500):])
			}
			c.checkNothingIsLost(session)
		})
	}
}
