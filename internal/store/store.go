// Package store writes and reads the small files that we keep, so that none is
// ever half written, lost to another process, or misread by an older version.
// It knows nothing of what they hold.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// MaxText is the size limit of a file that a person writes for us to read:
// settings, instructions, a skill or a theme.
const MaxText = 4 << 20

// ReadText reads such a file as UTF-8, honouring a byte order mark.
func ReadText(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return data, err
}

// ReadBytes reads such a file as it is, to write it back.
func ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > MaxText:
		return nil, event.Errorf(event.CodeTooLarge, "%s is larger than the limit of %d MiB", path, MaxText>>20)
	}
	return os.ReadFile(path)
}

// Write replaces a private file in one step, making its directory if need be.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, data, 0o600)
}

// A File holds one value as JSON, behind the version of its format.
type File[T any] struct {
	Path    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read returns the value, which is zero while the file does not exist.
func (f File[T]) Read() (value T, err error) {
	text, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	var stored envelope[jsontext.Value]
	if err = json.Unmarshal(text, &stored); err == nil {
		if err := CheckVersion(f.Path, stored.Version, f.Version); err != nil {
			return value, err
		}
		err = json.Unmarshal(stored.Data, &value)
	}
	if err != nil {
		return value, event.Errorf(event.CodeDamaged, "%s is damaged (%v); mend or remove it", f.Path, err)
	}
	return value, nil
}

// Write replaces the value. It is for a file that only this process writes.
func (f File[T]) Write(value T) error {
	text, err := json.Marshal(envelope[T]{f.Version, value}, json.Deterministic(true), jsontext.Multiline(true))
	if err != nil {
		return err
	}
	return Write(f.Path, append(text, '\n'))
}

// Update changes the value under a lock that all processes share.
func (f File[T]) Update(change func(*T) error) error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o700); err != nil {
		return err
	}
	lock := flock.New(f.Path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	value, err := f.Read()
	if err != nil {
		return err
	}
	if err := change(&value); err != nil {
		return err
	}
	return f.Write(value)
}

// CheckVersion refuses a file whose format this program does not know.
func CheckVersion(path string, found, known int) error {
	switch {
	case found > known:
		return event.Errorf(event.CodeDamaged, "%s has format %d, from a newer version of radian-lsp; upgrade to open it", path, found)
	case found < 1:
		return event.Errorf(event.CodeDamaged, "%s is damaged: it names no format version", path)
	}
	return nil
}
