package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

func (v *View) files(pattern string) []string {
	return must(filepath.Glob(filepath.Join(string(v.store.dir), pattern)))
}

func TestReadingCreatesNothing(t *testing.T) {
	v := fresh(t)
	must(v.List(Filter{}))
	must(v.Search("anything", 5))
	must(v.Recall(Request{Budget: 2000, Message: "hello"}))
	must(v.Export(Project))
	if place := must(v.Place()); place.Project != "" || place.Key == "" {
		t.Errorf("place: %+v", place)
	}
	if entries := must(os.ReadDir(v.home())); len(entries) != 0 || v.store.Generation() != 0 {
		t.Errorf("reading left %v", entries)
	}
}

func TestAWarmReadOpensNothing(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	contents(v)
	check(os.RemoveAll(v.files("store-*")[0]))
	if got := contents(v.store.View(v.dir, Audience{})); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestBadRecordsAreRefused(t *testing.T) {
	v := fresh(t)
	for _, c := range []struct {
		Draft
		code event.Code
		want string
	}{
		{Draft{Content: " \n"}, event.CodeUsage, "needs some text"},
		{Draft{Content: "x", Kind: "rumour"}, event.CodeUsage, "preference, decision, fact, lesson"},
		{Draft{Content: "\x1b[2J"}, event.CodeUsage, "control characters"},
		{Draft{Content: "caf\xe9"}, event.CodeUsage, "UTF-8"},
		{Draft{Content: "x", Key: strings.Repeat("k", MaxKey+1)}, event.CodeUsage, "a key is at most"},
		{Draft{Content: "x", Agent: strings.Repeat("a", MaxKey+1)}, event.CodeUsage, "name is at most"},
		{Draft{Content: "x", Scope: Global, Agent: "reviewer"}, event.CodeUsage, "cannot be global"},
		{Draft{Content: strings.Repeat("x", MaxContent+1)}, event.CodeTooLarge, "64 KiB"},
	} {
		_, err := v.Add(c.Draft)
		wantError(t, err, c.code, c.want)
	}
	if v.store.Generation() != 0 {
		t.Error("a refused write made a store")
	}
	must(v.Add(Draft{Content: "first"}))
	largest := must(v.Add(Draft{Content: strings.Repeat("x", MaxContent)}))
	if got := contents(v.elsewhere()); got[1] != largest.Content {
		t.Error("the largest record did not come back whole")
	}
}

func TestDamageIsReportedAndLeftAlone(t *testing.T) {
	flip := func(data []byte) []byte { data[len(data)/3] ^= 1; return data }
	for name, c := range map[string]struct {
		file   string
		damage func([]byte) []byte
		want   string
	}{
		"flipped bit":    {"store-*/*.sst", flip, "fails its checksum"},
		"cut table":      {"store-*/*.sst", func(data []byte) []byte { return data[:len(data)/2] }, "fails its checksum"},
		"empty table":    {"store-*/*.sst", func([]byte) []byte { return nil }, "fails its checksum"},
		"cut manifest":   {"store-*/MANIFEST", func(data []byte) []byte { return data[:16] }, "lists no table"},
		"bad generation": {"generation", func([]byte) []byte { return []byte("radian-memory 1 ..\n") }, "names no database"},
		"newer format":   {"generation", func([]byte) []byte { return []byte("radian-memory 3 who knows\n") }, "newer version"},
	} {
		t.Run(name, func(t *testing.T) {
			v := fresh(t)
			must(v.Import("", strings.Repeat("## fact\nsome text\n", 500), ""))
			path := v.files(c.file)[0]
			whole := must(os.ReadFile(path))
			check(os.WriteFile(path, c.damage(slices.Clone(whole)), 0o600))

			_, err := v.elsewhere().List(Filter{})
			wantError(t, err, event.CodeDamaged, c.want)
			_, err = v.elsewhere().Add(Draft{Content: "more"})
			wantError(t, err, event.CodeDamaged, c.want)
			_, _, err = v.elsewhere().Purge("")
			wantError(t, err, event.CodeDamaged, c.want)

			check(os.WriteFile(path, whole, 0o600))
			if got := len(contents(v.elsewhere())); got != 500 {
				t.Errorf("%d records once the file is put back", got)
			}
		})
	}
}

func TestAStoreThatBadgerRefusesNamesTheWayOut(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	check(os.Truncate(v.files("store-*/KEYREGISTRY")[0], 0))
	_, err := v.List(Filter{})
	wantError(t, err, event.CodeFailed, "restore that folder from a backup")
}

func TestALostGenerationFileLosesNoRecord(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	check(os.Remove(v.files("generation")[0]))
	must(v.Add(Draft{Content: "two"}))
	check(os.Remove(v.files("generation")[0]))
	if got := contents(v); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnUpgradeStartsAfreshAfterAKilledOne(t *testing.T) {
	v := fresh(t)
	check(os.CopyFS(string(v.store.dir), os.DirFS("../testdata/formats/memory-1/memory")))
	check(store.Write(filepath.Join(string(v.store.dir), "building", "00001.mem"), nil))
	if got := contents(v); len(got) == 0 {
		t.Error("the global records are gone")
	}
}

func TestReadersTogetherGetPastWhatAKilledWriterLeft(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	for range 10 {
		for _, name := range []string{"LOCK", "900001.sst", "900002.sst", "900003.sst", "900004.sst", "900005.sst", "900006.sst"} {
			check(os.WriteFile(filepath.Join(v.files("store-*")[0], name), nil, 0o600))
		}
		var readers errgroup.Group
		for range 8 {
			readers.Go(v.elsewhere().store.Check)
		}
		if err := readers.Wait(); err != nil || v.files("store-*/LOCK") != nil {
			t.Fatalf("the store was not mended: %v", err)
		}
	}
}

func TestARunningProcessNoticesAReplacedStore(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "old"}))
	contents(v)
	check(os.RemoveAll(string(v.store.dir)))
	must(v.elsewhere().Add(Draft{Content: "new"}))
	if got := contents(v); !slices.Equal(got, []string{"new"}) {
		t.Errorf("got %v", got)
	}
}

