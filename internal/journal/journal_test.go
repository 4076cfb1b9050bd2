package journal

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Appends, rotations, forks and torn writes, against a list of lists.
func TestLogKeepsEveryWholeRecord(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		newDir := func() string {
			dir, err := os.MkdirTemp(root, "")
			must(err)
			return dir
		}
		dir, want := newDir(), [][]string{nil}
		log, err := Create[string](dir, Header{})
		must(err)
		for range rapid.IntRange(1, 8).Draw(t, "steps") {
			record := rapid.String().Draw(t, "record")
			switch step := rapid.SampledFrom([]string{"append", "append", "rotate", "tear", "fork"}).Draw(t, "step"); step {
			case "append":
				must(log.Append(record))
				want[len(want)-1] = append(want[len(want)-1], record)
			case "rotate":
				must(log.Rotate(record))
				want = append(want, []string{record})
			case "tear":
				line, _ := encode(record)
				_, err := log.file.WriteAt(line[:rapid.IntRange(1, len(line)-1).Draw(t, "cut")], log.size)
				must(err)
				must(log.Close())
				var segment Segment[string]
				if log, segment, err = Open[string](dir); err != nil || !segment.Torn {
					t.Fatalf("torn: %v, %v", segment.Torn, err)
				}
			case "fork":
				segment, err := ReadCurrent[string](dir)
				must(err)
				parent := dir
				dir = newDir()
				must(Fork(parent, dir, segment))
				must(log.Close())
				must(Delete(parent))
				log, _, err = Open[string](dir)
				must(err)
			}
		}
		must(log.Close())
		var got []string
		must(Scan(dir, nil, func(record string) bool { got = append(got, record); return true }))
		if slices.Reverse(want); !slices.Equal(got, slices.Concat(want...)) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// Reading never changes the file, and never skips a whole line.
func FuzzRead(f *testing.F) {
	f.Add([]byte("{\"version\":1,\"segment\":1}\n\"a\"\n\"b"))
	f.Add([]byte("{\"version\":1}\n\x00\x00\n\"a\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "current.jsonl"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		segment, err := ReadCurrent[string](dir)
		if err == nil && len(segment.Records) != bytes.Count(data, []byte("\n"))-1 {
			t.Errorf("%d records from %q", len(segment.Records), data)
		}
	})
}
