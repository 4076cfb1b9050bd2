package memory

import (
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

type listener struct {
	tool.Session
	journaled []string
	notices   []string
}

func (l *listener) ID() string         { return "s1" }
func (l *listener) Notice(text string) { l.notices = append(l.notices, text) }

func (l *listener) use(t *testing.T, which tool.Tool, input string) (tool.Result, error) {
	action, err := which.Prepare(t.Context(), &tool.Call{Name: which.Name, Input: []byte(input), Session: l})
	if err != nil {
		return tool.Result{}, err
	}
	result, err := action.Run(t.Context())
	l.journaled = append(l.journaled, action.Title, result.Text, result.InputRef)
	return result, err
}

func rememberIn(v *View, scopes ...Scope) tool.Tool {
	return v.RememberTool(scopes, func() secret.Mask { return secret.NewMask("a-key-that-we-hold") })
}

func TestRememberStoresOnceAndKeepsTheTextOutOfTheJournal(t *testing.T) {
	v, l := fresh(t), new(listener)
	remember := rememberIn(v, Project, Global)
	input := `{"text":"Zebras use \"tabs\".","kind":"preference","key":"zebra"}`
	result := must(l.use(t, remember, input))
	r := must(v.List(Filter{}))[0]
	if replayed, _ := v.Resolve(result.InputRef); replayed != input || r.Source != FromAgent || r.Verified || r.Session != "s1" {
		t.Errorf("stored %+v, replayed as %s", r, replayed)
	}
	if again := must(l.use(t, remember, `{"text":"zebras  use \"TABS\""}`)); !strings.Contains(again.Text, "Not stored again") {
		t.Errorf("a duplicate gave %+v", again)
	}
	if len(l.notices) != 1 || !strings.HasSuffix(l.notices[0], "Undo: /memory forget "+r.ID) {
		t.Errorf("notices: %q", l.notices)
	}
	must(l.use(t, remember, `{"text":"Zebras use spaces.","key":"zebra"}`))
	if r, _, _ = v.Get("", r.ID); r.Revision != 2 || r.Kind != preference || len(l.notices) != 2 {
		t.Errorf("after an update: %+v, %q", r, l.notices)
	}
	wantContents(t, v, "Zebras use spaces.")
	if kept := strings.Join(append(l.journaled, l.notices...), "\n"); strings.Contains(strings.ToLower(kept), "zebra") {
		t.Errorf("the journal would hold\n%s", kept)
	}
	must(v.Archive(target(r)))
	must(l.use(t, remember, `{"text":"Zebras use spaces."}`))
	wantContents(t, v)
}

func TestRememberRefuses(t *testing.T) {
	v, l := fresh(t), new(listener)
	remember := rememberIn(v, Project)
	must(v.Add(Draft{Key: "mine", Content: "the user's"}))
	must(v.Add(Draft{Key: "everywhere", Scope: Global, Content: "the user's, global"}))
	must(l.use(t, remember, `{"text":"a guess","key":"confirmed"}`))
	must(v.Confirm(target(must(v.List(Filter{Words: []string{"guess"}}))[0])))
	before := v.store.Generation()
	for input, want := range map[string]string{
		`{"text":"log in with postgres://app:swordfish@db"}`: "looks like a secret",
		`{"text":"use a-key-that-we-hold"}`:                  "looks like a secret",
		`{"text":"hunter2!","key":"db password"}`:            "looks like a secret",
		`{"text":"use ` + secret.Placeholder + `"}`:          "looks like a secret",
		`{"text":"x","scope":"global"}`:                      "only for the scopes [project]",
		`{"text":"x","key":"mine"}`:                          "the user's own record",
		`{"text":"x","key":"everywhere"}`:                    "the user's own record",
		`{"text":"x","key":"confirmed"}`:                     "the user's own record",
	} {
		_, err := l.use(t, remember, input)
		wantError(t, err, event.CodeFailed, want)
	}
	if v.store.Generation() != before {
		t.Error("a refused call changed the store")
	}
}

func TestSearchReturnsRefsAndNoText(t *testing.T) {
	v, l := fresh(t), new(listener)
	fillWith(v, Project, 20)
	result := must(l.use(t, v.SearchTool(), `{"query":"proxies for number3"}`))
	if best, _ := v.Resolve(result.Refs[0]); len(result.Refs) != searchHits || !strings.Contains(best, "port3,") || strings.Contains(result.Text, "port") {
		t.Errorf("got %+v, the best being %q", result, best)
	}
}

func TestTheToolsAreSmallAndValid(t *testing.T) {
	v, size := fresh(t), 0
	for _, offered := range []tool.Tool{v.SearchTool(), rememberIn(v, Project, Global)} {
		if size += len(offered.Name) + len(offered.Description) + len(offered.Schema); !offered.Schema.IsValid() || size > 800 {
			t.Errorf("%d bytes with %s", size, offered.Schema)
		}
	}
}
