package room

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

const maxKey = 128

// A Room is open in one process. It is safe for concurrent use.
type Room struct {
	*Log
	// Dir holds the room's files, and those of its bridges.
	Dir      string
	Language Language
	lock     *flock.Flock

	// joining guards the members. It is taken after posting, and never held while the log is synced.
	joining sync.RWMutex
	file    store.File[charter]
	charter charter
	names   map[string]*Member
	tokens  map[string]*Member

	// posting guards the rest, which is a fold over the log, from its recent messages on.
	posting sync.Mutex
	floor   floor
	keys    map[[2]string]int
	// keyOrder holds the same keys, oldest first.
	keyOrder [][2]string
}

// A charter is all that a room keeps but its messages.
type charter struct {
	Invitations map[Kind]string `json:"invitations"`
	Members     []*Member       `json:"members"`
	// Port was listened on last.
	Port int `json:"port"`
}

// Digest names some texts briefly, without showing them.
func Digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Hold makes a directory and takes it for this process, or else returns taken.
func Hold(dir string, taken error) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		err = taken
	}
	return lock, err
}

// Open opens a folder's room, which is made the first time.
func Open(home, folder string, language Language) (*Room, error) {
	dir := filepath.Join(home, "rooms", Digest(folder))
	lock, err := Hold(dir, event.Errorf(event.CodeLocked, "the room of %s is open in another process; stop that one, or join it", folder))
	if err != nil {
		return nil, err
	}
	r := &Room{
		Dir: dir, Language: language, lock: lock, keys: map[[2]string]int{},
		file: store.File[charter]{Path: filepath.Join(dir, "room.json"), Version: 1},
	}
	if r.charter, err = r.file.Read(); err == nil {
		r.Log, err = openLog(filepath.Join(dir, "messages.jsonl"), r.absorb)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	if r.enrol(); r.charter.Invitations == nil {
		if err := r.Revoke(); err != nil {
			return nil, errors.Join(err, r.Close())
		}
	}
	return r, nil
}

// Close frees the room for another process.
func (r *Room) Close() error { return errors.Join(r.Log.file.Close(), r.lock.Close()) }

// amend changes the charter on disk, and only then in memory. The caller holds joining.
func (r *Room) amend(change func(*charter)) error {
	next := r.charter
	next.Members = slices.Clone(next.Members)
	change(&next)
	if err := r.file.Write(next); err != nil {
		return err
	}
	r.charter = next
	r.enrol()
	return nil
}

// Revoke replaces the invitations, and removes each member that joined with one.
func (r *Room) Revoke() error {
	r.joining.Lock()
	defer r.joining.Unlock()
	return r.amend(func(c *charter) {
		c.Invitations = map[Kind]string{Human: rand.Text(), Agent: rand.Text()}
		c.Members = slices.DeleteFunc(c.Members, func(m *Member) bool { return m.Token != "" })
	})
}

// Port returns the port that was listened on last, or 0.
func (r *Room) Port() int {
	r.joining.RLock()
	defer r.joining.RUnlock()
	return r.charter.Port
}

// SetPort keeps the port, so that links still work after a restart.
func (r *Room) SetPort(port int) error {
	r.joining.Lock()
	defer r.joining.Unlock()
	return r.amend(func(c *charter) { c.Port = port })
}

// Post stores what a member says, and returns its seq.
func (r *Room) Post(from *Member, d Draft) (int, error) {
	if err := d.check(from.Kind); err != nil {
		return 0, err
	}
	r.posting.Lock()
	defer r.posting.Unlock()
	if seq := r.keys[[2]string{from.Name, d.Key}]; seq > from.Since {
		return seq, nil
	}
	if from.Origin != hostOrigin && !from.limiter.Allow() {
		return 0, event.Errorf(event.CodeBusy, "a member may send %d messages at once, and then %d a second; wait a moment and send it again", burst, perSecond)
	}
	m := Message{Author: from.Name, Kind: from.Kind, Draft: d, Via: from.via()}
	var cut bool
	m.To, cut = r.route(m)
	if err := r.store(&m); err != nil {
		return 0, err
	}
	if cut && !r.floor.halted {
		// The message itself is stored, so its author is not told if this fails.
		_ = r.store(&Message{Author: string(Itself), Kind: Itself, Draft: Draft{Text: r.Language.Say(halted, maxRelays), Card: Notice}})
	}
	return m.Seq, nil
}

func (d Draft) check(author Kind) error {
	switch {
	case len(d.Text) > MaxText:
		return event.Errorf(event.CodeTooLarge, "the message is larger than the limit of %d KiB; send it in parts", MaxText>>10)
	case strings.TrimSpace(d.Text) == "" || !utf8.ValidString(d.Text):
		return event.Errorf(event.CodeUsage, "a message needs some text, in UTF-8")
	case len(d.Key) > maxKey:
		return event.Errorf(event.CodeUsage, "a key has at most %d bytes", maxKey)
	case d.Card != "" && (author != Agent || !slices.Contains([]Card{Ack, Plan, Notice, Question, Closed}, d.Card)):
		return event.Errorf(event.CodeUsage, "only an agent posts cards, which are ack, plan, notice, question and closed")
	}
	return nil
}

func (r *Room) store(m *Message) error {
	m.Time = time.Now().UTC().Truncate(time.Millisecond)
	err := r.append(m)
	if err == nil {
		r.absorb(*m)
	}
	return err
}

func (r *Room) absorb(m Message) {
	r.floor.absorb(m)
	if m.Key == "" {
		return
	}
	key := [2]string{m.Author, m.Key}
	r.keys[key] = m.Seq
	if r.keyOrder = append(r.keyOrder, key); len(r.keyOrder) > recent {
		delete(r.keys, r.keyOrder[0])
		r.keyOrder = r.keyOrder[1:]
	}
}

// Follow visits every message after a seq, as it comes, until ctx ends or visit fails.
func (r *Room) Follow(ctx context.Context, after int, visit func(Message) error) error {
	for {
		last, grown := r.Last()
		err := r.Read(after, last, func(line []byte) error {
			var m Message
			if err := json.Unmarshal(line, &m); err != nil {
				return err
			}
			return visit(m)
		})
		if err != nil {
			return err
		}
		select {
		case <-grown:
			after = last
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
