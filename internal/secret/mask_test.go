package secret

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWriterHidesKeysWhereverTheStreamIsCut(t *testing.T) {
	keys := []string{"sk-0123456789", "sksksk-other-key"}
	mask := NewMask(append(keys, "short")...)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(append(keys, "s", "sk", "sk-01", " ", "short"))).Draw(t, "parts"), "")
		var out strings.Builder
		w := mask.Writer(&out)
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			_, _ = w.Write([]byte(rest[:n]))
			rest = rest[n:]
		}
		_ = w.Close()
		want, got := strings.Split(mask.Hide(text), Placeholder), strings.Split(out.String(), Placeholder)
		if len(got) != len(want) {
			t.Fatalf("%q became %q", text, out.String())
		}
		for i := range want {
			if extra, kept := strings.CutPrefix(got[i], want[i]); !kept || len(extra) > harmless {
				t.Fatalf("%q became %q", text, out.String())
			}
		}
	})
}

func TestWriterDoesNotStallOnOrdinaryText(t *testing.T) {
	var out strings.Builder
	_, _ = NewMask("sk-0123456789").Writer(&out).Write([]byte("two words"))
	if out.String() != "two words" {
		t.Fatalf("got %q", out.String())
	}
}
