package memory

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Mentions lists the files under root that hold any of the texts, as they are
// or as a JSON string, or as one within another, which is how a tool call is stored.
func Mentions(root string, texts []string) (paths []string, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var pairs []string
	longest := 0
	for _, text := range texts {
		for range 3 {
			pairs, longest = append(pairs, text, ""), max(longest, len(text))
			quoted, _ := jsontext.AppendQuote(nil, text)
			if string(quoted[1:len(quoted)-1]) == text {
				break
			}
			text = string(quoted[1 : len(quoted)-1])
		}
	}
	// A Replacer is the standard library's way to look for many strings in one pass.
	eraser, buffer := strings.NewReplacer(pairs...), make([]byte, 1<<20+2*longest)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var held bool
			if held, err = holds(path, eraser, buffer, longest); held {
				paths = append(paths, path)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return paths, err
}

// holds reads a file in pieces that overlap, so that no text hides in a seam.
func holds(path string, eraser *strings.Replacer, buffer []byte, overlap int) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for offset := int64(0); ; offset += int64(len(buffer) - overlap) {
		n, err := file.ReadAt(buffer, offset)
		switch {
		case len(eraser.Replace(string(buffer[:n]))) < n:
			return true, nil
		case err == io.EOF:
			return false, nil
		case err != nil:
			return false, err
		}
	}
}
