package review

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Old turns leave the index for volumes, so that an edit, an undo and a fork
// handle only recent ones. A volume is one file that never changes: the texts of
// some turns, and then the list of those turns as one more text.
const (
	// Once the index has keptTurns+volumeTurns, its oldest are bound.
	keptTurns, volumeTurns = 8, 32
	// A volume takes no further turn once it has this many bytes.
	volumeSize = 8 << 20
)

// A place is where a text is bound. A bound text's id is its sum and its place.
type place struct {
	volume       string
	offset, size int64
}

func (id textID) sum() textID {
	sum, _, _ := strings.Cut(string(id), " ")
	return textID(sum)
}

func (id textID) place() (p place, bound bool) {
	if id == id.sum() {
		return p, false
	}
	_, err := fmt.Sscan(string(id[len(id.sum()):]), &p.volume, &p.offset, &p.size)
	return p, err == nil
}

// A binding is a volume in the making.
type binding struct {
	file *os.File
	size int
	ids  map[textID]textID // by sum
	err  error
}

func (b *binding) add(text string) textID {
	sum := idOf(text)
	if b.ids[sum] == "" && b.err == nil {
		b.ids[sum] = textID(fmt.Sprintf("%s %s %d %d", sum, filepath.Base(b.file.Name()), b.size, len(text)))
		b.size += len(text)
		_, b.err = b.file.WriteString(text)
	}
	return b.ids[sum]
}

// addTurn returns the turn with the ids that its texts have in the volume.
func (b *binding) addTurn(from archive, t turn) turn {
	t.Edits = slices.Clone(t.Edits)
	for i, e := range t.Edits {
		before, after, err := from.sides(e.Path, e.change)
		b.err = cmp.Or(b.err, err)
		if t.Edits[i].After = b.add(after.Text); !before.Missing {
			t.Edits[i].Before = b.add(before.Text)
		}
	}
	return t
}

// bind moves the state's oldest turns to a new volume. If it fails, nothing has changed.
func (a archive) bind(s *state) error {
	if err := os.MkdirAll(a.texts(), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(a.texts(), "volume-")
	if err != nil {
		return err
	}
	b := binding{file: file, ids: map[textID]textID{}}
	var turns []turn
	for len(turns) < volumeTurns && b.size < volumeSize {
		turns = append(turns, b.addTurn(a, s.Turns[len(turns)]))
	}
	list, err := json.Marshal(turns)
	id := b.add(string(list))
	if err := errors.Join(err, b.err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	s.Volumes, s.Turns = append(s.Volumes, id), s.Turns[len(turns):]
	return nil
}

// back returns a copy of a state whose turns go further back, a volume at a
// time, until they are enough or there are no more. The caller holds mu.
func (l *Log) back(s *state, enough func([]turn) bool) (*state, error) {
	next := *s
	for last := len(s.Volumes) - 1; last >= 0 && !enough(next.Turns); last-- {
		turns, err := l.boundTurns(s.Volumes[last])
		if err != nil {
			return nil, err
		}
		next.Volumes, next.Turns = s.Volumes[:last], slices.Concat(turns, next.Turns)
	}
	return &next, nil
}

// unbind is back for a state that is being altered.
func (l *Log) unbind(s *state, enough func([]turn) bool) error {
	next, err := l.back(s, enough)
	if err == nil {
		*s = *next.clone()
	}
	return err
}

// past is enough once the turns reach back to one that since does not accept.
func past(since func(id string) bool) func([]turn) bool {
	return func(turns []turn) bool { return len(turns) > 0 && !since(turns[0].ID) }
}

func (l *Log) boundTurns(id textID) ([]turn, error) {
	if turns, ok := l.volumes[id]; ok {
		return turns, nil
	}
	list, err := l.archive.file("an earlier turn", id)
	if err != nil {
		return nil, err
	}
	var turns []turn
	if json.Unmarshal([]byte(list.Text), &turns) != nil {
		return nil, l.archive.damaged(list.Path, id)
	}
	l.volumes[id] = turns
	return turns, nil
}
