package memory

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// An epoch plays the session's part.
type epoch struct {
	*View
	Request
	more bool
}

func newEpoch(v *View) *epoch {
	return &epoch{View: v, Request: Request{Budget: 2000, Window: 200_000}}
}

// next returns the text that the next request gains.
func (e *epoch) next(message string) (text string) {
	e.Message = message
	got := must(e.Recall(e.Request))
	e.Given, e.more = append(e.Given, got.Refs...), got.More
	for _, name := range got.Refs {
		line, _ := e.Resolve(name)
		text += line + "\n"
	}
	return text
}

func fillWith(v *View, scope Scope, count int) {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "## fact\nThe %s service number%d listens on port%d, behind the usual proxy.\n", scope, i, i)
	}
	must(v.Import(scope, text.String(), ""))
}

func TestRecallKeepsToTheBudget(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Kind: preference, Content: "the oldest preference"}))
	must(v.Add(Draft{Content: "an old verified fact"}))
	must(v.Add(Draft{Kind: preference, Content: strings.Repeat("too long to fit ", 600)}))
	fillWith(v, Project, 200)
	fillWith(v, Global, 200)
	for window, budget := range map[int]int{200_000: 2000, 8000: 400} {
		e := newEpoch(v)
		e.Window = window
		text, global := e.next("hello"), 0
		for line := range strings.Lines(text) {
			if strings.Contains(line, " global ") {
				global += len(line) / 4
			}
		}
		if size := len(Preface+text+MoreExists) / 4; size > budget || size < budget*8/10 || global > budget/4 || global < budget/8 {
			t.Errorf("budget %d: told %d tokens, %d of them global", budget, size, global)
		}
		first, second, third := strings.Index(text, "oldest preference"), strings.Index(text, "old verified"), strings.Index(text, "project service number199")
		if first < 0 || second < first || third < second || strings.Contains(text, "too long") || !e.more {
			t.Errorf("budget %d: told\n%s", budget, text)
		}
		if again := e.next("") + e.next("the usual proxy"); again != "" {
			t.Errorf("budget %d: later requests gained\n%s", budget, again)
		}
	}
}

// C02
func TestWhatIsLeftOutIsAnnouncedAndStillFound(t *testing.T) {
	v := fresh(t)
	must(v.Import("", strings.Repeat("## preference\nA preference that takes up room in the budget.\n", 200), ""))
	newest := must(v.Add(Draft{Content: "The newest record says that staging is reached through the zebra tunnel, and never directly from a laptop."}))
	e := newEpoch(v)
	if text := e.next(""); strings.Contains(text, "zebra") || !e.more {
		t.Fatalf("more is %v after\n%s", e.more, text)
	}
	if sum := must(v.Summarize(e.Request)); sum.Untold+len(sum.Injected) != 201 || len(sum.Injected) != len(e.Given) {
		t.Errorf("summary: %+v", sum)
	}
	if hits := must(v.Search("tunnels", 5)); len(hits) != 1 || hits[0].ID != newest.ID {
		t.Errorf("search found %v", hits)
	}
}

func TestMatchesComeOnceAndUpToACap(t *testing.T) {
	v := fresh(t)
	fillWith(v, Project, 400)
	e := newEpoch(v)
	e.next("")
	if text := e.next("where does number7 listen?"); !strings.Contains(text, "port7,") || strings.Count(text, "\n") != 1 {
		t.Errorf("gained\n%s", text)
	}
	if text := e.next("number7 again"); text != "" {
		t.Errorf("gained again\n%s", text)
	}
	size := 0
	for i := range 300 {
		size += len(e.next(fmt.Sprint("number", i))) / 4
	}
	if size > 2000 || size < 1500 {
		t.Errorf("matches took %d tokens", size)
	}
}

func TestAWriteShowsInTheNextRequestThoughTheBudgetIsSpent(t *testing.T) {
	v := fresh(t)
	fillWith(v, Project, 400)
	e := newEpoch(v)
	e.next("")
	r := must(v.elsewhere().Add(Draft{Content: "a write from another window " + strings.Repeat("padding ", 30)}))
	before := e.next("")
	name := e.Given[len(e.Given)-1]
	r = must(v.Edit(target(r), "the edited text"))
	if after := e.next(""); !strings.Contains(before, "another window") || !strings.Contains(after, "revision 2] the edited text") {
		t.Errorf("gained\n%s%s", before, after)
	}
	if text, _ := v.Resolve(name); text+"\n" != before {
		t.Errorf("the earlier ref now gives %q", text)
	}
	r = must(v.Edit(target(r), strings.Repeat("long ", 4000)))
	if text := e.next("") + e.next(""); !strings.Contains(text, "revision 3] (too long") || len(text) > 200 {
		t.Errorf("gained\n%s", text)
	}
	must(v.Archive(target(r)))
	if text, ok := v.Resolve(name); ok {
		t.Errorf("an archived record resolves to %q", text)
	}
}

func TestAWriteShowsAfterABackupIsRestored(t *testing.T) {
	v, backup := fresh(t), t.TempDir()
	fillWith(v, Project, 400)
	check(os.CopyFS(backup, os.DirFS(string(v.store.dir))))
	e := newEpoch(v)
	e.next("")
	must(v.Import("", strings.Repeat("## fact\nLost with the restore.\n", 10), ""))
	e.next("")
	check(os.RemoveAll(string(v.store.dir)))
	check(os.CopyFS(string(v.store.dir), os.DirFS(backup)))
	must(v.Add(Draft{Content: "written since" + strings.Repeat(" padding", 30)}))
	if text := e.next(""); !strings.Contains(text, "written since") {
		t.Errorf("gained\n%s", text)
	}
}

func TestAFloodOfWritesTakesOneMoreBudget(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "first"}))
	e := newEpoch(v)
	e.next("")
	fillWith(v, Project, 1000)
	if text := e.next("") + e.next(""); len(text)/4 > 2*e.Budget || len(text)/4 < e.Budget || !strings.Contains(text, "port999,") || !e.more {
		t.Errorf("more is %v after %d tokens", e.more, len(text)/4)
	}
}

func TestEachAudienceIsToldOnlyItsOwn(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Scope: Global, Content: "note everywhere"}))
	must(v.Add(Draft{Scope: Global, Key: "editor", Content: "note hidden"}))
	must(v.Add(Draft{Key: "editor", Content: "note shared"}))
	must(v.Add(Draft{Agent: "reviewer", Content: "note private"}))
	for audience, want := range map[Audience]string{
		{}: "everywhere shared", {NoGlobal: true}: "shared", {Agent: "tester"}: "everywhere shared", {Agent: "reviewer"}: "everywhere shared private",
	} {
		e := newEpoch(v.store.View(v.dir, audience))
		told, found := e.next(""), fmt.Sprint(must(e.Search("note", 9)))
		for _, word := range []string{"everywhere", "hidden", "shared", "private"} {
			if wanted := strings.Contains(want, word); strings.Contains(told, word) != wanted || strings.Contains(found, "note "+word) != wanted || e.more {
				t.Errorf("%+v, %s: told %q, found %q", audience, word, told, found)
			}
		}
	}
}
