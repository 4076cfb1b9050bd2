package tool

import (
	"os"
	"path/filepath"
)

// A fork's history names output files in its ancestors' directories. It keeps a
// link to each in output/<ancestor>/, which outlasts the ancestor.

// InheritOutput gives a fork its parent's saved output. It takes the sessions'
// directories.
func InheritOutput(parent, fork string) error {
	from, to := outputDir(parent), outputDir(fork)
	if err := linkFiles(from, filepath.Join(to, filepath.Base(parent))); err != nil {
		return err
	}
	for _, ancestor := range ancestors(parent) {
		if err := linkFiles(filepath.Join(from, ancestor), filepath.Join(to, ancestor)); err != nil {
			return err
		}
	}
	return nil
}

func linkFiles(from, to string) error {
	entries, _ := os.ReadDir(from) // most sessions have saved nothing
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		if err := os.MkdirAll(to, 0o700); err != nil {
			return err
		}
		// Without links, the file is still read in place for as long as it is there.
		_ = os.Link(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()))
	}
	return nil
}

// ancestors names the sessions whose output a session has inherited.
func ancestors(store string) (ids []string) {
	entries, _ := os.ReadDir(outputDir(store))
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// outputDirs lists the directories of the output that a session's history names.
func outputDirs(store string) []string {
	dirs := []string{outputDir(store)}
	for _, ancestor := range ancestors(store) {
		dirs = append(dirs, outputDir(filepath.Join(filepath.Dir(store), ancestor)))
	}
	return dirs
}

// inherited is the session's own link to an ancestor's output file, and for any
// other path that path.
func inherited(store, path string) string {
	owner := filepath.Dir(filepath.Dir(path))
	if filepath.Dir(path) != outputDir(owner) || filepath.Dir(owner) != filepath.Dir(store) {
		return path
	}
	if link := filepath.Join(outputDir(store), filepath.Base(owner), filepath.Base(path)); exists(link) {
		return link
	}
	return path
}
