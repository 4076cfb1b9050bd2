package tool

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/files/editortest"
	"github.com/radian-lsp/radian-lsp/internal/secret"
)

const fileKey = "sk-0123456789abcdefghijklmnop"

// A fileDesk is a folder and the file tools of a session in it.
type fileDesk struct {
	testing.TB
	*Files
	reader string
}

type fileReader struct {
	Session
	id string
}

func (r fileReader) ID() string { return r.id }

func newFileDesk(t testing.TB, namesAndTexts ...string) *fileDesk {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := &Env{Dir: dir, Store: t.TempDir(), Changed: func() {}, Mask: func() secret.Mask { return secret.NewMask(fileKey) }}
	d := &fileDesk{TB: t, Files: NewFiles(env, files.New())}
	for i := 0; i < len(namesAndTexts); i += 2 {
		d.put(namesAndTexts[i], namesAndTexts[i+1])
	}
	return d
}

func (d *fileDesk) path(name string) string { return filepath.Join(d.env.Dir, name) }

func (d *fileDesk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *fileDesk) put(name, text string) {
	d.check(os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	d.check(os.WriteFile(d.path(name), []byte(text), 0o644))
}

func (d *fileDesk) holds(name, want string) {
	d.Helper()
	if got, err := os.ReadFile(d.path(name)); err != nil || string(got) != want {
		d.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (d *fileDesk) prepare(name string, keysAndValues ...any) (*Action, error) {
	input := map[string]any{}
	for i := 0; i < len(keysAndValues); i += 2 {
		input[keysAndValues[i].(string)] = keysAndValues[i+1]
	}
	data, err := json.Marshal(input)
	d.check(err)
	for _, tool := range d.Tools() {
		if tool.Name == name {
			return tool.Prepare(d.Context(), &Call{Name: name, Input: data, Turn: "t", Session: fileReader{id: d.reader}})
		}
	}
	return nil, errors.New("no such tool")
}

// finish runs an action, and gives a failure as text that starts with "error: ".
func (d *fileDesk) finish(action *Action, err error) string {
	var result Result
	if err == nil {
		result, err = action.Run(d.Context())
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (d *fileDesk) call(name string, keysAndValues ...any) string {
	return d.finish(d.prepare(name, keysAndValues...))
}

func (d *fileDesk) says(got, part string) {
	d.Helper()
	if !strings.Contains(got, part) {
		d.Fatalf("got %.500q, want %q in it", got, part)
	}
}

func (d *fileDesk) is(got, want string) {
	d.Helper()
	if got != want {
		d.Fatalf("got %.500q, want %q", got, want)
	}
}

func TestFileSchemasFitTheirBudget(t *testing.T) {
	size := 0
	for _, tool := range newFileDesk(t).Tools() {
		if !tool.Schema.IsValid() {
			t.Errorf("the schema of %s is not JSON", tool.Name)
		}
		size += len(fmt.Sprintf(`{"type":"function","function":{"name":%q,"description":%q,"parameters":%s}},`, tool.Name, tool.Description, tool.Schema))
	}
	if size > 2300 {
		t.Errorf("%d bytes", size)
	}
}

func TestReadLines(t *testing.T) {
	d := newFileDesk(t, "f", "a\r\nb\r\nc", "empty", "", "dir/x", "", "dir/sub/y", "", "long", strings.Repeat("0123456789\n", 5000))
	d.is(d.call("read", "path", "f"), "1\ta\n2\tb\n3\tc")
	d.is(d.call("read", "path", "f", "offset", 2, "limit", 1), "2\tb\n[the file has 3 lines; to go on, read from offset 3]")
	d.is(d.call("read", "path", "empty"), "[the file is empty]")
	d.is(d.call("read", "path", "dir"), "sub/\nx")
	d.says(d.call("read", "path", "f", "offset", 9), "error: line 9 is past the end: the file has 3 lines")
	d.says(d.call("read", "path", "f", "offset", "two"), "error: invalid arguments for read")
	d.says(d.call("read"), "path is required")
	d.is(d.call("read", "path", "nope"), "error: nope does not exist")
	page := d.call("read", "path", "long")
	d.says(page, "the file has 5000 lines; to go on")
	d.is(shorten(d.env, page), page)
}

// E02, E04
func TestReadHidesTheEncoding(t *testing.T) {
	d := newFileDesk(t, "bom", "\uFEFFhé\n", "le", "\xFF\xFEh\x00\xE9\x00\n\x00", "be", "\xFE\xFF\x00h\x00\xE9\x00\n")
	for _, name := range []string{"bom", "le", "be"} {
		d.is(d.call("read", "path", name), "1\thé")
	}
}

// E05
func TestReadBinary(t *testing.T) {
	var picture bytes.Buffer
	d := newFileDesk(t, "broken.png", "\x89PNG\r\n\x1a\nnot an image", "data", "a\x00b")
	d.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))))
	d.put("real.png", picture.String())
	d.is(d.call("read", "path", "broken.png"), "broken.png is a binary file of 20 bytes.")
	d.put("half.png", picture.String()[:40])
	d.says(d.call("read", "path", "half.png"), "a png image of 3×2, which cannot be shown")
	d.put("huge.png", picture.String()+strings.Repeat("\x00", files.MaxFile))
	d.says(d.call("read", "path", "huge.png"), "scale it to at most 3750 KiB")
	d.is(d.call("read", "path", "data"), "data is a binary file of 3 bytes.")
	d.says(d.call("edit", "path", "data", "old_string", "a", "new_string", "c"), "is a binary file of 3 bytes")
	result, err := d.Reference(t.Context(), fileReader{}, "real.png", 0, 0)
	if err != nil || len(result.Images) != 1 || result.Images[0].MIME != "image/png" || !bytes.Equal(result.Images[0].Data, picture.Bytes()) {
		t.Fatalf("%+v, %v", result, err)
	}
}

// E06
func TestReadAGigabyteLine(t *testing.T) {
	d := newFileDesk(t, "huge", strings.Repeat("x", 16<<10))
	d.check(os.Truncate(d.path("huge"), 1<<30))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := d.call("read", "path", "huge")
	runtime.ReadMemStats(&after)
	d.is(got, "1\t"+strings.Repeat("x", maxLine)+"… [cut: the line has 1073741824 bytes]")
	if used := after.TotalAlloc - before.TotalAlloc; used > 64<<20 {
		t.Fatalf("allocated %d bytes", used)
	}
	d.says(d.call("edit", "path", "huge", "old_string", "x", "new_string", "y"), "over the limit of 32 MiB")
}

func TestACutNeverShowsHalfAKey(t *testing.T) {
	d := newFileDesk(t, "f", strings.Repeat("x", maxLine-20)+fileKey+"\nhit"+strings.Repeat("y", 220)+fileKey+"\n")
	for _, got := range []string{d.call("read", "path", "f", "limit", 1), d.call("grep", "pattern", "hit")} {
		if d.says(got, "[radian:"); strings.Contains(got, fileKey[:8]) {
			t.Fatalf("got %q", got)
		}
	}
}

// L05
func TestToolsSeeUnsavedText(t *testing.T) {
	d := newFileDesk(t, "f", "saved\n")
	editortest.Open(d.fs, d.path("f"), "saved\n").Type(editortest.Insert(1, 0, "typed\nmore\n"))
	d.is(d.call("read", "path", "f"), "1\tsaved\n2\ttyped\n3\tmore")
	d.is(d.call("grep", "pattern", "typed"), "f:2:typed")
	result, err := d.Reference(t.Context(), fileReader{}, "f", 2, 3)
	d.check(err)
	d.is(result.Text, "2\ttyped\n3\tmore")
	if _, err := d.Reference(t.Context(), fileReader{}, "nope", 0, 0); !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
}

func TestGrepAndFind(t *testing.T) {
	d := newFileDesk(t, "a.go", "Hello\n", "src/b.go", "x\nhello\n", "src/c.md", "hello\n", "many", strings.Repeat("z\n", 300))
	d.is(d.call("grep", "pattern", "(?i)hello", "glob", "*.go"), "a.go:1:Hello\nsrc/b.go:2:hello")
	d.is(d.call("grep", "pattern", "hello", "path", "src/c.md"), "src/c.md:1:hello")
	d.is(d.call("grep", "pattern", "absent"), "No matches.")
	d.says(d.call("grep", "pattern", "z"), "many:200:z\n[200 of 300 matches;")
	d.says(d.call("grep", "pattern", "f("), "error: invalid pattern for grep")
	d.is(d.call("grep", "pattern", "x", "path", "nope"), "error: nope does not exist")
	d.is(d.call("find", "pattern", "*.go"), "a.go\nsrc/b.go")
	d.is(d.call("find", "pattern", d.path("src/*.md")), "src/c.md")
	d.says(d.call("find", "pattern", "[a"), "is not a valid glob")
}

func TestALinkMadeWhileAQuestionIsOpenIsNotFollowed(t *testing.T) {
	for _, call := range [][]any{{"read"}, {"write", "content", "x"}, {"grep", "pattern", "s"}} {
		d, outside := newFileDesk(t, "dir/f", "ours"), newFileDesk(t, "f", "secret")
		action, err := d.prepare(call[0].(string), append(call[1:], "path", "dir/f")...)
		d.check(os.RemoveAll(d.path("dir")))
		d.check(os.Symlink(outside.env.Dir, d.path("dir")))
		d.says(d.finish(action, err), "error: dir/f was moved or linked elsewhere")
		outside.holds("f", "secret")
	}
}

func BenchmarkRead(b *testing.B) {
	d := newFileDesk(b, "f", strings.Repeat("file00 line 00 holds some plain words to read.\n", 44))
	call := &Call{Name: "read", Input: []byte(`{"path":"f"}`), Session: fileReader{}}
	for b.Loop() {
		d.says(d.finish(d.prepareRead(b.Context(), call)), "44\t")
	}
}
