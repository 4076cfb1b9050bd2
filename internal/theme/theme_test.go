package theme

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func themes(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, dir, name string) event.Theme {
	t.Helper()
	theme, err := Load(dir, name)
	if err != nil {
		t.Fatal(err)
	}
	return theme
}

// luminance is WCAG's relative luminance.
func luminance(colour string) (sum float64) {
	for i, weight := range []float64{0.2126, 0.7152, 0.0722} {
		channel, _ := strconv.ParseUint(colour[1+2*i:3+2*i], 16, 8)
		sum += weight * math.Pow((float64(channel)/255+0.055)/1.055, 2.4)
	}
	return sum
}

func TestDarkAndLightStyleEveryRoleLegibly(t *testing.T) {
	for _, name := range []string{"dark", "light"} {
		roles := load(t, "", name).Roles
		for _, role := range roleNames {
			ground := roles[role].Background
			if ground == "" {
				ground = roles["background"].Background
			}
			a, b := luminance(roles[role].Foreground)+0.05, luminance(ground)+0.05
			if contrast := max(a, b) / min(a, b); contrast < 4.5 {
				t.Errorf("%s.%s has a contrast of %.1f", name, role, contrast)
			}
		}
	}
}

func TestMonoHasNoColourAndEditorNoRoles(t *testing.T) {
	mono := load(t, "", "mono")
	for role, style := range mono.Roles {
		if style.Foreground+style.Background != "" {
			t.Errorf("mono colours %s", role)
		}
	}
	if !mono.Roles["user"].Bold {
		t.Error("mono does not set the user's text apart")
	}
	if editor := load(t, "", Editor); editor.Name != "" || len(editor.Roles) != 0 {
		t.Errorf("got %+v", editor)
	}
}

func TestEveryFormOfAFileGivesTheSameTheme(t *testing.T) {
	want := event.Theme{Name: "sea", Roles: map[string]event.Style{
		"user": {Foreground: "#00aaff", Bold: true}, "error": {Foreground: "#ff0000"}, "background": {Background: "#001122"},
	}}
	for form, file := range map[string][2]string{
		"toml":      {"sea.toml", "error = '#ff0000'\nbackground = '#001122'\n[user]\nfg = '#00aaff'\nbold = true\n"},
		"json":      {"sea.json", `{"version": 1, "error": "#f00", "background": "#012", "user": {"fg": "#0af", "bold": true}}`},
		"bom, crlf": {"sea.toml", "\ufeff# Sea\r\n\r\nversion = 1\r\nerror = '#f00'\r\nbackground.bg = '#012'\r\nuser = {fg = '#0af', bold = true}"},
		"capitals":  {"Sea.JSON", "\ufeff" + `{"Error": " #F00 ", "BACKGROUND": "#012", "User": {"FG": "#0AF", "Bold": true}}`},
	} {
		if got := load(t, themes(t, map[string]string{file[0]: file[1]}), "SEA"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", form, got)
		}
	}
}

func TestFilesOverlap(t *testing.T) {
	dir := themes(t, map[string]string{
		"sea.json": `{"user": "#111"}`, "sea.toml": `user = "#222"`, "notes.txt": "", ".#sea.toml": "",
		"dark.toml": "extends = 'dark'\nuser = '#333'",
	})
	if got := load(t, dir, "sea").Roles["user"].Foreground; got != "#222222" {
		t.Errorf("the TOML file should win; got %s", got)
	}
	want := load(t, "", "dark")
	want.Roles["user"] = event.Style{Foreground: "#333333", Bold: true}
	if got := load(t, dir, "dark"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := Names(dir); !slices.Equal(got, []string{"dark", "light", "mono", "editor", "sea"}) {
		t.Errorf("got %v", got)
	}
}

func TestANameIsNotAPath(t *testing.T) {
	dir := themes(t, map[string]string{"outside.toml": ""})
	_, err := Load(filepath.Join(dir, "themes"), "../outside")
	if event.CodeOf(err) != event.CodeNotFound || !strings.Contains(err.Error(), "dark, light, mono") {
		t.Errorf("got %v", err)
	}
}

func TestABadFileIsNamedWithItsFault(t *testing.T) {
	for _, bad := range [][3]string{
		{"a.toml", "user = '#fff'\ntool = #fff", "a.toml:2: "},
		{"a.json", "{\n\n\"user\" 1}", "a.json:3: "},
		{"a.json", "[]", "one JSON object"},
		{"a.toml", "usr = '#fff'", `"usr" is not a role; the roles are user,`},
		{"a.toml", "user = 'red;}'", `user.fg: "red;}" is not a colour`},
		{"a.toml", "user.bold = 'yes'", `user.bold: "yes" is not true or false`},
		{"a.toml", "user.blink = true", "user.blink: a role takes fg, bg"},
		{"a.toml", "extends = 'a'", `extends is "a", not one of dark`},
		{"a.toml", "version = 2\nfuture = 1", "newer version"},
	} {
		_, err := Load(themes(t, map[string]string{bad[0]: bad[1]}), "a")
		if err == nil || !strings.Contains(err.Error(), bad[2]) || !strings.Contains(err.Error(), bad[0]) {
			t.Errorf("%q: got %v", bad[1], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a.toml", "extends = 'dark'\nuser = {fg = '#abc', bold = true}")
	f.Add("a.json", `{"background": "#AABBCC", "version": 1}`)
	valid := regexp.MustCompile(`^(#[0-9a-f]{6})?$`)
	f.Fuzz(func(t *testing.T, path, text string) {
		roles, _ := parse(path, []byte(text))
		for role, style := range roles {
			if !slices.Contains(roleNames, role) || !valid.MatchString(style.Foreground) || !valid.MatchString(style.Background) {
				t.Errorf("let %s = %+v through", role, style)
			}
		}
	})
}
