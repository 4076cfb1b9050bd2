// Package session is the agent: one conversation, its turns and its journal.
//
// A session's state is a fold over its records (record.go), live and on resume
// alike, and belongs to one goroutine, the owner. Exported methods hand it an
// operation; events come out through feeds. Whatever waits (a turn, a side
// question, a shell command) runs beside the owner and calls in the same way.
//
// The package knows no front end, no settings and no folder layout: its [Host]
// supplies the model, the tools and what the model should be told.
package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/journal"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// Options say where a session lives.
type Options struct {
	// Dir holds the journal. Its last element is the session's id.
	Dir    string
	Folder string
	// Clock is the real one if nil.
	Clock clockwork.Clock
}

// A Session is one conversation with the agent. Its exported methods are safe
// for concurrent use.
type Session struct {
	id     string
	folder string
	dir    string
	host   Host
	clock  clockwork.Clock
	// parent is set in a subagent, which has no journal and no feeds of its own.
	parent *delegation

	ops    chan func()
	closed chan struct{}
	// ctx ends when the session starts to close, and work counts what runs under it.
	ctx     context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup
	closing func() error

	// The rest belongs to the owner.
	state
	recorder
	feeds      []*event.Feed
	dirty      bool
	ended      bool
	live       []*liveItem
	mode       tool.Mode
	questions  []*question
	asked      int
	limits     []model.Limit
	running    *turn
	compaction *compaction
	btw        sideQuestion
	shell      *worker
	driver     driver
}

// NewID returns an id for a new session. Later ones sort after earlier ones.
func NewID() string {
	return "s_" + strconv.FormatInt(time.Now().UnixMilli(), 36) + strings.ToLower(rand.Text()[:5])
}

// New returns an empty session. Nothing is written until it gets a message.
// It takes no operation until [Session.Start] has given it a host.
func New(o Options) *Session {
	s := &Session{
		id: filepath.Base(o.Dir), folder: o.Folder, dir: o.Dir, clock: cmp.Or(o.Clock, clockwork.NewRealClock()),
		ops: make(chan func(), 256), closed: make(chan struct{}),
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.closing = sync.OnceValue(s.close)
	return s
}

// Resume is like [New] for a session that has a journal, which it takes over.
func Resume(o Options) (*Session, error) {
	log, segment, err := journal.Open[record](o.Dir)
	if err != nil {
		return nil, err
	}
	s := New(o)
	if s.state, err = fold(segment); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	s.log, s.title = log, cmp.Or(segment.Title, s.firstWords())
	log.Header.Title = s.title
	s.ops <- func() { s.recover(segment.Torn) }
	return s, nil
}

// Start sets the session going.
func (s *Session) Start(host Host) {
	s.host = host
	go s.own()
}

// recover closes what the last process left open.
func (s *Session) recover(torn bool) {
	if torn {
		s.notice(event.Failed, "The journal's last record was cut short, and has been dropped.")
	}
	if s.Turn != "" {
		s.closeCalls("Interrupted: the agent stopped while this call was open. It may or may not have taken effect.")
		s.deliver(steerLane)
		s.keep(record{End: event.Cancelled})
		s.notice(event.Done, "The last turn was interrupted.")
	}
	s.handBack()
	s.deliver(asideLane, newsLane)
	s.pauseDrive("the session was resumed")
	if s.Drive.Status == armed {
		s.steerDrive(func(d *drive) { *d = drive{} })
	}
}

// own is the owner. It publishes the state once per operation that changed it.
func (s *Session) own() {
	for !s.ended {
		(<-s.ops)()
		s.publish()
	}
	close(s.closed)
}

// post hands an operation to the owner. Operations run in the order posted.
func (s *Session) post(op func()) {
	select {
	case s.ops <- op:
	case <-s.closed:
	}
}

// ErrClosed is the answer of a session that has been closed.
var ErrClosed = &event.Error{Code: event.CodeNotFound, Message: "the session has ended"}

// try runs an operation on the owner, and waits until its events are out.
func (s *Session) try(op func() error) error {
	done := make(chan error, 1)
	s.post(func() {
		err := op()
		s.publish()
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-s.closed:
		return ErrClosed
	}
}

// do is try for an operation that cannot fail. A closed session ignores it.
func (s *Session) do(op func()) {
	_ = s.try(func() error { op(); return nil })
}

// read returns a value that the owner computes, or zero from a closed session.
func read[T any](s *Session, get func() T) (value T) {
	s.do(func() { value = get() })
	return value
}

// A worker is something that runs beside the owner.
type worker struct {
	cancel context.CancelFunc
	done   chan struct{}
}

// spawn starts a worker, under a context that Close also cancels.
func (s *Session) spawn(work func(ctx context.Context)) *worker {
	ctx, cancel := context.WithCancel(s.ctx)
	w := &worker{cancel, make(chan struct{})}
	s.work.Go(func() {
		defer close(w.done)
		defer cancel()
		work(ctx)
	})
	return w
}

// await waits for work that has been cancelled, but not for work that ignores that.
func await(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(3 * time.Second):
	}
}

// ID names the session.
func (s *Session) ID() string { return s.id }

// Dir is the directory that holds the session's files.
func (s *Session) Dir() string { return s.dir }

// Close cancels what runs, keeps unsent text as the draft and frees the journal.
func (s *Session) Close() error { return s.closing() }

func (s *Session) close() (err error) {
	s.do(s.stop)
	ended := make(chan struct{})
	go func() { s.work.Wait(); close(ended) }()
	await(ended)
	s.post(func() {
		s.pauseDrive("the session was closed")
		s.handBack()
		err = errors.Join(s.saveDraft(), s.release())
		for _, feed := range s.feeds {
			feed.Leave(s.id)
		}
		s.feeds, s.ended = nil, true
	})
	<-s.closed
	return err
}
