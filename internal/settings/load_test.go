package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func write(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	const clean = "model = \"a/é\"\n[context]\nfileName = [\"A.md\"]\n[providers.a]\nprotocol = \"chat\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := Defaults()
	want.Model, want.Context.FileName, want.Providers = "a/é", Names{"A.md"}, map[string]Provider{"a": {Protocol: "chat"}}
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "UTF-16": utf16, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"title": "# Mine\n\n" + clean, "case": strings.ReplaceAll(clean, "fileName", "filename"),
		"one name": strings.ReplaceAll(clean, `["A.md"]`, `"A.md"`),
	} {
		if got, _, err := Load(Sources{User: write(t, text)}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// Whatever a folder or an editor says, it cannot choose where keys go or widen the sandbox.
func FuzzSharedSources(f *testing.F) {
	f.Add("access = 'full'\nmaxCost = 9\n[PROVIDERS.a]\nbaseUrl = 'x'", `{"Access":"full","providers":{"b":{"baseUrl":"x"}}}`)
	f.Add("model = 'a/b'", `{"context":{"fileName":"A.md"},"theme":null}`)
	f.Fuzz(func(t *testing.T, folder, editor string) {
		got, _, _ := Load(Sources{Folder: write(t, folder), Editor: editor})
		if got.Access != Workspace || got.MaxCost != 0 || len(got.Providers) > 0 {
			t.Errorf("got %+v", got)
		}
	})
}
