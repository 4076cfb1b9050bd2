package memory

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A document is an export in a file of ours, for a person to edit in place.
// All of them lie in one folder, which a purge empties.
func (s *Store) documents() string { return filepath.Join(string(s.dir), "manage") }

func (v *View) document(scope Scope) string {
	name := string(Global)
	if scope != Global {
		name = fmt.Sprintf("project-%.8x", sha256.Sum256([]byte(v.dir)))
	}
	return filepath.Join(v.store.documents(), name+".md")
}

// WriteDocument exports a scope to its document and returns the path.
func (v *View) WriteDocument(scope Scope) (string, error) {
	text, err := v.Export(scope)
	if err != nil {
		return "", err
	}
	return v.document(scope), store.Write(v.document(scope), []byte(text))
}

// DocumentScope is the scope whose document is at path, or else empty.
func (v *View) DocumentScope(path string) Scope {
	for _, scope := range []Scope{Project, Global} {
		if ours := v.document(scope); filepath.Base(path) == filepath.Base(ours) && sameFile(path, ours) {
			return scope
		}
	}
	return ""
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// Refresh gives the text that was imported the ids and revisions that its
// records have now, so that it can be edited and imported again. Only headings change.
func (done Imported) Refresh(text string) string {
	lines := strings.SplitAfter(text, "\n")
	for line, heading := range done.headings {
		if line <= len(lines) {
			old := lines[line-1]
			lines[line-1] = heading + old[len(strings.TrimRight(old, "\r\n")):]
		}
	}
	return strings.Join(lines, "")
}
