package disk

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/store"
)

const (
	// format covers the layout of the directory, and the keys and values too.
	format     = 2
	generation = "generation"
	header     = "radian-memory %d %s\n"
	// New tables are built under this name, so a database that has its own is complete.
	building = "building"
)

// A Stamp differs after each commit. It is zero while there is no generation file.
type Stamp uint64

// Stamp costs one stat.
func (d Dir) Stamp() Stamp {
	info, err := os.Stat(d.join(generation))
	if err != nil {
		return 0
	}
	// The size only grows. The time tells a store that was removed from its successor.
	return Stamp(info.ModTime().UnixNano() + info.Size())
}

// current names the database's directory, or is empty if there is none.
func (d Dir) current(shared bool) (name string, version int, err error) {
	file, err := os.Open(d.join(generation))
	if missing(err) {
		return d.adopt(shared)
	} else if err != nil {
		return "", 0, err
	}
	defer file.Close()
	_, err = fmt.Fscanf(bufio.NewReader(file), header, &version, &name)
	if version > format {
		return "", 0, store.CheckVersion(file.Name(), version, format)
	}
	if err != nil || !isDatabase(name) {
		return "", 0, d.damaged("its generation file names no database")
	}
	return name, version, nil
}

// adopt names the newest database when no generation file names one, so that
// losing that small file does not lose the records. Its format may be any.
func (d Dir) adopt(shared bool) (name string, version int, err error) {
	if name, err = d.newest(); name == "" {
		return "", 0, err
	} else if shared {
		return "", 0, errUnready
	}
	return name, 1, d.switchTo(name, 1)
}

func (d Dir) newest() (name string, err error) {
	entries, err := os.ReadDir(string(d))
	for _, entry := range slices.Backward(entries) {
		if isDatabase(entry.Name()) {
			return entry.Name(), nil
		}
	}
	return "", err
}

// vacant is true only if there is surely no database.
func (d Dir) vacant() bool {
	name, err := d.newest()
	return name == "" && (err == nil || missing(err))
}

func newName() string { return fmt.Sprintf("store-%016x", time.Now().UnixNano()) }

func isDatabase(name string) bool {
	number, ok := strings.CutPrefix(name, "store-")
	return ok && len(number) == 16 && strings.Trim(number, "0123456789abcdef") == ""
}

// announce tells readers of a commit before it is made. Were it the other way
// round, a writer killed in between would leave a change that nobody looks for.
func (d Dir) announce() error {
	file, err := os.OpenFile(d.join(generation), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(".")
	return errors.Join(err, file.Close())
}

// switchTo makes another database the current one, durably.
func (d Dir) switchTo(name string, version int) error {
	text := fmt.Sprintf(header, version, name)
	if info, err := os.Stat(d.join(generation)); err == nil {
		text += strings.Repeat(".", max(0, int(info.Size())-len(text))+1)
	}
	return replace(d.join(generation), []byte(text))
}
