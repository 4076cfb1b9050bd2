package event

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFeedJoinsDeltasAndLosesNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		feed, want, got := NewFeed(), map[string]string{}, map[string]string{}
		var seq uint64
		take := func() {
			for _, e := range feed.Take() {
				if e.Seq <= seq {
					t.Fatalf("seq %d after %d", e.Seq, seq)
				}
				if seq = e.Seq; e.Delta != nil {
					got[e.Session+e.Delta.Item] += e.Delta.Text
				}
			}
		}
		name := rapid.SampledFrom([]string{"a", "b"})
		t.Repeat(map[string]func(*rapid.T){
			"delta": func(t *rapid.T) {
				session, delta := name.Draw(t, "session"), Delta{name.Draw(t, "item"), rapid.String().Draw(t, "text")}
				feed.Push(Event{Session: session, Delta: &delta})
				want[session+delta.Item] += delta.Text
			},
			"state": func(*rapid.T) { feed.Push(Event{Session: "a", State: &State{}}) },
			"join":  func(*rapid.T) { feed.Join("a", State{}) },
			"take":  func(*rapid.T) { take() },
		})
		if take(); !maps.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFeedIsBoundedWhenNobodyReads(t *testing.T) {
	feed := NewFeed()
	feed.Join("s", State{Turns: 7})
	text := strings.Repeat("x", 1<<20)
	for range 200 {
		feed.Push(Event{Session: "s", Item: &Item{Text: text}})
	}
	events := feed.Take()
	if state := events[0].State; len(events) > 40 || state == nil || !state.Stale || state.Turns != 7 {
		t.Errorf("%d events wait, after the state %+v", len(events), state)
	}
}

func TestTypedAnswers(t *testing.T) {
	one := Ask{Kind: Question, Options: []Option{{ID: "a", Label: "Postgres"}, {ID: "b", Label: "SQLite"}, {ID: "c", Label: "None"}}}
	several := one
	several.Multiple = true
	picks := func(ids ...string) *Answer { return &Answer{Selected: ids} }
	for _, c := range []struct {
		ask  Ask
		line string
		want *Answer
	}{
		{one, " 2\n", picks("b")},
		{one, "sqlite", picks("b")},
		{one, "4", &Answer{Text: "4"}},
		{one, "1,3", &Answer{Text: "1,3"}},
		{one, "2 of them", &Answer{Text: "2 of them"}},
		{one, "Skip", nil},
		{several, "1, 3", picks("a", "c")},
		{several, "１，３", picks("a", "c")},
		{several, "1、3。", picks("a", "c")},
		{YesOrNo("?"), "Y", picks(Yes)},
		{YesOrNo("?"), "", nil},
		{Ask{Kind: Secret}, "skip", &Answer{Text: "skip"}},
	} {
		if got := c.ask.Typed(c.line); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q is %+v, not %+v", c.line, got, c.want)
		}
	}
}

func FuzzTypedAnswer(f *testing.F) {
	for _, line := range []string{"2", "１，２", "0", "3", "allow", "skip", "1 of them"} {
		f.Add(line, false)
		f.Add(line, true)
	}
	f.Fuzz(func(t *testing.T, line string, multiple bool) {
		ask := Ask{Kind: Question, Multiple: multiple, Options: []Option{{ID: Deny, Label: "No"}, {ID: Allow, Label: "Once"}}}
		switch got := ask.Typed(line); {
		case got == nil:
		case len(got.Selected) == 0 && got.Text != strings.TrimSpace(line):
			t.Errorf("%q became the text %q", line, got.Text)
		case len(got.Selected) > 1 && !multiple, slices.ContainsFunc(got.Selected, func(id string) bool { return id != Deny && id != Allow }):
			t.Errorf("%q picks %q", line, got.Selected)
		}
	})
}
