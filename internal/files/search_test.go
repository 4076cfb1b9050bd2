package files

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

// plant makes a tree of files in a scratch home, and returns its root.
func plant(t *testing.T, tree map[string]string) string {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range tree {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func found(t *testing.T, fs *FS, tree Tree) []string {
	t.Helper()
	paths, _, err := fs.Find(t.Context(), tree, 1000)
	if err != nil {
		t.Fatal(err)
	}
	for i, path := range paths {
		paths[i] = Short(tree.Root, path)
	}
	return paths
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	tree := map[string]string{
		".gitignore":     "\uFEFF*.log\r\n# note\r\n\r\n!keep.log\r\n/top\r\nbuild/\r\ndocs/**\r\n!docs/in.md\r\na/**/deep\r\n{x,y}\r\n\\#hash\r\nspace  \r\n[0-9].txt\r\n",
		"sub/.gitignore": "!*.log\nlocal\n/only/here\n",
	}
	for name := range strings.FieldsSeq(`x.log keep.log top sub/top build/x sub/build/x src/build docs/in.md docs/out.md
		a/deep a/b/c/deep b/deep {x,y} x #hash space 1.txt 12.txt sub/x.log sub/local local sub/only/here sub/z/only/here
		.hidden/file excluded`) {
		tree[name] = ""
	}
	root := plant(t, tree)
	git := func(args ...string) []string {
		command := exec.Command("git", args...)
		command.Dir, command.Env = root, []string{"HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1"}
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	git("init", "-q")
	if err := os.WriteFile(filepath.Join(root, ".git/info/exclude"), []byte("excluded\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{".", "sub"} {
		want := git("-C", dir, "ls-files", "--others", "--exclude-standard")
		if got := found(t, New(), Tree{Root: filepath.Join(root, dir)}); !slices.Equal(got, want) {
			t.Errorf("in %s\n got %q\nwant %q", dir, got, want)
		}
	}
}

func FuzzIgnoreRules(f *testing.F) {
	f.Add("!a/**/[b-\n\\ \n/", "a/b")
	f.Fuzz(func(t *testing.T, text, name string) {
		all := &rules{dir: "/r", list: parseRules(text + "\n*\n")}
		if name != "" && !strings.Contains(name, "/") && !all.ignores("/r/"+name, name, false) {
			t.Fatalf("the last rule lost to %q", text)
		}
	})
}

func TestFindPicksAndHides(t *testing.T) {
	root := plant(t, map[string]string{"a.go": "", "b.md": "", "src/c.go": "", "src/x/d.go": "", "private/e.go": "", ".ignore": "b.md"})
	if err := os.Symlink(filepath.Join(root, "src"), filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	hidden := func(path string) bool { return filepath.Base(path) == "private" }
	for glob, want := range map[string]string{
		"*.go":        "a.go src/c.go src/x/d.go",
		"./*.go":      "a.go",
		"src/**/*.go": "src/c.go src/x/d.go",
		"**/{c,d}.go": "src/c.go src/x/d.go",
		"!*.go":       ".ignore link",
	} {
		if got := strings.Join(found(t, New(), Tree{Root: root, Glob: glob, Hidden: hidden}), " "); got != want {
			t.Errorf("%s found %q, want %q", glob, got, want)
		}
	}
}

func search(t *testing.T, fs *FS, root, expression string, limit int) (string, int) {
	t.Helper()
	pattern, err := Compile(expression)
	if err != nil {
		t.Fatal(err)
	}
	matches, total, err := fs.Search(t.Context(), Tree{Root: root}, pattern, limit)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range matches {
		lines = append(lines, fmt.Sprintf("%s:%d:%s", Short(root, m.Path), m.Line, m.Text))
	}
	return strings.Join(lines, "|"), total
}

func TestSearchReadsFilesAsPeopleSaveThem(t *testing.T) {
	outside := plant(t, map[string]string{"secret": "hit\n"})
	root := plant(t, map[string]string{
		"bom": "\uFEFFhit\n", "crlf": "no\r\nhit\r\n", "latin1": "caf\xE9\nhit", "binary": "\x00\nhit\n",
		"utf16": "\xFF\xFEh\x00i\x00t\x00\r\x00\n\x00", "open": "hit\n",
	})
	if err := os.Symlink(filepath.Join(outside, "secret"), filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	fs := New()
	fs.Open(Document{Name: "1"}, filepath.Join(root, "open"), "typed\n\nhit\n")
	fs.Open(Document{Name: "2"}, filepath.Join(root, "new"), "hit\n")
	const want = "bom:1:hit|crlf:2:hit|latin1:2:hit|new:1:hit|open:3:hit|utf16:1:hit"
	if got, _ := search(t, fs, root, "^hit$", 10); got != want {
		t.Fatalf("got %q", got)
	}
}

func TestSearchKeepsTheFirstMatches(t *testing.T) {
	tree := map[string]string{}
	for i := range 50 {
		tree[fmt.Sprintf("%02d/f", i)] = "x\nx\n"
	}
	if got, total := search(t, New(), plant(t, tree), "x", 3); got != "00/f:1:x|00/f:2:x|01/f:1:x" || total != 100 {
		t.Fatalf("got %q of %d", got, total)
	}
}

func TestSearchStreamsALargeFile(t *testing.T) {
	const line = "some words that fill a line of a log\n"
	lines := MaxFile/len(line) + 1
	root := plant(t, map[string]string{"log": strings.Repeat(line, lines) + strings.Repeat("x", 5000) + "needle"})
	want := fmt.Sprintf("log:%d:…%sneedle", lines+1, strings.Repeat("x", excerpt/4))
	if got, _ := search(t, New(), root, "needle", 3); got != want {
		t.Fatalf("got %q", got)
	}
}

func checkPattern(t interface{ Fatalf(string, ...any) }, expression, text string) {
	pattern, err := Compile(expression)
	if err != nil {
		return
	}
	var got, want []int
	for i, line := range Lines(text) {
		if regexp.MustCompile(expression).MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, i)
		}
	}
	pattern.each([]byte(text), new([]byte), func(index int, _ []byte) { got = append(got, index) })
	if !slices.Equal(got, want) {
		t.Fatalf("%q in %q matched lines %v, want %v", expression, text, got, want)
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	joined := func(most int, pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), func(p []string) string { return strings.Join(p, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		expression := joined(6, "a", "ab", "B", "k", "é", "(?i)", "|", "*", "+", "?", "^", "$", ".", "(a|b)", `\b`, `\n`, "[Aa]").Draw(t, "expression")
		checkPattern(t, expression, joined(200, "a", "b", "A", "B", "K", "\u212A", "é", "É", " ", "\n", "\r\n", "\xE9").Draw(t, "text"))
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("(?i)fo+|bar$", "FOO\r\nbar\n")
	f.Fuzz(func(t *testing.T, expression, text string) { checkPattern(t, expression, text) })
}

func TestMount(t *testing.T) {
	fs := New()
	fs.Mount("radian:docs/", fstest.MapFS{"a.md": {Data: []byte("one\ntwo\n")}, "sub/b.md": {Data: []byte("two\n")}})
	for root, want := range map[string]string{"radian:docs/": "a.md:2:two|sub/b.md:1:two", "radian:docs/sub": "b.md:1:two", "radian:docs/a.md": ".:2:two"} {
		if got, _ := search(t, fs, root, "two", 5); got != want {
			t.Errorf("%s gave %q", root, got)
		}
	}
	if err := fs.Write(t.Context(), File{Path: "radian:docs/a.md"}, "x"); err == nil {
		t.Error("a mount was written to")
	}
}

func TestComplete(t *testing.T) {
	root := plant(t, map[string]string{".gitignore": "out/", "out/main.o": "", "Makefile": "", "cmd/main.go": "", "cmd/domain.go": "", "mainly/x": ""})
	for typed, want := range map[string]string{
		"":        ".gitignore Makefile cmd/ mainly/",
		"cmd/":    "cmd/domain.go cmd/main.go",
		"main":    "mainly/ cmd/main.go cmd/domain.go mainly/x",
		"MAKE":    "Makefile",
		"nothing": "",
	} {
		if got := strings.Join(New().Complete(t.Context(), root, typed, 10), " "); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}

func TestResolveFollowsADanglingLink(t *testing.T) {
	root := plant(t, nil)
	for link, target := range map[string]string{"link": "../elsewhere/new", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := Resolve(root, "link/file"); err != nil || got != filepath.Join(filepath.Dir(root), "elsewhere/new/file") {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Resolve(root, "loop"); err == nil {
		t.Error("a loop resolved")
	}
}

func TestAnIgnoredRootIsSearched(t *testing.T) {
	root := plant(t, map[string]string{".gitignore": "*", "project/a": "", "project/.gitignore": "b", "project/b": ""})
	if got := found(t, New(), Tree{Root: filepath.Join(root, "project")}); !slices.Equal(got, []string{".gitignore", "a"}) {
		t.Fatalf("found %q", got)
	}
}

func TestLowerASCIITouchesCapitalsAlone(t *testing.T) {
	text := make([]byte, 256+'B')
	for i := range text {
		text[i] = byte(i)
	}
	for i, b := range LowerASCII(nil, text) {
		if want := text[i]; 'A' <= want && want <= 'Z' && b != want+32 || (want < 'A' || want > 'Z') && b != want {
			t.Errorf("%#x became %#x", want, b)
		}
	}
}
