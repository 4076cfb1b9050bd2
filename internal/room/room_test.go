package room

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func openWith(t testing.TB, agents ...string) (r *Room, human *Member) {
	r, err := Open(t.TempDir(), "/project", English)
	if err == nil {
		t.Cleanup(func() { _ = r.Close() })
		_, err = r.Host("radian")
	}
	for _, name := range agents {
		if err == nil {
			_, _, err = r.Join(name, Agent)
		}
	}
	if err == nil {
		human, _, err = r.Join("Ada Lovelace", Human)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r, human
}

func TestWhoAMessageIsFor(t *testing.T) {
	r, _ := openWith(t, "bob", "bob-2", "小明")
	for _, c := range [][3]string{
		{"hello", "radian", "hello"},
		{" @BOB: /clear ", "bob", "/clear"},
		{"/clear @bob @radian", "bob radian", "/clear"},
		{"@bob-2 hi", "bob-2", "hi"},
		{"ask @bob. Now", "bob", "ask @bob. Now"},
		{"请＠小明看看", "小明", "请＠小明看看"},
		{"@小明，用量", "小明", "用量"},
		{"see @bob.go, @bob/notes, @bobby and me@bob", "radian", "see @bob.go, @bob/notes, @bobby and me@bob"},
		{"@ada lovelace lunch?", "", "@ada lovelace lunch?"},
		{"review what @Ada Lovelace wrote", "radian", "review what @Ada Lovelace wrote"},
	} {
		m := Message{Kind: Human, Draft: Draft{Text: c[0]}}
		if m.To, _ = r.route(m); strings.Join(m.To, " ") != c[1] || m.Body() != c[2] {
			t.Errorf("%q is for %q and says %q", c[0], m.To, m.Body())
		}
	}
}

func TestSplitLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.StringOf(rapid.RuneFrom([]rune("a\né长👌"))).Draw(t, "text"), rapid.IntRange(utf8.UTFMax, 20).Draw(t, "limit")
		parts := Split(text, limit)
		if strings.Join(parts, "") != text || slices.ContainsFunc(parts, func(p string) bool { return len(p) > limit || !utf8.ValidString(p) }) {
			t.Fatalf("%q", parts)
		}
	})
}

func TestAnyRangeOfTheLogReadsBack(t *testing.T) {
	r, ada := openWith(t)
	const count = 30 // of sizes that take several reads
	for i := range count {
		if _, err := r.Post(ada, Draft{Text: strings.Repeat("x\n", 1+i*1000)}); err != nil {
			t.Fatal(err)
		}
	}
	stored, _ := os.ReadFile(r.Log.file.Name())
	lines := bytes.Split(stored, []byte("\n"))[1 : count+1]
	rapid.Check(t, func(t *rapid.T) {
		after, last := rapid.IntRange(0, count+2).Draw(t, "after"), rapid.IntRange(0, count+2).Draw(t, "last")
		var got [][]byte
		err := r.Read(after, last, func(line []byte) error { got = append(got, line); return nil })
		if want := lines[min(after, last, count):min(last, count)]; err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("got %d lines, want %d: %v", len(got), len(want), err)
		}
	})
}

// longLog writes a log of more messages than opening reads, and returns its lines.
func longLog(t *testing.T, count int) (path string, lines [][]byte) {
	data := []byte("{\"version\":1}\n")
	for seq := 1; seq <= count; seq++ {
		data = fmt.Appendf(data, "{\"seq\":%d,\"text\":%q}\n", seq, strings.Repeat("x", seq%7+5000*(seq%997/996)))
	}
	path = filepath.Join(t.TempDir(), "messages.jsonl")
	if err := os.WriteFile(path, append(data, `{"seq":`...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, bytes.Split(data, []byte("\n"))[1 : count+1]
}

func TestALongLogOpensByItsRecentMessagesAndPagesInTheRest(t *testing.T) {
	for _, older := range []int{0, 1, 3000} {
		count, visited := older+recent, 0
		path, lines := longLog(t, count)
		l, err := openLog(path, func(Message) { visited++ })
		if err != nil || visited != recent {
			t.Fatalf("opening read %d of %d messages: %v", visited, count, err)
		}
		defer l.file.Close()
		var next Message
		if err := l.append(&next); err != nil || next.Seq != count+1 {
			t.Fatalf("message %d follows %d: %v", next.Seq, count, err)
		}
		rapid.Check(t, func(t *rapid.T) {
			after := max(0, older+2-rapid.IntRange(0, older+2).Draw(t, "back"))
			last := after + rapid.IntRange(0, 50).Draw(t, "length")
			var got [][]byte
			err := l.Read(after, last, func(line []byte) error { got = append(got, line); return nil })
			if err != nil || !slices.EqualFunc(got, lines[after:last], bytes.Equal) {
				t.Fatalf("got %d lines, want %d: %v", len(got), last-after, err)
			}
		})
	}
}

// Wherever a line is damaged, opening or else reading names it, and no reader gets it.
func TestDamageInALongLogIsNamed(t *testing.T) {
	const count = recent + 12_000
	path, lines := longLog(t, count)
	whole, _ := os.ReadFile(path)
	for _, seq := range []int{1, count / 2, count - recent, count - recent + 1, count} {
		if err := os.WriteFile(path, bytes.Replace(whole, lines[seq-1], []byte("garbled"), 1), 0o600); err != nil {
			t.Fatal(err)
		}
		l, err := openLog(path, func(Message) {})
		if err == nil {
			err = l.Read(seq-1, seq, func(line []byte) error { return fmt.Errorf("a reader got %s", line) })
			_ = l.file.Close()
		}
		if want := fmt.Sprintf("damaged at line %d ", seq+1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRoute(f *testing.F) {
	f.Add("@bob /clear ＠İ@")
	r, _ := openWith(f, "bob", "İ")
	f.Fuzz(func(t *testing.T, text string) {
		m := Message{Kind: Human, Draft: Draft{Text: text}}
		m.To, _ = r.route(m)
		if entry, _ := Command(m.Body()); !strings.Contains(text, m.Body()) || (entry != nil && !entry.Room) {
			t.Errorf("the body is %q, and the command %v", m.Body(), entry)
		}
	})
}

// A log is refused untouched, or else keeps its whole lines and takes one more.
func FuzzLog(f *testing.F) {
	f.Add([]byte("{\"version\":1}\r\n{\"seq\":1,\"text\":\"a\"}\r\n{\"seq\":2"))
	f.Add([]byte("{\"version\":1}\n{\"seq\":2}\n"))
	f.Add([]byte("{\"version\":1}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "messages.jsonl")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		l, err := openLog(path, func(Message) {})
		if err != nil {
			if after, _ := os.ReadFile(path); !bytes.Equal(after, data) {
				t.Fatal("a refused log was changed")
			}
			return
		}
		defer l.file.Close()
		var m Message
		err = l.append(&m)
		after, _ := os.ReadFile(path)
		if err != nil || m.Seq != bytes.Count(data, []byte("\n")) || !bytes.HasPrefix(after, data[:bytes.LastIndexByte(data, '\n')+1]) {
			t.Fatalf("message %d made %q: %v", m.Seq, after, err)
		}
	})
}
