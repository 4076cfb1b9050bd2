package main

import (
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

// The stand-in fails the test if the parts come faster than Lark takes them.
func TestLarkGetsALongMessageInPartsUnderAMemoryCap(t *testing.T) {
	w := newWorld(t)
	e2e.CappedPrograms(t)(w, e2e.UsualCap)
	l := startLark(t, w)
	_, ada := withAda(w, l.flags()...)
	l.awaitConnection(1)
	l.deliver(l.text("ou_lin", "oc_team", "/bind"))
	l.expect("oc_team This chat is bound")

	long := "@Lin " + strings.Repeat("字x", 10_000) + "END"
	ada.Say(long)
	joined, longest := "", 0
	for !strings.HasSuffix(joined, "END") {
		part := strings.TrimPrefix(l.next(), "oc_team ")
		joined, longest = joined+part, max(longest, len(part))
	}
	equal(t, "the longest part", longest, 4000)
	equal(t, "the parts make the whole", joined == "ada: "+long, true)
}
