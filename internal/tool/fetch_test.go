package tool

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/secret"
)

func prepareFetch(t *testing.T, store, address string) (*Action, error) {
	env := &Env{Store: store, Mask: func() secret.Mask { return secret.Mask{} }}
	return Fetch(env).Prepare(t.Context(), &Call{Name: "fetch", Input: fmt.Appendf(nil, `{"url":%q}`, address)})
}

func fetchText(t *testing.T, store, address string) string {
	t.Helper()
	action, err := prepareFetch(t, store, address)
	if err != nil {
		t.Fatal(err)
	}
	result, err := action.Run(t.Context())
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func TestFetchPages(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for name, page := range map[string]struct {
		status           int
		kind, body, want string
	}{
		"html": {200, "text/html", `<nav>Menu</nav><main><h1>Title</h1><script>x()</script><p>See <a href="/more">a_b</a>.</p>` +
			`<img src="data:image/png;base64,AAAA"><pre><code>if a &lt; b {}</code></pre></main><footer>Legal</footer>`,
			"# Title\n\nSee [a_b](URL/more).\n\n```\nif a < b {}\n```"},
		"table":      {200, "text/html", `<table><tr><td rowspan=2>a<td>b<tr><td>c</table>`, "| a | b |\n|---|---|\n|  | c |"},
		"vast table": {200, "text/html", `<table><tr><td colspan=99999 rowspan=99999>a</table>`, "error: URL has over 2 million table cells, or nesting over 24 deep; download it with shell"},
		"latin-1":    {200, "text/html; charset=iso-8859-1", "<p>caf\xe9", "café"},
		"late utf-8": {200, "text/html", padding + "<p>café", "café"},
		"json":       {200, "application/json", "\uFEFF" + `{"a":"<b>"}`, `{"a":"<b>"}`},
		"no bitmap":  {200, "text/markdown", "BM25 ranks pages.", "BM25 ranks pages."},
		"script":     {200, "text/html", `<main></main><script>draw()</script>`, "The page has no text. It may need JavaScript, which fetch does not run."},
		"binary":     {200, "image/png", "\x89PNG\r\n\x1a\n\x00", "error: URL is not text but image/png, of 9 bytes"},
		"missing":    {404, "text/html", "<h1>Gone</h1>", "error: URL answered 404 Not Found\n# Gone"},
		"huge":       {200, "text/plain", strings.Repeat("x", maxFetchedBytes+1), "error: URL is larger than the limit of 10 MiB; download it with shell"},
	} {
		t.Run(name, func(t *testing.T) {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", page.kind)
				w.WriteHeader(page.status)
				fmt.Fprint(w, page.body)
			}))
			defer site.Close()
			if got := strings.ReplaceAll(fetchText(t, t.TempDir(), site.URL), site.URL, "URL"); got != page.want {
				t.Errorf("got %q, want %q", got, page.want)
			}
		})
	}
}

func TestFetchBoundsALongPageAndSavesIt(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for i := range 20_000 {
			fmt.Fprintf(w, "<p>paragraph %d</p>", i)
		}
	}))
	defer site.Close()
	store := t.TempDir()
	text := fetchText(t, store, site.URL)
	saved, _ := filepath.Glob(filepath.Join(store, "output", "*"))
	if len(text) > 32<<10 || len(saved) != 1 || !strings.Contains(text, saved[0]) {
		t.Fatalf("got %d bytes, and saved %v", len(text), saved)
	}
	if whole, _ := os.ReadFile(saved[0]); !strings.Contains(string(whole), "\nparagraph 10000\n") {
		t.Error("the saved page lacks its middle")
	}
}

func TestFetchFollowsRedirectsOnlyOnItsHost(t *testing.T) {
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer other.Close()
	routes := http.NewServeMux()
	routes.Handle("/near", http.RedirectHandler("/page", http.StatusFound))
	routes.Handle("/far", http.RedirectHandler(other.URL+"/x", http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "arrived") })
	site := httptest.NewServer(routes)
	defer site.Close()
	for path, want := range map[string]string{"/near": "arrived", "/far": "redirects to " + other.URL + "/x", "/loop": "more than 10 redirects"} {
		if got := fetchText(t, t.TempDir(), site.URL+path); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if visits.Load() > 0 {
		t.Error("the other host was contacted")
	}
}

// Preparing a call connects to nothing.
func TestFetchNamesTheHostToApprove(t *testing.T) {
	for address, want := range map[string]string{
		"https://Docs.Example:443/a": "docs.example", "http://docs.example:8080": "docs.example:8080",
		"https://docs.example@other.example/": "other.example", "file:///notes.txt": "", "docs.example": "", "https://": "",
	} {
		got := ""
		if action, err := prepareFetch(t, "", address); err == nil {
			got = action.Effect.Host
		} else if want != "" {
			t.Error(err)
		}
		if got != want {
			t.Errorf("%s: host %q, want %q", address, got, want)
		}
	}
}

func FuzzFetchedPage(f *testing.F) {
	f.Add(`<main><table><tr><td colspan=3>a<tr><td rowspan=2><ul><li><a href="x y">b</table>`)
	f.Fuzz(func(t *testing.T, page string) {
		text, err := pageText([]byte(page), "text/html", &url.URL{Scheme: "https", Host: "docs.example"})
		if err == nil && text == "" {
			t.Error("neither text nor an error")
		}
	})
}
