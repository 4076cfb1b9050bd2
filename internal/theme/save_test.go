package theme

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func TestSaveChangesOnlyTheTheme(t *testing.T) {
	for before, want := range map[string]string{
		"":                                        "theme = \"light\"\n",
		"# mine":                                  "# mine\ntheme = \"light\"\n",
		"# a\n  theme='dark'  # why\n":            "# a\n  theme=\"light\"  # why\n",
		"\"theme\" = '''\ndark'''\n":              "\"theme\" = \"light\"\n",
		"\ufeffmodel = 'a'\r\n":                   "\ufefftheme = \"light\"\r\nmodel = 'a'\r\n",
		"# title\n\n# on x\n[x]\ntheme = 'a'\n":   "# title\n\ntheme = \"light\"\n# on x\n[x]\ntheme = 'a'\n",
		"#:schema s\na = '''\ntheme = 1\n'''\n":   "#:schema s\ntheme = \"light\"\na = '''\ntheme = 1\n'''\n",
		"# theme = 'a'\n\nb.theme = 'c'\n[[d]]\n": "# theme = 'a'\n\ntheme = \"light\"\nb.theme = 'c'\n[[d]]\n",
	} {
		path := filepath.Join(themes(t, map[string]string{"config.toml": before}), "config.toml")
		if err := Save(path, "light"); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%q became %q", before, got)
		}
	}
}

func TestSaveLeavesABrokenFileAlone(t *testing.T) {
	for _, before := range []string{"model = ", "[theme]\nname = 'a'", "theme.name = 'a'", "# caf\xe9"} {
		path := filepath.Join(themes(t, map[string]string{"config.toml": before}), "config.toml")
		err := Save(path, "light")
		if got, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "config.toml") || string(got) != before {
			t.Errorf("%q became %q, with the error %v", before, got, err)
		}
	}
}

func TestSaveCreatesTheFileAndWritesThroughALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "new", "config.toml"), filepath.Join(t.TempDir(), "config.toml")
	if err := Save(target, "dark"); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := Save(link, "mono"); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(target); string(got) != "theme = \"mono\"\n" {
		t.Errorf("the link's target holds %q", got)
	}
}

func TestSaveKeepsEveryOtherValueAndComment(t *testing.T) {
	lines := []string{
		"", "# note", "#:schema x", "theme = 'old' # kept", "model = \"a#b\"", "list = [\n1, # one\n]",
		"text = '''\n[t]\n# inside\n'''", "[table] # head", "[[array]]", "  a.theme = 1",
	}
	rapid.Check(t, func(t *rapid.T) {
		chosen := rapid.SliceOfDistinct(rapid.SampledFrom(lines), rapid.ID).Draw(t, "lines")
		before := strings.Join(chosen, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		name := rapid.StringMatching(`[a-z "'\\é#\n]{1,8}`).Draw(t, "name")
		after, err := withTheme([]byte(before), name)
		if err != nil {
			t.Fatal(err)
		}
		want, got := map[string]any{}, map[string]any{}
		_ = toml.Unmarshal([]byte(before), &want)
		want["theme"] = name
		if err := toml.Unmarshal(after, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %v, %v", after, got, err)
		}
		if strings.Count(string(after), "#") != strings.Count(before+name, "#") {
			t.Fatalf("%q lost a comment", after)
		}
	})
}

func FuzzWithTheme(f *testing.F) {
	f.Add("# a\ntheme = 'x'\n[b]\nc = 1")
	f.Add("  [ 'a' . b ]")
	f.Fuzz(func(t *testing.T, before string) {
		after, err := withTheme([]byte(before), "light")
		if err == nil && toml.Unmarshal(after, &map[string]any{}) != nil {
			t.Errorf("%q became the invalid %q", before, after)
		}
	})
}