func TestSingleWritesLeaveLittleToOpen(t *testing.T) {
	v := fresh(t)
	const writes = 200
	for i := range writes {
		must(v.Add(Draft{Content: fmt.Sprint(i), Scope: []Scope{Project, Global}[i%2]}))
		files, manifest := v.files("store-*/*"), must(os.Stat(v.files("store-*/MANIFEST")[0])).Size()
		if len(files) > 7 || manifest > 5<<10 {
			t.Fatalf("after %d writes the manifest has %d bytes, and the files are %v", i, manifest, files)
		}
		contents(v)
	}
	if warm, cold := contents(v), contents(v.elsewhere()); len(warm) != writes || !slices.Equal(warm, cold) {
		t.Errorf("a running process sees %v, and a new one %v", warm, cold)
	}
}

func TestMentionsFindsTextInJournalsAndAcrossSeams(t *testing.T) {
	root, text := t.TempDir(), "say \"hi\"\nto Ann"
	for name, data := range map[string]string{
		"a-plain":  strings.Repeat(".", 1<<20+40) + text + "...",
		"b-json":   `{"text":"say \"hi\"\nto Ann"}`,
		"c-nested": `{"input":"{\"text\":\"say \\\"hi\\\"\\nto Ann\"}"}`,
		"d-other":  "say hi to Bob",
	} {
		check(os.WriteFile(filepath.Join(root, name), []byte(data), 0o600))
	}
	for _, others := range []int{1, 100} {
		texts := append(slices.Repeat([]string{"unsaid"}, others), text)
		if got := must(Mentions(root, texts)); len(got) != 3 || filepath.Base(got[2]) != "c-nested" {
			t.Errorf("with %d other texts, got %v", others, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add((&Record{ID: "m_a", Content: "text", Revision: 2, Verified: true}).encode())
	f.Fuzz(func(t *testing.T, data string) {
		var first, second Record
		if first.decode(data) && (!second.decode(first.encode()) || first != second) {
			t.Errorf("%+v came back as %+v", first, second)
		}
	})
}

func FuzzRunOfPostings(f *testing.F) {
	f.Add(uint32(7), "\x00\x01\x05\x82\x01\x02\x09")
	f.Fuzz(func(t *testing.T, seq uint32, data string) {
		first, _ := decodeRun(nil, seq, data)
		if second, ok := decodeRun(nil, seq, encodeRun(seq, first)); !ok || !slices.Equal(first, second) {
			t.Errorf("%v came back as %v", first, second)
		}
	})
}
