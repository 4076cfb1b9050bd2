package memory

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Mentions lists the files under root that hold any of the texts, as they are
// or as a JSON string, or as one within another, which is how a tool call is stored.
func Mentions(root string, texts []string) (paths []string, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var forms []string
	longest := 0
	for _, text := range texts {
		for range 3 {
			forms, longest = append(forms, text), max(longest, len(text))
			quoted, _ := jsontext.AppendQuote(nil, text)
			if string(quoted[1:len(quoted)-1]) == text {
				break
			}
			text = string(quoted[1 : len(quoted)-1])
		}
	}
	found, buffer := finder(forms), make([]byte, 1<<20+2*longest)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var held bool
			if held, err = holds(path, found, buffer, longest); held {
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

// finder makes a pass for each text while they are few. A Replacer, the standard
// library's way to look for many in one pass, is far slower than one of those.
func finder(texts []string) func(data []byte) bool {
	if len(texts) <= 30 {
		return func(data []byte) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(data, []byte(text)) })
		}
	}
	var pairs []string
	for _, text := range texts {
		pairs = append(pairs, text, "")
	}
	eraser := strings.NewReplacer(pairs...)
	return func(data []byte) bool { return len(eraser.Replace(string(data))) < len(data) }
}

// holds reads a file in pieces that overlap, so that no text hides in a seam.
func holds(path string, found func([]byte) bool, buffer []byte, overlap int) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	for offset := int64(0); ; offset += int64(len(buffer) - overlap) {
		n, err := file.ReadAt(buffer, offset)
		switch {
		case found(buffer[:n]):
			return true, nil
		case err == io.EOF:
			return false, nil
		case err != nil:
			return false, err
		}
	}
}
